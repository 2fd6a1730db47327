package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"termrisk/evaluation"
	"termrisk/internal/output"
	"termrisk/report"
	"termrisk/scoring"
)

func planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan --data DIR",
		Short: "Show how many to invite, and whom that reaches",
		Long: `Sets the share of leavers reached (sensitivity) against the share of those invited who leave (precision),
on held-out predictions, for all students and at each term_index. The tables are: precisions, how many
can be invited at each precision; shares, what each invited share gives; f1, the cutoffs with the best F1.`,
		Example: "  termrisk plan --data college --horizon 2\n  termrisk plan --data college --show shares --step 1",
		GroupID: groupAnalyse,
		Args:    cobra.NoArgs,
	}
	var horizon, step int
	flags := addHeldOutFlags(cmd)
	boundedFlag(cmd, &horizon, "horizon", 0, 1, scoring.MaxHorizon, "leaving counts within `N` terms (default flags.horizon, or 1)")
	boundedFlag(cmd, &step, "step", 5, 1, 100, "print a row every `N` percent")
	show := views[*evaluation.Plan]{
		{"precisions", func(w io.Writer, p *evaluation.Plan) error { return printPrecisions(w, p, step) }},
		{"shares", func(w io.Writer, p *evaluation.Plan) error { return printShares(w, p, step) }},
		{"f1", printBestF1},
	}.addFlagsWithSummary(cmd, report.PlanSummary)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, table, err := flags.load(cmd, false)
		if err != nil {
			return err
		}
		flags.options.Policy = scoring.Policy{} // a plan is how one is chosen, so the model need not suit it
		heldOut, err := evaluation.HoldOut(cmd.Context(), table, flags.options)
		if err != nil {
			return err
		}
		plan, err := heldOut.Plan(cmp.Or(horizon, cfg.Policy.Horizon, 1))
		if err != nil {
			return err
		}
		all := plan.Stages[0]
		return show(plan, "Tested by "+heldOut.Design+".",
			fmt.Sprintf("At a horizon of %d, %d of %d rows are leavers: inviting at random has a precision of %.1f%%.",
				plan.Horizon, all.Leavers, all.Rows, 100*float64(all.Leavers)/float64(all.Rows)))
	}
	return cmd
}

func stageCell(out *output.Table, stage evaluation.Stage) *output.Table {
	if stage.Index == evaluation.AllIndexes {
		return out.Text("all")
	}
	return out.Index(stage.Index)
}

func invitationCells(out *output.Table, i evaluation.Invitation) *output.Table {
	return out.Number(i.Share).Count(i.PerTerm).Number(i.Sensitivity).Number(i.Precision)
}

func ruleCells(out *output.Table, rule evaluation.Rule) *output.Table {
	return invitationCells(out, rule.Invitation).Number(float64(rule.LaterPrecision)).Number(rule.Cutoff)
}

func planTable(w io.Writer, aim string, more ...string) *output.Table {
	return output.NewTable(w, append([]string{"term_index", aim, "invited_share", "invited_per_term", "sensitivity", "precision"}, more...)...)
}

func printPrecisions(w io.Writer, plan *evaluation.Plan, step int) error {
	out := planTable(w, "target_precision", "later_precision", "hazard_cutoff")
	for _, stage := range plan.Stages {
		for percent := step; percent <= len(stage.Precisions); percent += step {
			rule := stage.Precisions[percent-1]
			stageCell(out, stage).Number(float64(percent) / 100)
			ruleCells(out, rule).End()
		}
	}
	return out.Close()
}

func printShares(w io.Writer, plan *evaluation.Plan, step int) error {
	out := planTable(w, "capacity")
	for _, stage := range plan.Stages {
		for percent := step; percent <= len(stage.Shares); percent += step {
			stageCell(out, stage).Number(float64(percent) / 100)
			invitationCells(out, stage.Shares[percent-1]).End()
		}
	}
	return out.Close()
}

func printBestF1(w io.Writer, plan *evaluation.Plan) error {
	out := planTable(w, "f1", "later_precision", "hazard_cutoff")
	for _, stage := range plan.Stages {
		stageCell(out, stage).Number(stage.BestF1.F1())
		ruleCells(out, stage.BestF1).End()
	}
	return out.Close()
}
