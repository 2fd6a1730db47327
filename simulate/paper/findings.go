package paper

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"termrisk/evaluation"
	"termrisk/simulate"
)

const logistic = "logistic"

// Finding is one figure over the seeds.
type Finding struct {
	Name                  string
	Paper                 float64 // NaN where the paper gives none
	Mean, Lowest, Highest float64
	// Claim is what the mean must satisfy for the paper's finding to hold here. It may be empty.
	Claim string
	Holds bool
}

// table builds the findings row by row.
type table struct {
	trials []trial
	rows   []Finding
}

func (t *table) over(figure func(trial) float64) []float64 {
	values := make([]float64, len(t.trials))
	for i, trial := range t.trials {
		values[i] = figure(trial)
	}
	return values
}

func (t *table) add(name string, paper float64, figure func(trial) float64) *Finding {
	values := t.over(figure)
	t.rows = append(t.rows, Finding{Name: name, Paper: paper, Mean: stat.Mean(values, nil), Lowest: floats.Min(values), Highest: floats.Max(values)})
	return &t.rows[len(t.rows)-1]
}

func (f *Finding) within(distance, of float64) {
	f.Claim = fmt.Sprintf("within %.2g of %g", distance, of)
	f.Holds = math.Abs(f.Mean-of) <= distance
}

func (f *Finding) atLeast(bound float64) {
	f.Claim = fmt.Sprintf("at least %g", bound)
	f.Holds = f.Mean >= bound
}

func findings(trials []trial) []Finding {
	t := &table{trials: trials}
	t.labelBias()
	t.ageing()
	t.catches()
	t.slopes()
	return t.rows
}

func (t *table) labelBias() {
	t.add("true departure rate, %", 30.3, func(r trial) float64 { return 100 * r.trueRate })
	t.add("naive rate below it, points", 5.4, func(r trial) float64 { return 100 * (r.trueRate - r.life.NaiveEver) }).atLeast(3)
	t.add("life table off by, points", 0.4, func(r trial) float64 { return 100 * math.Abs(r.trueRate-r.life.EverDeparted) }).within(0.5, 0)
	t.add("snapshot's mean prediction below it, points", 6.2, func(r trial) float64 {
		return 100 * (r.trueRate - r.cards[evaluation.FirstTermSnapshot].EverLeaves)
	}).atLeast(3)
}

func (r trial) auc(name string, index int) float64 {
	for _, term := range r.cards[name].ByIndex {
		if term.Index == index {
			return term.AUC.Value
		}
	}
	return math.NaN()
}

func (t *table) ageing() {
	const snapshot, last = evaluation.FirstTermSnapshot, simulate.DegreeTerms
	t.add("logistic AUC in term 1", 0.71, func(r trial) float64 { return r.auc(logistic, 1) })
	t.add("snapshot AUC in term 2", 0.745, func(r trial) float64 { return r.auc(snapshot, 2) })
	t.add("snapshot AUC in term 8", 0.65, func(r trial) float64 { return r.auc(snapshot, last) })
	t.add("snapshot AUC lost between them", 0.095, func(r trial) float64 { return r.auc(snapshot, 2) - r.auc(snapshot, last) }).atLeast(0.05)
	t.add("refreshed snapshot AUC in term 8", math.NaN(), func(r trial) float64 { return r.auc(evaluation.RefreshedSnapshot, last) })
	t.add("logistic AUC in term 8", math.NaN(), func(r trial) float64 { return r.auc(logistic, last) })
	t.add("logistic AUC off the oracle's, worst term", 0.01, func(r trial) (worst float64) {
		for index := 1; index <= last; index++ {
			worst = max(worst, math.Abs(r.auc(evaluation.Oracle, index)-r.auc(logistic, index)))
		}
		return worst
	}).within(0.01, 0)
}

func (t *table) catches() {
	percent := func(name, metric string) func(trial) float64 {
		return func(r trial) float64 { return 100 * r.cards[name].Metrics[metric].Value }
	}
	lead := func(name, over, metric string) func(trial) float64 {
		return func(r trial) float64 { return percent(name, metric)(r) - percent(over, metric)(r) }
	}
	t.add("random flags catch, %", math.NaN(), percent(evaluation.Random, "catch_rate"))
	t.add("snapshot catches, %", 39, percent(evaluation.FirstTermSnapshot, "catch_rate"))
	t.add("logistic catches, %", 56, percent(logistic, "catch_rate"))
	t.add("oracle catches, %", 57, percent(evaluation.Oracle, "catch_rate"))
	t.add("oracle catches a term ahead, %", 37, percent(evaluation.Oracle, "caught_a_term_ahead"))
	t.add("oracle's catch over logistic, points", 1, lead(evaluation.Oracle, logistic, "catch_rate")).within(2, 0)
	t.add("logistic's catch over snapshot, points", 17, lead(logistic, evaluation.FirstTermSnapshot, "catch_rate")).atLeast(10)
	for _, kind := range otherKinds {
		t.add(kind+" catches, %", math.NaN(), percent(kind, "catch_rate"))
		t.add("logistic's catch over "+kind+", points", 1, lead(logistic, kind, "catch_rate")).within(2, 0)
	}
}

// slopes holds each mean estimate to two standard errors of a single fit.
func (t *table) slopes() {
	papers := map[string]float64{"attendance": -2.10, "gpa": -0.35}
	for _, effect := range simulate.Effects {
		paper, given := papers[effect.Name]
		if !given {
			paper = math.NaN()
		}
		stdError := stat.Mean(t.over(func(r trial) float64 { return r.slopes[effect.Name].StdError }), nil)
		t.add("slope of "+effect.Name, paper, func(r trial) float64 { return r.slopes[effect.Name].Estimate }).within(2*stdError, effect.Slope)
	}
	t.add("slopes within two standard errors, %", math.NaN(), func(r trial) (share float64) {
		for _, effect := range simulate.Effects {
			if fit := r.slopes[effect.Name]; math.Abs(fit.Estimate-effect.Slope) <= 2*fit.StdError {
				share++
			}
		}
		return 100 * share / float64(len(simulate.Effects))
	}).atLeast(85)
}
