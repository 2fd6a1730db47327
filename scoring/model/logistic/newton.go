package logistic

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var errNoMaximum = errors.New("the fit does not converge; look for an attribute that gives the outcome away or has extreme values")

type maximum struct {
	beta       []float64
	covariance *mat.SymDense
}

// estimate is a linear combination of the parameters, with its standard error.
func (m maximum) estimate(contrast []float64) Estimate {
	c := mat.NewVecDense(len(contrast), contrast)
	return Estimate{floats.Dot(contrast, m.beta), math.Sqrt(mat.Inner(c, m.covariance, c))}
}

// maximise runs Newton's method with step halving. Near a maximum the steps shrink quadratically;
// under separation they keep their size for ever, which is how that shows.
func (d *design) maximise(ctx context.Context, penalty []float64) (maximum, error) {
	const maxSteps, maxHalvings, tolerance = 30, 30, 1e-8
	start := d.start()
	penalised := func(beta []float64) surface {
		s := d.evaluate(beta)
		for p, precision := range penalty {
			offset := beta[p] - start[p]
			s.value -= precision * offset * offset / 2
			s.gradient[p] -= precision * offset
			s.information.SetSym(p, p, s.information.At(p, p)+precision)
		}
		return s
	}

	beta, here := start, penalised(start)
	for range maxSteps {
		var cholesky mat.Cholesky
		var step mat.VecDense
		if !cholesky.Factorize(here.information) || cholesky.SolveVecTo(&step, mat.NewVecDense(len(beta), here.gradient)) != nil {
			return maximum{}, errNoMaximum
		}
		next := floats.AddTo(make([]float64, len(beta)), beta, step.RawVector().Data)
		if mat.Norm(&step, math.Inf(1)) < tolerance {
			fit := maximum{next, &mat.SymDense{}}
			return fit, cholesky.InverseTo(fit.covariance)
		}
		there := penalised(next)
		for halvings := 0; there.value < here.value-1e-10*math.Abs(here.value) && halvings < maxHalvings; halvings++ {
			floats.Add(next, beta)
			floats.Scale(0.5, next)
			there = penalised(next)
		}
		if err := ctx.Err(); err != nil {
			return maximum{}, err
		}
		beta, here = next, there
	}
	return maximum{}, errNoMaximum
}
