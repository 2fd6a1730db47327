package linear

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"termrisk/scoring/model"
)

// departuresForASlope is how many a term needs, for each column, to have slopes of its own.
const departuresForASlope = 10

// Piecewise is the linear piecewise exponential model, whose slopes differ from term to term.
type Piecewise struct {
	// Model has the baselines, and the slopes that are fitted on all terms together.
	Model
	// Own has, for each baseline, its own slopes. They are nil where it has too few departures, and takes the Model's.
	Own []*Effects `json:"slopes_of_baseline,omitempty"`
}

func (p *Piecewise) effectsOf(baseline int) *Effects {
	if baseline < len(p.Own) && p.Own[baseline] != nil {
		return p.Own[baseline]
	}
	return &p.Effects
}

// Score implements model.Scorer.
func (p *Piecewise) Score(index int, x []float64) float64 {
	baseline := p.Baselines.Of(index)
	return p.effectsOf(baseline).add(p.Intercepts[baseline].Value, x)
}

// Hazard implements model.Model.
func (p *Piecewise) Hazard(index int, x []float64) float64 {
	return model.WithinTerm(p.Score(index, x))
}

// Check implements model.Model.
func (p *Piecewise) Check(columns int) error {
	if len(p.Own) > len(p.Intercepts) {
		return fmt.Errorf("it has slopes for %d terms, and %d baselines", len(p.Own), len(p.Intercepts))
	}
	for baseline := range p.Own {
		if err := p.effectsOf(baseline).Check(columns); err != nil {
			return err
		}
	}
	return p.Model.Check(columns)
}

// Coefficients implements model.Readable. Those of all terms together come first.
func (p *Piecewise) Coefficients(columns []model.Column) []model.Coefficient {
	all := p.Model.Coefficients(columns)
	for baseline, own := range p.Own {
		if own == nil {
			continue
		}
		for _, c := range own.coefficients(columns, true) {
			c.OnlyAt = p.Baselines.Name(baseline)
			c.Name += " at " + c.OnlyAt
			all = append(all, c)
		}
	}
	return all
}

// PiecewiseExponential fits each term_index by itself. Its likelihood counts a leaver's whole term as exposure,
// which makes hazards low, so the baselines are fitted again.
func PiecewiseExponential(ctx context.Context, data *model.Data, _ model.Options) (*Piecewise, error) {
	shared, err := poissonEffects(ctx, data)
	if err != nil {
		return nil, err
	}
	p := &Piecewise{Model: Model{Baselines: model.NewBaselines(data), Effects: *shared}}
	if p.Own, err = ownEffects(ctx, data, p.Baselines); err != nil {
		return nil, err
	}
	scores := data.Scores(func(index int, x []float64) float64 { return p.effectsOf(p.Baselines.Of(index)).add(0, x) })
	levels, err := Offset(ctx, data, scores, true)
	if err != nil {
		return nil, err
	}
	p.Intercepts, p.Proportional = levels.Intercepts, true
	return p, nil
}

func ownEffects(ctx context.Context, data *model.Data, baselines model.Baselines) (own []*Effects, err error) {
	if baselines.Count() == 1 || len(data.Columns) == 0 {
		return nil, nil
	}
	for baseline := range baselines.Count() {
		term := data.Subset(data.Where(func(i int) bool { return baselines.Of(data.Indexes[i]) == baseline }))
		if floats.Sum(term.Events) < float64(departuresForASlope*len(data.Columns)) {
			continue
		}
		own = append(own, make([]*Effects, baseline+1-len(own))...)
		if own[baseline], err = poissonEffects(ctx, term); err != nil {
			return nil, err
		}
	}
	return own, nil
}

func poissonEffects(ctx context.Context, data *model.Data) (*Effects, error) {
	d := newDesign(data, model.NewBaselines(data), nil)
	aliased := d.dropAliased()
	poisson := d.rowwise(d.ofEvents(model.Poisson))
	fit, err := poisson.estimate(ctx, d.interceptsOnly(math.Log(d.data.Rate())), d.weakPenalty(d.count))
	if err != nil {
		return nil, err
	}
	return new(d.effects(fit, aliased)), nil
}
