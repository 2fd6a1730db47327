package linear

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"termrisk/scoring/model"
)

// Regression is a weighted, penalised linear fit with one intercept, for any likelihood of a row.
type Regression struct {
	Likelihood       model.Likelihood
	Targets, Weights []float64
	// Penalty is the matrix P of the penalty b'Pb/2 on the slopes b, in the columns' own units.
	Penalty mat.Symmetric
}

// Fit returns a model whose Score is the regression's. Its Hazard has no meaning.
func (r Regression) Fit(ctx context.Context, data *model.Data) (*Model, error) {
	// A hinge has corners, which Newton's method can hop across for long after the scores have settled.
	const tolerance, tinyRidge = 1e-3, 1e-6
	d := newDesign(data, model.Baselines{0, 0}, nil)
	penalty := mat.NewSymDense(d.size(), nil)
	penalty.SetSym(0, 0, tinyRidge)
	for k, j := range d.kept {
		for l, other := range d.kept[k:] {
			penalty.SetSym(1+k, 1+k+l, r.Penalty.At(j, other)/(d.Spreads[j]*d.Spreads[other]))
		}
	}
	loss := d.rowwise(func(i int, score float64) (_, _, _ float64) {
		value, slope, weight := r.Likelihood(score, r.Targets[i])
		return r.Weights[i] * value, r.Weights[i] * slope, r.Weights[i] * weight
	})
	penalised := objective(func(beta []float64) expansion {
		s := loss(beta)
		var penaltyGradient mat.VecDense
		penaltyGradient.MulVec(penalty, mat.NewVecDense(len(beta), beta))
		s.value -= floats.Dot(beta, penaltyGradient.RawVector().Data) / 2
		floats.Sub(s.gradient, penaltyGradient.RawVector().Data)
		s.information.AddSym(s.information, penalty)
		return s
	})
	beta, err := penalised.ascend(ctx, d.interceptsOnly(0), new(newtonStep).next, tolerance)
	if err != nil {
		return nil, err
	}
	return d.model(maximum{beta: beta}, nil), nil
}
