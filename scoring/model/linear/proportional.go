package linear

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
)

// Offset fits only the baselines, to scores that are taken as they are: log rates if proportional,
// and log odds otherwise. The model's one column is the score.
func Offset(ctx context.Context, data *model.Data, scores []float64, proportional bool) (*Model, error) {
	d := newDesign(&model.Data{Rows: data.Rows, Indexes: data.Indexes, Events: data.Events}, model.NewBaselines(data), nil)
	likelihood := model.Bernoulli
	if proportional {
		likelihood = model.Grouped
	}
	start := d.interceptsOnly(model.Logit(d.data.Rate()) - floats.Sum(scores)/float64(len(scores)))
	shifted := d.rowwise(func(i int, baseline float64) (_, _, _ float64) {
		return likelihood(baseline+scores[i], data.Events[i])
	})
	fit, err := shifted.estimate(ctx, start, d.weakPenalty(d.count))
	if err != nil {
		return nil, err
	}
	m := d.model(maximum{beta: fit.beta}, nil)
	m.Slopes = []Estimate{{Value: 1}}
	m.Proportional = proportional
	return m, nil
}

// withBaselines completes a fit of log hazard ratios, so that its hazards match the observed rates.
func (d *design) withBaselines(ctx context.Context, fit maximum, aliased []string) (*Model, error) {
	effects := d.effects(fit, aliased)
	scores := d.data.Scores(func(_ int, x []float64) float64 { return effects.add(0, x) })
	m, err := Offset(ctx, d.data, scores, true)
	if err == nil {
		m.Effects = effects
	}
	return m, err
}

// Cox is Cox regression with time-varying covariates and Efron's rule for ties. A row is the
// interval that ends at its term_index, so the rows of one index are one risk set.
func Cox(ctx context.Context, data *model.Data, _ model.Options) (*Model, error) {
	riskSets, _ := model.EveryIndex(data)
	d := newDesign(data, riskSets, nil)
	aliased := d.dropAliased()
	if len(d.kept) == 0 {
		return d.withBaselines(ctx, maximum{}, aliased)
	}
	fit, err := objective(d.partialLikelihood).estimate(ctx, make([]float64, len(d.kept)), d.weakPenalty(0))
	if err != nil {
		return nil, err
	}
	return d.withBaselines(ctx, fit, aliased)
}

// riskSums is a risk set with the sum of risk times columns, over all its rows and over its events.
type riskSums struct {
	model.RiskSet
	all, events []float64
}

// riskSets sums each risk set at the given parameters, and returns each row's risk too.
func (d *design) riskSets(beta []float64) (sets []riskSums, risks []float64) {
	newSums := func() riskSums { return riskSums{all: make([]float64, d.size()), events: make([]float64, d.size())} }
	parts := make([]riskSums, len(d.blocks))
	risks = make([]float64, len(d.data.Rows))
	_ = parallel.Try(len(parts), func() func(int) error {
		buffers := &scratch{}
		return func(at int) error {
			b := d.blocks[at]
			part := newSums()
			n := len(b.rows)
			for k, score := range d.scores(buffers.scores[:n], b, beta) {
				risk := math.Exp(score)
				event := d.data.Events[b.rows[k]]
				part.Add(score, risk, event)
				risks[b.rows[k]] = risk
				buffers.weights[k] = risk
				buffers.weighted[k] = risk * event
			}
			d.addGradient(part.all, b, buffers.weights[:n])
			d.addGradient(part.events, b, buffers.weighted[:n])
			parts[at] = part
			return nil
		}
	})
	for range d.count {
		sets = append(sets, newSums())
	}
	for at, part := range parts {
		set := &sets[d.blocks[at].baseline]
		set.Merge(part.RiskSet)
		floats.Add(set.all, part.all)
		floats.Add(set.events, part.events)
	}
	return sets, risks
}

// partialLikelihood is an objective of the slopes alone: the baselines cancel.
func (d *design) partialLikelihood(slopes []float64) expansion {
	beta := append(make([]float64, d.count), slopes...)
	sets, risks := d.riskSets(beta)
	ties := make([]model.Efron, len(sets))
	parallel.Each(len(sets), func(k int) { ties[k] = sets[k].Efron() })
	residuals := d.rowwise(func(i int, _ float64) (_, slope, weight float64) {
		tie := &ties[d.baselines.Of(d.data.Indexes[i])]
		expected := tie.Expected(risks[i], d.data.Events[i])
		return 0, d.data.Events[i] - expected, expected
	})
	s := residuals(beta)

	s.gradient = s.gradient[d.count:]
	s.information = s.information.SliceSym(d.count, d.size()).(*mat.SymDense)
	for k, tie := range ties {
		all := mat.NewVecDense(len(slopes), sets[k].all[d.count:])
		events := mat.NewVecDense(len(slopes), sets[k].events[d.count:])
		s.value += tie.Value
		s.information.SymRankOne(s.information, -tie.Squares[0], all)
		s.information.RankTwo(s.information, tie.Squares[1], all, events)
		s.information.SymRankOne(s.information, -tie.Squares[2], events)
	}
	return s
}
