// Package bayes is Gaussian naive Bayes. Its features are the columns and then term_index, and
// [Classes] holds their distributions among stayers and among leavers.
package bayes

import (
	"cmp"
	"context"
	"math"

	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
)

// Classes is a normal distribution for each feature, among stayers and among leavers.
type Classes struct {
	Stayers model.Scale `json:"stayers"`
	Leavers model.Scale `json:"leavers"`
}

// Score implements model.Scorer. It is the log likelihood ratio, drawn in: features that say the
// same are counted twice, which gives the ratio tails that no slope could calibrate.
func (c *Classes) Score(index int, x []float64) float64 {
	ratio := 0.0
	for j, value := range model.AppendWithIndex(make([]float64, 0, model.UsualColumns), index, x) {
		stayer := (value - c.Stayers.Means[j]) / c.Stayers.Spreads[j]
		leaver := (value - c.Leavers.Means[j]) / c.Leavers.Spreads[j]
		ratio += (stayer*stayer-leaver*leaver)/2 + math.Log(c.Stayers.Spreads[j]/c.Leavers.Spreads[j])
	}
	return math.Asinh(ratio)
}

// Check implements model.Scorer.
func (c *Classes) Check(columns int) error {
	return cmp.Or(c.Stayers.Check(columns+1), c.Leavers.Check(columns+1))
}

// Fit measures each class. A share of a feature's whole variance joins each class's, so that a value
// which one class never had is not taken as proof.
func Fit(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	const smoothing = 0.001
	return calibrated.CrossFit(ctx, data, options, func(data *model.Data) (*Classes, error) {
		data = data.WithIndex()
		whole := model.NewScale(data)
		class := func(event float64) model.Scale {
			rows := data.Where(func(i int) bool { return data.Events[i] == event })
			if len(rows) == 0 {
				return whole
			}
			s := model.Moments(data, rows)
			for j, spread := range whole.Spreads {
				s.Spreads[j] = math.Sqrt(s.Spreads[j]*s.Spreads[j] + smoothing*spread*spread)
			}
			return s
		}
		return &Classes{Stayers: class(0), Leavers: class(1)}, ctx.Err()
	})
}
