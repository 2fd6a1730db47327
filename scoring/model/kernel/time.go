package kernel

import (
	"context"
	"math"

	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
	"termrisk/scoring/model/linear"
	"termrisk/student"
)

// TimeRegression predicts the terms that a leaver has left. Its score is their negative, and its
// hazard only lets it be ranked beside the other kinds.
type TimeRegression struct{ calibrated.Model }

// BlankTimeRegression returns a model that a file's parameters can be read into.
func BlankTimeRegression() model.Model { return &TimeRegression{calibrated.Model{Scorer: &Machine{}}} }

// TermsLeft implements model.TimePredictor.
func (t *TimeRegression) TermsLeft(index int, x []float64) float64 {
	return max(-t.Scorer.Score(index, x), 1)
}

// LinearTime is least squares for the term of leaving.
func LinearTime(ctx context.Context, data *model.Data, options model.Options) (*TimeRegression, error) {
	return fitTimeRegression(ctx, data, options, false, model.Squared(0), 1e-3)
}

// SVRTime is support vector regression for the term of leaving, with the radial kernel. It forgives
// half a term, as that rounds to the right one.
func SVRTime(ctx context.Context, data *model.Data, options model.Options) (*TimeRegression, error) {
	return fitTimeRegression(ctx, data, options, true, model.Squared(0.5), 5)
}

func fitTimeRegression(ctx context.Context, data *model.Data, options model.Options, radial bool, loss model.Likelihood, ridge float64) (*TimeRegression, error) {
	m, err := calibrated.CrossFit(ctx, data, options, func(data *model.Data) (*Machine, error) {
		futures := data.Futures(math.MaxInt)
		random := options.Random(1)
		rows := data.Where(func(i int) bool { return futures[i].Departs })
		weights := censoringWeights(data, futures)
		if radial {
			rows = model.Sample(rows, 2*maxClassRows, random)
		}
		r := linear.Regression{Likelihood: loss}
		for _, i := range rows {
			r.Targets = append(r.Targets, -float64(futures[i].Terms))
			r.Weights = append(r.Weights, weights[futures[i].Terms])
		}
		return fitMachine(ctx, data.Subset(rows), radial, r, ridge, random)
	})
	if err != nil {
		return nil, err
	}
	return &TimeRegression{*m}, nil
}

// censoringWeights gives, for a departure seen after each number of terms, one over the Kaplan-Meier
// chance that the records would last that long. Late leavers stand in for those who were cut off.
func censoringWeights(data *model.Data, futures []model.Future) []float64 {
	const maxWeight = 20
	var ended, censored []float64 // by terms
	for i, future := range futures {
		for future.Terms >= len(ended) {
			ended = append(ended, 0)
			censored = append(censored, 0)
		}
		if data.Rows[i+future.Terms-1].Outcome == student.Stayed {
			censored[future.Terms]++
		} else {
			ended[future.Terms]++
		}
	}
	weights := make([]float64, len(ended))
	followed := float64(len(futures))
	uncensored := 1.0
	for terms := range weights {
		weights[terms] = min(1/uncensored, maxWeight)
		followed -= ended[terms]
		uncensored *= 1 - censored[terms]/max(followed, 1)
		followed -= censored[terms]
	}
	return weights
}
