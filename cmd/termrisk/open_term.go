package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/output"
)

func openTermCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "open-term TERM --config FILE",
		Short: "Run a term boundary now, and print the run",
		Long: `Sends open_term, waits for the service's answer, and prints the run. If the run is held it says why and
exits with 1; the service keeps trying it as more input arrives, until --cancel withdraws the request.

If the wrong term was opened, open the right one with --back.`,
		Example: "  termrisk open-term 2025-FA --config termrisk.yaml\n  termrisk open-term 2026-SP --config termrisk.yaml --cancel\n  termrisk open-term 2025-FA --config termrisk.yaml --back",
		Args:    cobra.ExactArgs(1),
	}
	force := cmd.Flags().Bool("force", false, "override the holds, or run the open term again")
	back := cmd.Flags().Bool("back", false, "return to this term from a later one")
	withdraw := cmd.Flags().Bool("cancel", false, "withdraw a request that is held")
	cmd.MarkFlagsMutuallyExclusive("cancel", "force")
	cmd.MarkFlagsMutuallyExclusive("cancel", "back")
	timeout := cmd.Flags().Duration("timeout", 10*time.Minute, "how long to wait for the answer")
	return onDeployment(cmd, func(d *app.Deployment, args []string) error {
		calendar := d.Config.Rules.Calendar
		position, err := calendar.FindRequired(args[0])
		if err != nil {
			return err
		}
		term := calendar.Terms[position].ID
		if *withdraw {
			return withdrawRequest(cmd, d, term)
		}
		if *back && position > d.Journal.View().OpenTerm {
			return fmt.Errorf("--back returns to a term before the open one, and %s is not", term)
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
		defer cancel()
		defer time.AfterFunc(5*time.Second, func() {
			cmd.PrintErrln("Waiting for the service to apply earlier input and run the boundary; termrisk status shows its lag.")
		}).Stop()

		run, fresh, err := d.Admin.OpenTerm(ctx, events.Control{Term: term, Force: *force, Back: *back})
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return fmt.Errorf("no answer within %s; is termrisk serve running? The request stays in %s until it is", *timeout, d.Config.Topics.Control)
		} else if err != nil {
			return err
		}
		if view := d.Journal.View(); !fresh && position > view.OpenTerm && (view.Deployed == nil || view.Deployed.Floor == "") {
			return fmt.Errorf("the request for %s was withdrawn", term)
		}
		if !fresh {
			cmd.PrintErrln(whyNothingChanged(d.Journal.View(), position, term))
		}
		if err := printRun(cmd.OutOrStdout(), run); err != nil || run == nil || run.Status != events.Held {
			return err
		}
		return fmt.Errorf("the run is held: %s", run.Detail)
	})
}

func withdrawRequest(cmd *cobra.Command, d *app.Deployment, term string) error {
	if err := d.Admin.Withdraw(cmd.Context(), term); err != nil {
		return err
	}
	cmd.PrintErrf("Withdrawn: the service has stopped trying to open %s.\n", term)
	return nil
}

func whyNothingChanged(view *journal.View, position int, term string) string {
	switch {
	case position < view.OpenTerm:
		return fmt.Sprintf("Nothing changed: a later term, %s, is already open. If that was a mistake, add --back.", view.LatestRun.Term)
	case position == view.OpenTerm:
		return fmt.Sprintf("Nothing changed: %s is already open. To rank it afresh, add --force.", term)
	}
	return "Nothing changed: a later term was open before the journal was lost."
}

func printRun(w io.Writer, runs ...*events.Run) error {
	out := output.NewTable(w, "term", "status", "scored", "flagged", "raised", "cleared", "tied_at_threshold", "expected_departures", "model", "detail")
	for _, run := range runs {
		if run == nil {
			continue
		}
		out.Text(run.Term).Text(string(run.Status)).Int(run.Scored).Int(run.Flagged).Int(run.Raised).Int(run.Cleared).
			Int(run.TiedAtThreshold).Number(run.ExpectedDepartures).Text(run.Model).Text(run.Detail).End()
	}
	return out.Close()
}
