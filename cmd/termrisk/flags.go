package main

import (
	"math"

	"github.com/spf13/cobra"

	"termrisk/internal/output"
	"termrisk/live"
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
	return onLiveState(cmd, func(r *live.Reader, _ []string) error {
		query := live.FlagQuery{Limit: math.MaxInt}
		if cmd.Flags().Changed("group") {
			query.Group = group
		}
		page, err := r.Flags(cmd.Context(), query)
		if err != nil {
			return err
		}
		if page.Term == "" {
			cmd.PrintErrln("No term is open yet, so nobody is flagged.")
		} else if page.Total == 0 && query.Group != nil {
			cmd.PrintErrf("Nobody is flagged in a group spelt %q.\n", *group)
		}
		out := output.NewTable(cmd.OutOrStdout(), "student_id", "term", "term_index", "group", "hazard", "threshold", "model", "reasons")
		for _, f := range page.Flags {
			indexCell(out.Text(f.Student).Text(f.Term), f.Index).Text(f.Group).Number(orNaN(f.Hazard)).Number(orNaN(f.Threshold)).Text(f.Model).Text(sentences(f.Reasons)).End()
		}
		return out.Close()
	})
}
