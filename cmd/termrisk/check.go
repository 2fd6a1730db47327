package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"termrisk/dataset"
	"termrisk/events"
	"termrisk/internal/output"
)

func init() { commands = append(commands, checkCommand) }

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
	cmd.MarkFlagsOneRequired("data", "config")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var table *output.Table
		var list dataset.ListProblem
		if *listAll {
			table = output.NewTable(cmd.OutOrStdout(), "place", "cause", "problem")
			list = func(place string, p *events.Problem) { table.Text(place).Text(string(p.Cause)).Text(p.Quoting()).End() }
		}
		checkup, err := checkFolder(cmd, data, list)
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

func checkFolder(cmd *cobra.Command, data dataFlags, list dataset.ListProblem) (*dataset.Checkup, error) {
	folder, err := data.open(cmd)
	if err != nil {
		return nil, err
	}
	return folder.Checkup(cmd.Context(), list)
}
