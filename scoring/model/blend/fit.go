package blend

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
	"termrisk/scoring/model/linear"
	"termrisk/scoring/model/network"
	"termrisk/scoring/model/trees"
)

// validation is the data, and its split into rows to fit candidates on and later rows to judge them on.
type validation struct {
	all, early, late *model.Data
	isLate           func(i int) bool
	grower           *trees.Grower
	options          model.Options
}

// candidate fits a learner on the early rows. It also returns how to fit it, as tuned, on all rows.
type candidate func(context.Context, *validation) (tried Member, refit func() (Member, error), err error)

var candidates = []candidate{untuned(lasso), boosted(2), boosted(4), boosted(6), untuned(networks)}

// Fit tries every candidate, weighs them, and fits those that got any weight again on all rows.
func Fit(ctx context.Context, data *model.Data, options model.Options) (*Model, error) {
	isLate, forward := holdOut(data, options)
	t := &validation{
		all:     data,
		early:   data.Subset(data.Where(func(i int) bool { return !isLate(i) })),
		late:    data.Subset(data.Where(isLate)),
		isLate:  isLate,
		grower:  trees.NewGrower(data),
		options: options,
	}
	scores := make([][]float64, len(candidates))
	refits := make([]func() (Member, error), len(candidates))
	for k, try := range candidates {
		tried, refit, err := try(ctx, t)
		if err != nil {
			return nil, err
		}
		scores[k] = t.late.Scores(tried.score)
		refits[k] = refit
	}
	var members Members
	for k, weight := range selectWeights(t.late, scores) {
		if weight == 0 {
			continue
		}
		member, err := refits[k]()
		if err != nil {
			return nil, err
		}
		member.Weight = weight
		members = append(members, member)
	}
	m, err := calibrated.Offset(ctx, data, &members, false)
	if err != nil {
		return nil, err
	}
	return &Model{*m, forward}, nil
}

// holdOut picks the latest terms, with about a quarter of the departures. If no cut between terms
// comes near that, it picks a quarter of the students.
func holdOut(data *model.Data, options model.Options) (isLate func(i int) bool, forward bool) {
	const quarter = 4
	var terms []int
	for _, i := range data.Where(func(i int) bool { return data.Events[i] == 1 }) {
		terms = append(terms, data.Rows[i].Term)
	}
	slices.Sort(terms)
	cut := terms[len(terms)*(quarter-1)/quarter]
	if early, _ := slices.BinarySearch(terms, cut); 2*early >= len(terms) {
		return func(i int) bool { return data.Rows[i].Term >= cut }, true
	}
	folds := data.Folds(quarter, options.Random(0))
	return func(i int) bool { return folds[i] == 0 }, false
}

func untuned(fit func(context.Context, *model.Data, model.Options) (Member, error)) candidate {
	return func(ctx context.Context, t *validation) (Member, func() (Member, error), error) {
		tried, err := fit(ctx, t.early, t.options)
		return tried, func() (Member, error) { return fit(ctx, t.all, t.options) }, err
	}
}

func lasso(ctx context.Context, data *model.Data, options model.Options) (Member, error) {
	m, err := linear.Lasso(ctx, data, options)
	return Member{Name: "lasso", Linear: m}, err
}

// networks averages a few perceptrons, which differ in their start and in whom they held out.
func networks(ctx context.Context, data *model.Data, options model.Options) (Member, error) {
	member := Member{Name: "networks", Networks: make([]network.Single, 4)}
	return member, parallel.Try(len(member.Networks), func() func(int) error {
		return func(k int) error {
			m, err := network.Perceptron(ctx, data, model.Options{Seed: options.Random(k).Uint64()})
			if err == nil {
				member.Networks[k] = *m.Scorer.(*network.Single)
			}
			return err
		}
	})
}

// boosted tunes the number of trees of one depth. More rows bear more trees, so the refit grows more in proportion.
func boosted(depth int) candidate {
	settings := trees.DefaultBoosting
	name := fmt.Sprintf("boosted trees of depth %d", depth)
	settings.Depth = depth
	settings.Rate = 0.2 / float64(depth)
	settings.Features = 0.4
	return func(ctx context.Context, t *validation) (Member, func() (Member, error), error) {
		tried, err := t.grower.Tune(ctx, settings, t.isLate, t.options)
		refit := func() (Member, error) {
			count := len(tried.Trees) * len(t.all.Rows) / len(t.early.Rows)
			sum, err := t.grower.Boost(ctx, settings, count, t.options)
			return Member{Name: name, Trees: sum}, err
		}
		return Member{Trees: tried}, refit, err
	}
}

// selectWeights is Caruana and others' (2004) selection: it adds, again and again, whichever candidate
// most improves the mean of those added so far.
func selectWeights(late *model.Data, scores [][]float64) []float64 {
	const picks = 10
	weights := make([]float64, len(scores))
	sum := make([]float64, len(late.Rows))
	values := make([]float64, len(scores))
	terms := rowsByTerm(late)
	for pick := range picks {
		parallel.Each(len(scores), func(k int) {
			mean := floats.AddTo(make([]float64, len(sum)), sum, scores[k])
			floats.Scale(1/float64(pick+1), mean)
			values[k] = 0
			for _, rows := range terms {
				values[k] += withinTerm(late, mean, rows)
			}
		})
		best := floats.MaxIdx(values)
		floats.Add(sum, scores[best])
		weights[best]++
	}
	for k := range weights {
		weights[k] /= picks
	}
	return weights
}

func rowsByTerm(data *model.Data) (terms [][]int) {
	for i, row := range data.Rows {
		for row.Term >= len(terms) {
			terms = append(terms, nil)
		}
		terms[row.Term] = append(terms[row.Term], i)
	}
	return terms
}

// withinTerm is the log likelihood of one calendar term's rows, once their scores are moved together
// to fit its departure rate. Flags go by rank within a term, so a drift in that rate is no fault.
func withinTerm(data *model.Data, scores []float64, rows []int) (value float64) {
	const maxSteps, tolerance = 20, 1e-4
	shift := 0.0
	for range maxSteps {
		var slope, weight float64
		value = 0
		for _, i := range rows {
			v, s, w := model.Bernoulli(scores[i]+shift, data.Events[i])
			value += v
			slope += s
			weight += w
		}
		step := min(max(slope/(weight+tolerance), -1), 1)
		shift += step
		if math.Abs(step) < tolerance {
			break
		}
	}
	return value
}
