package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"termrisk/config"
	"termrisk/evaluation"
	"termrisk/scoring"
	"termrisk/student"
)

// fitModel fits a model that is ready to serve under the configuration.
func fitModel(cmd *cobra.Command, cfg *config.Config, table *student.Table, through int, options scoring.FitOptions) (*scoring.Model, error) {
	warnOfUnknownGroups(cmd, cfg.Policy, table)
	model, err := scoring.FitTable(cmd.Context(), table, through, options)
	if err != nil {
		return nil, err
	}
	if onLeave := model.Training.Rows - len(table.Uncensored(through)); onLeave > 0 {
		cmd.PrintErrf("%d students are on a leave that is still running. The fit counts as many of them as leavers as past leaves suggest.\n", onLeave)
	}
	if !cfg.Policy.NeedsCutoffs() {
		return model, nil
	}
	heldOut := evaluation.Options{Policy: cfg.Policy, Fit: options}
	if err := evaluation.AddCutoffs(cmd.Context(), model, table.ToFit(through), table.KnownAt, heldOut); err != nil {
		return nil, fmt.Errorf("choosing the cutoffs that flags needs: %w", err)
	}
	return model, cfg.Policy.Check(model)
}

// warnOfUnknownGroups catches a misspelt name under flags.groups. It may also be a group that is still to come.
func warnOfUnknownGroups(cmd *cobra.Command, policy scoring.Policy, table *student.Table) {
	for _, group := range slices.Sorted(maps.Keys(policy.Groups)) {
		if !slices.ContainsFunc(table.Rows, func(row student.Row) bool { return row.Group == group }) {
			cmd.PrintErrf("flags.groups names %q, and no student is in a group spelt that way.\n", group)
		}
	}
}
