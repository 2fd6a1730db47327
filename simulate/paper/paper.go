// Package paper repeats the experiments of "Time to departure: discrete-time hazard models for student
// attrition" on the simulated college, and sets the results beside the paper's. The paper's own
// generator is not available, so the findings can agree in kind and rough size only.
//
// A trial is the experiments on one seed's college, and a [Finding] is one figure over all trials.
package paper

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"time"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/evaluation"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

// otherKinds are the kinds of model that the paper sets beside the logistic hazard, and finds no better.
var otherKinds = []string{"boosted"}

// trial is the experiments on one seed.
type trial struct {
	trueRate float64
	life     evaluation.LifeLine // of the last term
	cards    map[string]evaluation.Scorecard
	// slopes are from a second college, with the shock off: leaving out a cause shrinks a logistic model's other slopes.
	slopes map[string]scoring.Effect
}

// Reproduce simulates colleges of so many students from the seeds 1 and up, and returns the findings.
func Reproduce(ctx context.Context, students, seeds int, progress func(done, total int64)) ([]Finding, error) {
	trials := make([]trial, seeds)
	for i := range trials {
		options := simulate.Options{Students: students, Seed: uint64(i + 1), Totals: true}
		if err := trials[i].compare(ctx, options); err != nil {
			return nil, err
		}
		options.NoShock = true
		if err := trials[i].refit(ctx, options); err != nil {
			return nil, err
		}
		progress(int64(i+1), int64(seeds))
	}
	return findings(trials), nil
}

// college takes a simulation through its files, as a user's data would go.
func college(ctx context.Context, options simulate.Options) (*student.Table, evaluation.Options, error) {
	design := evaluation.Options{Folds: 5}
	dir, err := os.MkdirTemp("", "termrisk-paper-")
	if err != nil {
		return nil, design, err
	}
	defer os.RemoveAll(dir)
	if err := simulate.Write(ctx, dir, options); err != nil {
		return nil, design, err
	}
	cfg, err := config.Load(filepath.Join(dir, "termrisk.yaml"))
	if err != nil {
		return nil, design, err
	}
	cfg.Rules.NoSeasons = true // the paper's model
	design.Policy = cfg.Policy
	if design.Truth, err = simulate.ReadTruth(dir, cfg.Rules.Calendar); err != nil {
		return nil, design, err
	}
	table, err := (&dataset.Folder{Dir: dir, Config: cfg, Now: time.Now()}).Table(ctx)
	return table, design, err
}

func (t *trial) compare(ctx context.Context, options simulate.Options) error {
	table, design, err := college(ctx, options)
	if err != nil {
		return err
	}
	if t.trueRate, err = simulate.DepartureRate(options); err != nil {
		return err
	}
	lifeTables, err := evaluation.LifeTables(table, evaluation.Field{})
	if err != nil {
		return err
	}
	t.life = lifeTables[0].Lines[len(lifeTables[0].Lines)-1]
	t.cards = map[string]evaluation.Scorecard{}
	for _, kind := range append([]string{logistic}, otherKinds...) {
		design.Fit.Kind = kind
		heldOut, err := evaluation.HoldOut(ctx, table, design)
		if err != nil {
			return err
		}
		result, err := heldOut.Evaluate(ctx, 1, 0)
		if err != nil {
			return err
		}
		for _, card := range result.Scorecards {
			t.cards[card.Name] = card
		}
	}
	return nil
}

func (t *trial) refit(ctx context.Context, options simulate.Options) error {
	table, _, err := college(ctx, options)
	if err != nil {
		return err
	}
	model, err := scoring.FitTable(ctx, table, math.MaxInt, scoring.FitOptions{Kind: logistic})
	if err != nil {
		return err
	}
	t.slopes = map[string]scoring.Effect{}
	for _, effect := range model.Effects() {
		t.slopes[effect.Name] = effect
	}
	return nil
}
