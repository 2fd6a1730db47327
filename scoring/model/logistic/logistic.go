// Package logistic is the default model: a logistic hazard with one baseline per term_index, fitted
// by maximum likelihood (Singer and Willett, 1993).
package logistic

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"termrisk/scoring/model"
)

// Model is a fitted logistic hazard.
type Model struct {
	Baselines  model.Baselines `json:"baseline_of_index"`
	Intercepts []Estimate      `json:"baselines"`
	Slopes     []Estimate      `json:"slopes"` // by column; zero for one that was dropped
	Aliased    []string        `json:"aliased,omitempty"`
	Penalised  bool            `json:"penalised,omitempty"`
}

// Estimate is a coefficient on the log-odds scale.
type Estimate struct {
	Value    float64 `json:"estimate"`
	StdError float64 `json:"std_error"`
}

// Hazard implements model.Model.
func (m *Model) Hazard(index int, x []float64) float64 {
	logit := m.Intercepts[m.Baselines.Of(index)].Value
	for j, slope := range m.Slopes {
		logit += float64(slope.Value * x[j]) // unfused, so that every processor gives the same bits
	}
	return model.Sigmoid(logit)
}

// Check implements model.Model.
func (m *Model) Check(columns int) error {
	if len(m.Slopes) != columns {
		return fmt.Errorf("it has %d slopes for %d columns", len(m.Slopes), columns)
	}
	return m.Baselines.Check(len(m.Intercepts))
}

// Coefficients implements model.Readable.
func (m *Model) Coefficients(columns []model.Column) []model.Coefficient {
	var all []model.Coefficient
	for b, e := range m.Intercepts {
		all = append(all, model.Coefficient{Name: m.Baselines.Name(b), Column: -1, Estimate: e.Value, StdError: e.StdError})
	}
	for j, e := range m.Slopes {
		if e != (Estimate{}) {
			all = append(all, model.Coefficient{Name: columns[j].Name, Column: j, Estimate: e.Value, StdError: e.StdError})
		}
	}
	return all
}

// Notes implements model.Noted.
func (m *Model) Notes() (notes []string) {
	if len(m.Aliased) > 0 {
		notes = append(notes, "Dropped as aliased (the other columns already say the same): "+strings.Join(m.Aliased, ", ")+".")
	}
	if m.Penalised {
		notes = append(notes, "Separation: some values tell leavers from stayers perfectly, so maximum likelihood has no answer. "+
			"This fit has a weak penalty; check the largest coefficients for a leak or a tiny category.")
	}
	return notes
}

// Fit finds the maximum likelihood or, on separation, the maximum under a weak ridge penalty.
func Fit(ctx context.Context, data *model.Data, _ model.Options) (model.Model, error) {
	d := newDesign(data)
	m := &Model{Baselines: d.baselines, Aliased: d.dropAliased()}
	fit, err := d.maximise(ctx, make([]float64, d.size()))
	if errors.Is(err, errNoMaximum) {
		m.Penalised = true
		fit, err = d.maximise(ctx, d.weakPenalty())
	}
	if err != nil {
		return nil, err
	}

	// Undo the standardising: a baseline is the log odds where every column is zero.
	count := d.baselines.Count()
	for b := range count {
		contrast := make([]float64, d.size())
		contrast[b] = 1
		for k, j := range d.kept {
			contrast[count+k] = -d.means[j] / d.spreads[j]
		}
		m.Intercepts = append(m.Intercepts, fit.estimate(contrast))
	}
	m.Slopes = make([]Estimate, len(data.Columns))
	for k, j := range d.kept {
		m.Slopes[j] = Estimate{fit.beta[count+k] / d.spreads[j], math.Sqrt(fit.covariance.At(count+k, count+k)) / d.spreads[j]}
	}
	return m, nil
}
