package evaluation

import (
	"context"
	"fmt"
	"math"
	"slices"

	"termrisk/internal/parallel"
)

// Horizon is over how many terms survival curves are judged, unless asked otherwise.
const Horizon = 8

// Metrics lists the keys of Scorecard.Metrics in the order to show them. The gaps are the model's value
// less a yardstick's, with a paired interval.
var Metrics = []string{
	"auc", "auc_gap", "catch_rate", "catch_rate_gap", "caught_a_term_ahead", "lead_time",
	"flag_rate", "precision", "sensitivity", "specificity", "accuracy", "f1",
	"brier", "rmse", "observed_over_expected", "calibration_error",
	"c_index", "integrated_brier", "kaplan_meier_mae", "kaplan_meier_rmse", "term_mae", "uper", "oper",
}

// Result is an evaluation.
type Result struct {
	Format     int    `json:"termrisk_evaluation"`
	Design     string `json:"design"`
	Policy     string `json:"flags_go_to"`
	From       string `json:"from"`
	Through    string `json:"through"`
	Rows       int    `json:"rows"`
	Students   int    `json:"students"`
	Departures int    `json:"departures"`
	// FlagsPerTerm is the mean head count of the flags in the latest terms.
	FlagsPerTerm float64 `json:"flags_per_term"`
	// Scorecards are the model's, then the yardsticks'. The rest is of the model alone.
	Scorecards  []Scorecard  `json:"models"`
	Calibration []Bin        `json:"calibration"`
	Survival    []CurvePoint `json:"survival"`
	Fairness    []Audit      `json:"fairness"`
	Notes       []string     `json:"notes,omitempty"`
}

// Scorecard is how the model or a yardstick did. One that only ranks lacks the metrics that need chances.
type Scorecard struct {
	Name    string              `json:"name"`
	Metrics map[string]Estimate `json:"metrics"`
	ByTerm  []TermAUC           `json:"auc_by_term"`
	ByIndex []TermAUC           `json:"auc_by_term_index"`
	// EverLeaves is a snapshot's mean prediction for entrants.
	EverLeaves float64 `json:"mean_chance_of_ever_leaving,omitempty"`
	// CatchByPercent is the catch rate if 0%, 1% and so on of each roster were flagged.
	CatchByPercent []float64 `json:"catch_rate_by_percent_flagged"`
}

// TermAUC is the AUC and the calibration in one calendar term, or at one term_index.
type TermAUC struct {
	Term       string   `json:"term,omitempty"`
	Index      int      `json:"term_index,omitempty"`
	Rows       int      `json:"rows"`
	Departures int      `json:"departures"`
	AUC        Estimate `json:"auc"`
	// ObservedOverExpected is undefined for a yardstick that only ranks.
	ObservedOverExpected Estimate `json:"observed_over_expected"`
}

// CurvePoint compares survival so many terms after entry.
type CurvePoint struct {
	Terms       int     `json:"terms"`
	KaplanMeier float64 `json:"kaplan_meier"`
	Predicted   float64 `json:"predicted"`
	Brier       float64 `json:"brier"`
}

// Find returns the named scorecard, or nil.
func (r *Result) Find(name string) *Scorecard {
	if i := slices.IndexFunc(r.Scorecards, func(s Scorecard) bool { return s.Name == name }); i >= 0 {
		return &r.Scorecards[i]
	}
	return nil
}

// Evaluate measures the model beside the yardsticks. With no replicates there are no intervals.
func (h *HeldOut) Evaluate(ctx context.Context, horizon, replicates int) (*Result, error) {
	flags, notes, err := h.flagged(ctx)
	if err != nil {
		return nil, err
	}
	allPredictions, leftOut, err := h.allPredictions(ctx)
	if err != nil {
		return nil, err
	}
	terms := Split(h.Sample, TermOf)
	shownTerms, hiddenTerms := HideSmall(terms, Part[int].size)
	shownIndexes, hiddenIndexes := HideSmall(Split(h.Sample, IndexOf), Part[int].size)
	if len(hiddenTerms)+len(hiddenIndexes) > 0 {
		notes = append(notes, fmt.Sprintf("Lines left out so that none rests on fewer than %d students: %d by term and %d by term_index. The totals include their rows.",
			SmallestGroup, len(hiddenTerms), len(hiddenIndexes)))
	}
	follow := h.followUp(horizon)
	calendar := h.Rules.Calendar.Terms
	r := &Result{
		Format: 1, Design: h.Design, Policy: h.options.Policy.String(), Notes: append(notes, leftOut...),
		From: calendar[terms[0].Key].ID, Through: calendar[terms[len(terms)-1].Key].ID,
		Rows: len(h.Rows), Students: h.Students, Departures: h.Departures(), FlagsPerTerm: flagsPerTerm(flags, h.rosters()),
		Scorecards: make([]Scorecard, len(allPredictions)), Calibration: h.shownCalibration(h.Hazards),
	}
	// Making a statistic sorts the rows, so the scorecards and the audit are prepared side by side.
	batches := make([]batch, len(allPredictions)+1)
	parallel.Each(len(batches), func(i int) {
		pending := &batches[i]
		if i == len(allPredictions) {
			r.Fairness = h.audit(pending, flags)
			return
		}
		isModel := i == 0
		c := allPredictions[i]
		var flagged FlagChance
		switch {
		case isModel:
			flagged = Certain(flags)
		case c.name == Random:
			flagged = h.byLot(flags)
		default:
			flagged = Certain(h.sameWorkload(c.scores, flags))
		}
		r.Scorecards[i] = h.scorecard(pending, c, flagged, shownTerms, shownIndexes)
		survival := h.requestCurveMetrics(pending, c, &r.Scorecards[i], follow)
		if isModel {
			r.Survival = survival
		}
	})
	var all batch
	for _, pending := range batches {
		all.merge(pending)
	}
	if err := all.run(ctx, h.Sample, replicates, h.options.Fit.Seed); err != nil {
		return nil, err
	}
	for _, card := range r.Scorecards[1:] {
		for _, metric := range []string{"auc", "catch_rate"} {
			card.Metrics[metric+"_gap"] = r.Scorecards[0].Metrics[metric].Minus(card.Metrics[metric])
		}
	}
	return r, nil
}

func flagsPerTerm(flags []bool, rosters [][]int32) float64 {
	recent := latest(rosters)
	return countFlags(flags, slices.Concat(recent...)) / float64(len(recent))
}

// derived is a metric that is a function of another.
type derived struct {
	name string
	from func(float64) float64
}

func (card *Scorecard) request(pending *batch, name string, statistic Statistic, others ...derived) {
	metrics := card.Metrics
	pending.add(statistic, func(e Estimate) {
		metrics[name] = e
		for _, other := range others {
			metrics[other.name] = e.apply(other.from)
		}
	})
}

func (card *Scorecard) requestDistance(pending *batch, name string, statistic Statistic) {
	metrics := card.Metrics
	pending.add(statistic, func(e Estimate) { metrics[name] = e.recentred() })
}

func (h *HeldOut) scorecard(pending *batch, c predictions, flagged FlagChance, terms, indexes []Part[int]) Scorecard {
	card := Scorecard{
		Name: c.name, Metrics: map[string]Estimate{},
		ByTerm: make([]TermAUC, len(terms)), ByIndex: make([]TermAUC, len(indexes)),
	}
	if c.name == Random {
		card.CatchByPercent = h.catchByLot()
	} else {
		card.CatchByPercent = h.catchByPercent(c.scores)
	}
	card.request(pending, "auc", h.AUC(c.scores))
	for name, metric := range map[string]func(FlagChance) Statistic{
		"catch_rate": h.CatchRate, "caught_a_term_ahead": h.CaughtAhead, "lead_time": h.LeadTime, "flag_rate": h.FlagRate,
		"precision": h.Precision, "sensitivity": h.Sensitivity, "specificity": h.Specificity, "accuracy": h.Accuracy, "f1": h.F1,
	} {
		card.request(pending, name, metric(flagged))
	}
	if c.hazards != nil {
		card.request(pending, "brier", h.Brier(c.hazards), derived{"rmse", math.Sqrt})
		card.request(pending, "observed_over_expected", h.ObservedOverExpected(c.hazards))
		card.requestDistance(pending, "calibration_error", h.CalibrationError(c.hazards))
	}
	for i, part := range terms {
		card.ByTerm[i] = TermAUC{Term: h.Rules.Calendar.Terms[part.Key].ID}
		card.ByTerm[i].request(pending, c, part.Sample)
	}
	for i, part := range indexes {
		card.ByIndex[i] = TermAUC{Index: part.Key}
		card.ByIndex[i].request(pending, c, part.Sample)
		if part.Key == 1 && c.name == FirstTermSnapshot {
			card.EverLeaves = h.Value(part.mean(func(i int32) float64 { return c.scores[i] }))
		}
	}
	return card
}

func (t *TermAUC) request(pending *batch, c predictions, part *Sample) {
	t.Rows = len(part.Rows)
	t.Departures = part.Departures()
	t.ObservedOverExpected = undefined
	pending.into(&t.AUC, part.AUC(c.scores))
	if c.hazards != nil {
		pending.into(&t.ObservedOverExpected, part.ObservedOverExpected(c.hazards))
	}
}
