package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"termrisk/config"
	"termrisk/evaluation"
	"termrisk/internal/output"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

// heldOutFlags chooses the data, the model and how it is tested, for evaluate, plan and report.
type heldOutFlags struct {
	data            dataFlags
	options         evaluation.Options
	model, capacity string
}

func addHeldOutFlags(cmd *cobra.Command) *heldOutFlags {
	h := &heldOutFlags{data: addDataFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&h.options.Fit.Kind, "kind", scoring.DefaultKind, "the `KIND` of model")
	flags.Uint64Var(&h.options.Fit.Seed, "seed", 0, "the random seed `S` of fits, folds and resamples")
	boundedFlag(cmd, &h.options.Refits, "refits", evaluation.Refits, 1, 1000, "fit up to `N` times in the course of the backtest")
	boundedFlag(cmd, &h.options.Folds, "folds", 0, 2, 50, "split by student into `N` folds, instead of a backtest")
	flags.StringVar(&h.options.Through, "through", "", "fit once, up to and with this `TERM`, instead of a backtest")
	flags.StringVar(&h.model, "model", "", "test this model `FILE` on the terms after its training, instead of a backtest")
	flags.BoolVar(&h.options.AllTerms, "all-terms", false, "test --model on every term, if it was fitted on other students")
	cmd.MarkFlagsMutuallyExclusive("refits", "folds", "through", "model")
	cmd.MarkFlagsMutuallyExclusive("kind", "model")
	return h
}

func (h *heldOutFlags) addCapacityFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&h.capacity, "capacity", "", "flag this `SHARE` or head count of each roster, instead of as configured")
}

// load reads what the flags name, and completes the options.
func (h *heldOutFlags) load(cmd *cobra.Command, wantsTruth bool) (*config.Config, *student.Table, error) {
	if h.options.AllTerms && h.model == "" {
		return nil, nil, errors.New("--all-terms goes with --model")
	}
	if _, err := scoring.FindKind(h.options.Fit.Kind); err != nil {
		return nil, nil, err
	}
	folder, err := h.data.open(cmd)
	if err != nil {
		return nil, nil, err
	}
	cfg := folder.Config
	if h.capacity != "" {
		cfg.Policy = scoring.Policy{PerGroup: cfg.Policy.PerGroup}
		if cfg.Policy.Capacity, err = scoring.ParseCapacity(h.capacity); err != nil {
			return nil, nil, fmt.Errorf("--capacity: %w", err)
		}
	}
	if h.model != "" {
		if h.options.Model, err = loadModel(h.model, cfg.Rules); err != nil {
			return nil, nil, err
		}
	}
	table, err := loadTable(cmd, folder)
	if err != nil {
		return nil, nil, err
	}
	warnOfUnknownGroups(cmd, cfg.Policy, table)
	h.options.Policy = cfg.Policy
	h.options.Progress = output.Progress(cmd.ErrOrStderr(), "fitting")
	if wantsTruth && folder.Dir != "" {
		h.options.Truth, err = simulate.ReadTruth(folder.Dir, cfg.Rules.Calendar)
	}
	return cfg, table, err
}
