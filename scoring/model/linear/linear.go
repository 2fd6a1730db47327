// Package linear fits the models whose score is a baseline plus a slope for each column, all by
// Newton's method on one design: the default logistic hazard, its penalised forms, competing risks
// and proportional hazards.
//
// A design is the standardised data, laid out in blocks. An objective is a log likelihood of the
// design's parameters, and gives its expansion at any of them: the value, gradient and information.
// The maximum that Newton's method finds becomes a [Model], in the columns' own units.
package linear

import (
	"context"
	"fmt"
	"math"
	"strings"

	"termrisk/scoring/model"
)

// Estimate is a coefficient. Its standard error is 0 where it has none.
type Estimate struct {
	Value    float64 `json:"estimate"`
	StdError float64 `json:"std_error,omitempty"`
}

func (e Estimate) coefficient(name string, column int, proportional bool) model.Coefficient {
	if e.StdError == 0 {
		e.StdError = math.NaN()
	}
	return model.Coefficient{Name: name, Column: column, Estimate: e.Value, StdError: e.StdError, Proportional: proportional}
}

// Effects is the part of a linear model that the columns make.
type Effects struct {
	Slopes    []Estimate `json:"slopes"` // by column; zero for one that was dropped
	Aliased   []string   `json:"aliased,omitempty"`
	Penalised bool       `json:"penalised,omitempty"`
	// Separated names the columns that tell leavers from stayers perfectly, in more rows than chance explains.
	Separated []string `json:"separated,omitempty"`
}

func (e *Effects) add(score float64, x []float64) float64 {
	for j, slope := range e.Slopes {
		score += float64(slope.Value * x[j]) // unfused, so that every processor gives the same bits
	}
	return score
}

// Check implements model.Model.
func (e *Effects) Check(columns int) error {
	if len(e.Slopes) != columns {
		return fmt.Errorf("it has %d slopes for %d columns", len(e.Slopes), columns)
	}
	return nil
}

func (e *Effects) coefficients(columns []model.Column, proportional bool) (all []model.Coefficient) {
	for j, slope := range e.Slopes {
		if slope != (Estimate{}) {
			all = append(all, slope.coefficient(columns[j].Name, j, proportional))
		}
	}
	return all
}

// Notes implements model.Noted.
func (e *Effects) Notes() (notes []string) {
	if len(e.Aliased) > 0 {
		notes = append(notes, "Dropped as aliased (the other columns already say the same): "+strings.Join(e.Aliased, ", ")+".")
	}
	if len(e.Separated) > 0 {
		notes = append(notes, "Separation: some values of "+strings.Join(e.Separated, ", ")+" tell leavers from stayers perfectly, so maximum likelihood "+
			"has no answer, and this fit has a weak penalty. Check that they were not recorded after the student left.")
	}
	return notes
}

// Model is a linear hazard with one baseline per term_index.
type Model struct {
	Baselines  model.Baselines `json:"baseline_of_index"`
	Intercepts []Estimate      `json:"baselines"`
	Effects
	// Proportional is true if the score is a log rate. Otherwise it is log odds.
	Proportional bool `json:"proportional,omitempty"`
	// Lambda is the penalty per row that cross-validation chose, if it chose one.
	Lambda float64 `json:"lambda,omitempty"`
}

// Score implements model.Scorer.
func (m *Model) Score(index int, x []float64) float64 {
	return m.add(m.Intercepts[m.Baselines.Of(index)].Value, x)
}

// Hazard implements model.Model.
func (m *Model) Hazard(index int, x []float64) float64 {
	if m.Proportional {
		return model.WithinTerm(m.Score(index, x))
	}
	return model.Sigmoid(m.Score(index, x))
}

// Check implements model.Model.
func (m *Model) Check(columns int) error {
	if err := m.Effects.Check(columns); err != nil {
		return err
	}
	return m.Baselines.Check(len(m.Intercepts))
}

// Coefficients implements model.Readable.
func (m *Model) Coefficients(columns []model.Column) (all []model.Coefficient) {
	for b, e := range m.Intercepts {
		all = append(all, e.coefficient(m.Baselines.Name(b), -1, m.Proportional))
	}
	return append(all, m.coefficients(columns, m.Proportional)...)
}

// Notes implements model.Noted.
func (m *Model) Notes() []string {
	if m.Lambda == 0 {
		return m.Effects.Notes()
	}
	return append(m.Effects.Notes(), fmt.Sprintf("Cross-validation by student chose the penalty %.3g. "+
		"It shrinks the coefficients, so they have no standard errors.", m.Lambda))
}

// Logistic is the default model (Singer and Willett, 1993). It finds the maximum likelihood or, on
// separation, the maximum under a weak ridge penalty.
func Logistic(ctx context.Context, data *model.Data, _ model.Options) (*Model, error) {
	d := newDesign(data, model.NewBaselines(data), nil)
	aliased := d.dropAliased()
	start := d.interceptsOnly(model.Logit(d.data.Rate()))
	fit, err := d.logistic().estimate(ctx, start, d.weakPenalty(d.count))
	if err != nil {
		return nil, err
	}
	return d.model(fit, aliased), nil
}
