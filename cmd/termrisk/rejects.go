package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"termrisk/config"
	"termrisk/internal/kafkaio"
	"termrisk/internal/output"
	"termrisk/live/admin"
	"termrisk/live/inspect"
	"termrisk/student"
)

func rejectsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rejects --config FILE",
		Short: "List rejected records by cause, and replay them after a fix",
		Long: `Counts the rejected records by topic and error, with the place of the first. Mend the configuration,
restart the service with it, and run this with --replay: it reads each record again from its input topic,
and sends those that now make sense. Replaying twice changes nothing.`,
		Example: "  termrisk rejects --config termrisk.yaml\n  termrisk rejects --config termrisk.yaml --cause undeclared_term --replay",
		GroupID: groupService,
		Args:    cobra.NoArgs,
	}
	path := addConfigFlag(cmd)
	var filter inspect.Filter
	cmd.Flags().StringVar(&filter.Topic, "topic", "", "only the rejects of this input `TOPIC`")
	cmd.Flags().StringVar((*string)(&filter.Cause), "cause", "", "only the rejects with this `CAUSE`")
	listAll := cmd.Flags().Bool("list", false, "print every record's place")
	replay := cmd.Flags().Bool("replay", false, "send again those that the configuration can now read")
	cmd.MarkFlagsMutuallyExclusive("list", "replay")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if filter.Cause != "" && !slices.Contains(student.Causes, filter.Cause) {
			return fmt.Errorf("--cause must be one of %v", student.Causes)
		}
		cfg, err := config.Load(*path)
		if err != nil {
			return err
		}
		kafka, err := kafkaio.Connect(cmd.Context(), cfg.Kafka)
		if err != nil {
			return err
		}
		defer kafka.Close()
		groups, err := inspect.Rejects(cmd.Context(), cfg, kafka, filter)
		if err == nil && *replay {
			err = admin.Replay(cmd.Context(), cfg, kafka, groups)
		}
		if err != nil {
			return err
		}
		if *listAll {
			return printEachReject(cmd.OutOrStdout(), groups)
		}
		return printRejects(cmd.OutOrStdout(), groups, *replay)
	}
	return cmd
}

func printRejects(w io.Writer, groups []*inspect.Group, replayed bool) error {
	more := []string{"first_partition", "first_offset"}
	if replayed {
		more = []string{"replayed", "still_bad", "gone"}
	}
	out := output.NewTable(w, slices.Concat([]string{"topic", "cause", "records"}, more, []string{"error"})...)
	for _, g := range groups {
		out.Text(g.Topic).Text(string(g.Cause)).Int(len(g.Records))
		if replayed {
			out.Int(g.Replayed).Int(g.StillBad).Int(len(g.Records) - g.Replayed - g.StillBad)
		} else {
			out.Int(int(g.Records[0].Index)).Int(int(g.Records[0].Offset))
		}
		out.Text(g.Error).End()
	}
	return out.Close()
}

func printEachReject(w io.Writer, groups []*inspect.Group) error {
	out := output.NewTable(w, "topic", "partition", "offset", "cause", "error")
	for _, g := range groups {
		for _, origin := range g.Records {
			out.Text(g.Topic).Int(int(origin.Index)).Int(int(origin.Offset)).Text(string(g.Cause)).Text(g.Error).End()
		}
	}
	return out.Close()
}
