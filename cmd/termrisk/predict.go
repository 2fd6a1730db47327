package main

import (
	"github.com/spf13/cobra"

	"termrisk/internal/output"
	"termrisk/student"
)

func predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "predict --data DIR --model FILE",
		Short:   "Print the hazard of every row of the table",
		Long:    "Prints the hazard of every row of the person-period table, each from what was known when its term started.",
		Example: "  termrisk predict --data college --model model.json > hazards.csv",
		GroupID: groupResearch,
		Args:    cobra.NoArgs,
	}
	data := addDataFlags(cmd)
	modelPath := addModelFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := data.open(cmd)
		if err != nil {
			return err
		}
		model, err := loadModel(*modelPath, folder.Config.Rules)
		if err != nil {
			return err
		}
		table, err := loadTable(cmd, folder)
		if err != nil {
			return err
		}
		rows := table.Select(func(*student.Row) bool { return true })
		out := output.NewTable(cmd.OutOrStdout(), "student_id", "term", "term_index", "hazard")
		for i, hazard := range model.Hazards(rows) {
			out.Text(rows[i].Student).Text(table.Rules.Calendar.Terms[rows[i].Term].ID).Index(rows[i].Index).Number(hazard).End()
		}
		return out.Close()
	}
	return cmd
}
