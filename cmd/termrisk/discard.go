package main

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/internal/output"
	"termrisk/student"
)

func discardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "discard --topic TOPIC --from TIME --to TIME --config FILE",
		Short: "Treat a bad load as never sent",
		Long: `Takes out one input topic's records whose Kafka timestamps lie between two times, both included: from
scores, from training data, and from any rebuild. It first shows how many records, students and flags that
touches, and asks. The service then reads Kafka afresh. A discard cannot be undone, but records can be sent again.

A time is as in 2025-03-04T09:30:00Z, or 2025-03-04 09:30 in the college's time zone. It covers its whole second,
minute or, for a date, day.`,
		Example: `  termrisk discard --config termrisk.yaml --topic campus.grades --from "2025-03-04 02:00" --to "2025-03-04 02:59"`,
		Args:    cobra.NoArgs,
	}
	topic := requiredFlag(cmd, "topic", "the input `TOPIC`, or a feed's name")
	from := requiredFlag(cmd, "from", "the first `TIME`")
	to := requiredFlag(cmd, "to", "the last `TIME`")
	yes := cmd.Flags().Bool("yes", false, "do not ask")
	return onDeployment(cmd, func(d *app.Deployment, _ []string) error {
		first, last, err := parseSpan(*from, *to, d.Config.Rules.Calendar.Zone)
		if err != nil {
			return err
		}
		plan, err := d.Admin.PlanDiscard(cmd.Context(), *topic, first, last)
		if err != nil {
			return err
		}
		out := output.NewTable(cmd.OutOrStdout(), "topic", "records", "students", "flags")
		out.Text(plan.Topic).Int(plan.Records).Int(plan.Students).Int(plan.Flags).End()
		if err := out.Close(); err != nil {
			return err
		}
		if plan.Records == 0 {
			cmd.PrintErrln("Nothing changed: no record that still counts has a Kafka timestamp between those times.")
			return nil
		}
		if !*yes && !confirm(cmd, "Discard these records for good?") {
			return errors.New("nothing was discarded; answer yes, or add --yes")
		}
		stop := sayIfSlow(cmd, "The discard is recorded. Waiting for the service to read Kafka afresh.")
		err = d.Admin.Discard(cmd.Context(), plan)
		stop()
		if err != nil {
			return err
		}
		cmd.PrintErrln("Discarded.")
		if plan.PrecedesRun {
			cmd.PrintErrln("The open term's run ranked students on some of these records. To rank them afresh, run open-term with --force.")
		}
		return warnIfPaused(cmd, d)
	})
}

func confirm(cmd *cobra.Command, question string) bool {
	cmd.PrintErr(question, " [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // no answer is a no
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

func parseSpan(from, to string, zone *time.Location) (first, last time.Time, err error) {
	if first, _, err = parseTime(from, zone); err != nil {
		return first, last, fmt.Errorf("--from %w", err)
	}
	if _, last, err = parseTime(to, zone); err != nil {
		return first, last, fmt.Errorf("--to %w", err)
	}
	if last.Before(first) {
		return first, last, errors.New("--to is before --from")
	}
	return first, last, nil
}

// parseTime returns the first and last instants that a text stands for: 09:30 lasts until 09:31.
func parseTime(text string, zone *time.Location) (first, last time.Time, err error) {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for layout, length := range map[string]time.Duration{"2006-01-02T15:04:05": time.Second, "2006-01-02T15:04": time.Minute, time.DateOnly: 24 * time.Hour} {
		if strings.Contains(text, ".") {
			length = time.Nanosecond
		}
		if t, err := time.Parse(layout+"Z07:00", text); err == nil {
			return t, t.Add(length - time.Nanosecond), nil
		}
		if t, err := time.Parse(layout, text); err == nil {
			return student.OnWallClock(t, zone), student.OnWallClock(t.Add(length), zone).Add(-time.Nanosecond), nil
		}
	}
	return first, last, errors.New("must be a time, such as 2025-03-04T09:30:00Z or 2025-03-04 09:30, or a date")
}
