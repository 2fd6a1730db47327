package main

import (
	"math"

	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/internal/output"
	"termrisk/live/query"
)

func flagsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "flags --config FILE",
		Short:   "List the students who are flagged now",
		Long:    "Lists the flags as they were last published, highest hazard first, with their reasons. It works while the service is down.",
		Example: "  termrisk flags --config termrisk.yaml --group Nursing > nursing.csv",
		Args:    cobra.NoArgs,
	}
	group := cmd.Flags().String("group", "", "list this `GROUP` only; \"\" for students without one")
	return onDeployment(cmd, func(d *app.Deployment, _ []string) error {
		wanted := query.FlagQuery{Limit: math.MaxInt}
		if cmd.Flags().Changed("group") {
			wanted.Group = group
		}
		page, err := d.Reader.Flags(cmd.Context(), wanted)
		if err != nil {
			return err
		}
		if page.Term == "" {
			cmd.PrintErrln("No term is open yet, so nobody is flagged.")
		} else if page.Total == 0 && wanted.Group != nil {
			cmd.PrintErrf("Nobody is flagged in a group spelt %q.\n", *group)
		}
		out := output.NewTable(cmd.OutOrStdout(), "student_id", "term", "term_index", "group", "hazard", "threshold", "model", "reasons")
		for _, f := range page.Flags {
			indexCell(out.Text(f.Student).Text(f.Term), f.Index).Text(f.Group).Number(orNaN(f.Hazard)).Number(orNaN(f.Threshold)).Text(f.Model).Text(sentences(f.Reasons)).End()
		}
		return out.Close()
	})
}
