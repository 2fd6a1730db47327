package main

import (
	"io"

	"github.com/spf13/cobra"

	"termrisk/internal/output"
	"termrisk/student"
)

func tableCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "table --data DIR",
		Short: "Print the person-period table",
		Long: `Prints one row for each student and term: the covariates as they were known when the term started,
every attribute, and how the term ended. Cells are empty where a value is missing or censored.`,
		Example: "  termrisk table --data college > table.csv",
		GroupID: groupResearch,
		Args:    cobra.NoArgs,
	}
	data := addDataFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := data.open(cmd)
		if err != nil {
			return err
		}
		table, err := loadTable(cmd, folder)
		if err != nil {
			return err
		}
		return printTable(cmd.OutOrStdout(), table)
	}
	return cmd
}

func printTable(w io.Writer, table *student.Table) error {
	rules := table.Rules
	header := []string{"student_id", "term", "term_index"}
	for _, covariate := range rules.Covariates {
		header = append(header, covariate.String())
	}
	for _, attribute := range rules.Attributes {
		header = append(header, attribute.Name)
	}
	out := output.NewTable(w, append(header, "outcome", "departed")...)
	for i := range table.Rows {
		row := &table.Rows[i]
		out.Text(row.Student).Text(rules.Calendar.Terms[row.Term].ID).Index(row.Index)
		for _, covariate := range rules.Covariates {
			out.Number(row.Covariates[covariate])
		}
		for _, value := range row.Attributes {
			if value.Text != "" {
				out.Text(value.Text)
			} else {
				out.Number(value.Number)
			}
		}
		out.Text(row.Outcome.String())
		if row.Outcome == student.Censored {
			out.Text("").End()
		} else {
			out.Bool(row.Outcome.Departed()).End()
		}
	}
	return out.Close()
}
