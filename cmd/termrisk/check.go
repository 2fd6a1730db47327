package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/events"
	"termrisk/internal/output"
	"termrisk/live/inspect"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check (--data DIR | --config FILE [--topic TOPIC])",
		Short: "Show how files or topics are read, and every problem in them",
		Long: `Reads a data folder, or a sample of the input topics, as fit and serve would. It shows where each field
comes from, how much of each term the feeds cover, and every problem with its place, and fails if there is
one. It needs no service and changes nothing.`,
		Example: "  termrisk check --data exports\n  termrisk check --data exports --list > problems.csv\n  termrisk check --config termrisk.yaml --topic sis.grades",
		GroupID: groupStart,
		Args:    cobra.NoArgs,
	}
	data := dataFlags{
		dir:    cmd.Flags().String("data", "", "the data folder `DIR`"),
		config: cmd.Flags().String("config", "", "the configuration `FILE` (default DIR/termrisk.yaml)"),
	}
	listAll := cmd.Flags().Bool("list", false, "print a table of every bad record in place of the report")
	topic := cmd.Flags().String("topic", "", "sample this `TOPIC` only (default every input topic)")
	size := cmd.Flags().Int64("sample", 10_000, "read about the newest `N` records of a topic")
	cmd.MarkFlagsOneRequired("data", "config")
	cmd.MarkFlagsMutuallyExclusive("data", "topic")
	cmd.MarkFlagsMutuallyExclusive("data", "sample")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var table *output.Table
		var list dataset.ListProblem
		if *listAll {
			table = output.NewTable(cmd.OutOrStdout(), "place", "cause", "problem")
			list = func(place string, p *events.Problem) { table.Text(place).Text(string(p.Cause)).Text(p.Quoting()).End() }
		}
		checkup, err := runCheckup(cmd, data, *topic, *size, list)
		if err != nil {
			return err
		}
		if table == nil {
			return cmp.Or(checkup.Print(cmd.OutOrStdout()), checkup.Err())
		}
		for _, fault := range checkup.Faults {
			table.Text("").Text("").Text(fault.Error()).End()
		}
		return cmp.Or(table.Close(), checkup.Err())
	}
	return cmd
}

func runCheckup(cmd *cobra.Command, data dataFlags, topic string, size int64, list dataset.ListProblem) (*dataset.Checkup, error) {
	if size < 1 {
		return nil, errors.New("--sample must be at least 1")
	}
	if *data.dir == "" {
		cfg, err := config.Load(*data.config)
		if err != nil {
			return nil, err
		}
		return inspect.Sample(cmd.Context(), cfg, topic, size, list)
	}
	folder, err := data.open(cmd)
	if err != nil {
		return nil, err
	}
	return folder.Checkup(cmd.Context(), list)
}
