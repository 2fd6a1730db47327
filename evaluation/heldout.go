package evaluation

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"termrisk/scoring"
	"termrisk/student"
)

// Options chooses what is evaluated, and how. Only Policy is required.
type Options struct {
	Policy scoring.Policy
	Fit    scoring.FitOptions // the default kind if empty; its seed also deals folds and resamples

	// The design is a backtest with Refits fits, unless one of Folds, Through and Model is set.
	Refits  int
	Folds   int            // folds by student
	Through string         // one fit up to and with this term
	Model   *scoring.Model // a fitted model, tested on the terms after its training
	// AllTerms tests Model on every term, which is fair only if it was fitted on other students.
	AllTerms bool
	// Fallback lets folds by student stand in where the history is too short for a backtest.
	Fallback bool

	Truth    Truth                   // optional, for the oracle
	Progress func(done, total int64) // optional, told of each fit
}

// Truth is the true hazards of a simulated college.
type Truth map[TruthKey]float64

// TruthKey names a row.
type TruthKey struct {
	Student string
	Term    int
}

// HeldOut is a model's hazards for rows that it was not fitted on.
type HeldOut struct {
	*Sample
	Hazards []float64
	Kind    string
	Design  string // finishes the sentence "The model was tested by ..."

	options Options
	usable  []*student.Row
	folds   []fitted
}

type fitted struct {
	Fold
	model  *scoring.Model
	places []int32 // of Test in the sample
}

// HoldOut fits and predicts a table by the design that the options choose.
func HoldOut(ctx context.Context, table *student.Table, options Options) (*HeldOut, error) {
	rows, err := Usable(table)
	if err != nil {
		return nil, err
	}
	through := options.Through
	if m := options.Model; m != nil {
		if err := options.Policy.Check(m); err != nil {
			return nil, err
		}
		if options.AllTerms {
			design := "scoring every term with " + m.ID + ", which flatters it if it was fitted on these students"
			return predict(ctx, table.Rules, rows, []Fold{{Train: rows, Test: rows, replay: table.KnownAt}}, design, options)
		}
		through = m.Training.Through
	}
	if through == "" {
		return holdOutRows(ctx, table.Rules, rows, table.KnownAt, options)
	}
	var fold Fold
	term, err := table.Rules.Calendar.FindRequired(through)
	if err == nil {
		fold, err = Forward(table, term)
	}
	if err != nil && options.Model != nil {
		return nil, fmt.Errorf("the model was fitted through %s: %w. Fit it with an earlier --through or, if it was fitted on other students, add --all-terms", through, err)
	}
	if err != nil {
		return nil, err
	}
	return predict(ctx, table.Rules, rows, []Fold{fold}, "predicting the later terms from one fit through "+through, options)
}

func holdOutRows(ctx context.Context, rules *student.Rules, rows []*student.Row, replay Replay, options Options) (*HeldOut, error) {
	why := ""
	if options.Folds == 0 {
		folds, err := Backtest(rules.Calendar, rows, replay, cmp.Or(options.Refits, Refits))
		if err == nil {
			return predict(ctx, rules, rows, folds, "a backtest, in which each term was predicted only from outcomes that had settled by its start", options)
		}
		if !options.Fallback {
			return nil, fmt.Errorf("%w. To split by student instead, add --folds 5", err)
		}
		options.Folds = 5
		why = ", as " + ErrShortHistory.Error()
	}
	folds := ByStudent(rows, options.Folds, options.Fit.Seed)
	for i := range folds {
		folds[i].replay = replay.without(folds[i].Test)
	}
	design := fmt.Sprintf("%d folds split by student%s", options.Folds, why)
	return predict(ctx, rules, rows, folds, design, options)
}

func predict(ctx context.Context, rules *student.Rules, rows []*student.Row, folds []Fold, design string, options Options) (*HeldOut, error) {
	options.Fit.Kind = cmp.Or(options.Fit.Kind, scoring.DefaultKind)
	h := &HeldOut{Design: design, options: options, usable: rows, folds: make([]fitted, len(folds))}
	var tested []*student.Row
	for _, row := range rows {
		for i, fold := range folds {
			f := &h.folds[i]
			next := len(f.places)
			if next < len(fold.Test) && fold.Test[next] == row {
				f.places = append(f.places, int32(len(tested)))
				tested = append(tested, row)
			}
		}
	}
	h.Sample = NewSample(rules, tested)
	h.Hazards = make([]float64, len(tested))
	if h.Departures() == 0 {
		return nil, errors.New("nobody departed in the held-out rows, so there is nothing to measure")
	}
	for i, fold := range folds {
		f := &h.folds[i]
		f.Fold = fold
		f.model = options.Model
		if f.model == nil {
			var err error
			if f.model, err = scoring.Fit(ctx, rules, fold.Train, options.Fit); err != nil {
				return nil, fmt.Errorf("held-out fit %d of %d: %w", i+1, len(folds), err)
			}
		}
		f.scatter(h.Hazards, f.model.Hazards(fold.Test))
		h.Kind = f.model.Kind
		if options.Progress != nil {
			options.Progress(int64(i+1), int64(len(folds)))
		}
	}
	return h, nil
}

// scatter puts the values of a fold's test rows in their places in the sample.
func (f *fitted) scatter(all, values []float64) {
	for at, i := range f.places {
		all[i] = values[at]
	}
}

// flagged replays each boundary under the policy. Where that needs cutoffs, each fit chooses its own
// from its own training rows, as it would have had to at the time.
func (h *HeldOut) flagged(ctx context.Context) (flags []bool, notes []string, err error) {
	policy := h.options.Policy
	if !policy.NeedsCutoffs() {
		return h.Flags(h.Hazards, policy), nil, nil
	}
	flags = make([]bool, len(h.Rows))
	for i, f := range h.folds {
		if f.model.Cutoffs == nil {
			if err := AddCutoffs(ctx, f.model, f.Train, f.replay, h.options); err != nil {
				return nil, nil, fmt.Errorf("held-out fit %d of %d: %w", i+1, len(h.folds), err)
			}
		}
		if err := policy.Check(f.model); err != nil {
			notes = append(notes, fmt.Sprintf("Fit %d of %d flagged nobody: %v.", i+1, len(h.folds), err))
		}
		h.flag(flags, f.places, h.Hazards, policy, f.model)
	}
	return flags, notes, nil
}

// sameWorkload flags by other scores as many rows in each term as the model flagged.
func (h *HeldOut) sameWorkload(scores []float64, modelFlags []bool) []bool {
	if h.options.Policy.ByCapacity() {
		return h.Flags(scores, h.options.Policy)
	}
	flags := make([]bool, len(scores))
	for _, roster := range h.rosters() {
		heads := 0
		for _, i := range roster {
			heads += int(indicator(modelFlags[i]))
		}
		h.flag(flags, roster, scores, scoring.Policy{Capacity: scoring.HeadCount(heads)}, nil)
	}
	return flags
}
