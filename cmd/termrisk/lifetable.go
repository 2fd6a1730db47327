package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"termrisk/evaluation"
	"termrisk/internal/output"
	"termrisk/student"
)

func lifetableCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lifetable --data DIR",
		Short: "Show in which terms students leave",
		Long: `Prints the hazard and survival at each term_index with Greenwood's interval, the Nelson-Aalen cumulative
hazard, and the cumulative incidence of each way out. Beside them stands the usual count of leavers over
headcount, which is too low while recent cohorts have had no time to leave.`,
		Example: "  termrisk lifetable --data college\n  termrisk lifetable --data college --by group",
		GroupID: groupAnalyse,
		Args:    cobra.NoArgs,
	}
	data := addDataFlags(cmd)
	by := cmd.Flags().String("by", "", "one table for each level of `FIELD`: group, cohort or an attribute")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := data.open(cmd)
		if err != nil {
			return err
		}
		table, err := loadTable(cmd, folder)
		if err != nil {
			return err
		}
		field, err := findField(table, *by)
		if err != nil {
			return err
		}
		tables, err := evaluation.LifeTables(table, field)
		if err != nil {
			return err
		}
		unknownIndex := table.Select(func(row *student.Row) bool { return row.Index == 0 })
		if unknown := len(unknownIndex); unknown > 0 {
			cmd.PrintErrf("%d rows are left out, as their students were already there in the data's first term and their term_index is unknown.\n", unknown)
		}
		return printLifeTables(cmd.OutOrStdout(), field, tables)
	}
	return cmd
}

// findField reads --by. The field is empty if the flag is.
func findField(table *student.Table, name string) (field evaluation.Field, err error) {
	if name == "" {
		return field, nil
	}
	rows := table.Select(func(*student.Row) bool { return true })
	if field, err = evaluation.FindField(table.Rules, rows, name); err != nil {
		return field, fmt.Errorf("--by: %w", err)
	}
	return field, nil
}

func printLifeTables(w io.Writer, by evaluation.Field, tables []evaluation.LifeTable) error {
	header := []string{"term_index", "at_risk", "departed", "hazard", "survival", "std_error", "survival_low", "survival_high", "cumulative_hazard"}
	if by.Name != "" {
		header = append([]string{by.Name}, header...)
	}
	for _, exit := range evaluation.Exits {
		header = append(header, "incidence_"+exit.String())
	}
	out := output.NewTable(w, append(header, "departure_rate", "naive_rate", "naive_bias")...)
	for _, table := range tables {
		for _, l := range table.Lines {
			if by.Name != "" {
				out.Text(table.Level)
			}
			out.Int(l.Index).Int(l.AtRisk).Int(l.Departed).Number(l.Hazard)
			out.Number(l.Survival.Value).Number(l.StdError).Number(l.Survival.Low).Number(l.Survival.High).Number(l.CumulativeHazard)
			for _, incidence := range l.Incidence {
				out.Number(incidence)
			}
			out.Number(l.DepartureRate()).Number(l.Naive).Number(l.Naive - l.DepartureRate()).End()
		}
	}
	return out.Close()
}
