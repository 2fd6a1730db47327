package linear

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var errNoMaximum = errors.New("the fit does not converge: its coefficients are still moving after the last step, even under a penalty")

// fineTolerance is a step so small that the next would be lost in rounding.
const fineTolerance = 1e-8

type maximum struct {
	beta       []float64
	covariance *mat.SymDense // nil if standard errors have no meaning
	penalised  bool          // by the weak penalty
	separated  []int         // the parameters that needed it, beyond what chance explains
}

// estimate is a linear combination of the parameters, with its standard error.
func (m maximum) estimate(contrast []float64) Estimate {
	e := Estimate{Value: floats.Dot(contrast, m.beta)}
	if m.covariance != nil {
		variance := 0.0
		for p, weight := range contrast {
			for q := 0; weight != 0 && q < len(contrast); q++ {
				variance += weight * m.covariance.At(p, q) * contrast[q]
			}
		}
		e.StdError = math.Sqrt(max(variance, 0))
	}
	return e
}

// part is the fit of a run of the parameters.
func (m maximum) part(from, to int) maximum {
	return maximum{beta: m.beta[from:to], covariance: m.covariance.SliceSym(from, to).(*mat.SymDense)}
}

// ridge adds normal priors of the given precisions around a centre.
func (f objective) ridge(precisions, centre []float64) objective {
	return func(beta []float64) expansion {
		s := f(beta)
		for p, precision := range precisions {
			offset := beta[p] - centre[p]
			s.value -= precision * offset * offset / 2
			s.gradient[p] -= precision * offset
			s.information.SetSym(p, p, s.information.At(p, p)+precision)
		}
		return s
	}
}

// estimate finds the maximum likelihood or, if there is none, the maximum under a weak penalty.
func (f objective) estimate(ctx context.Context, start, weakPenalty []float64) (maximum, error) {
	fit, err := f.maximise(ctx, start)
	if !errors.Is(err, errNoMaximum) {
		return fit, err
	}
	unbounded := fit.beta
	if fit, err = f.ridge(weakPenalty, start).maximise(ctx, start); err != nil {
		return fit, err
	}
	fit.penalised = true
	// A handful of rows often all stay by chance. Their parameter runs away too, but the penalty leaves it within its error.
	const priorDeviations, standardErrors = 2, 2.5
	for p, beta := range fit.beta {
		ranAway := math.Abs(unbounded[p]-beta)*math.Sqrt(weakPenalty[p]) > priorDeviations
		if ranAway && math.Abs(beta-start[p]) > standardErrors*math.Sqrt(fit.covariance.At(p, p)) {
			fit.separated = append(fit.separated, p)
		}
	}
	return fit, nil
}

// maximise finds the maximum, and the covariance there. With errNoMaximum it returns how far it got.
func (f objective) maximise(ctx context.Context, start []float64) (maximum, error) {
	var newton newtonStep
	beta, err := f.ascend(ctx, start, newton.next, fineTolerance)
	if err != nil {
		return maximum{beta: beta}, err
	}
	fit := maximum{beta: beta, covariance: &mat.SymDense{}}
	return fit, newton.cholesky.InverseTo(fit.covariance)
}

// stepper finds the top of the quadratic that an expansion describes.
type stepper func(beta []float64, current expansion) (next []float64, ok bool)

type newtonStep struct{ cholesky mat.Cholesky }

func (n *newtonStep) next(beta []float64, current expansion) ([]float64, bool) {
	var step mat.VecDense
	if !n.cholesky.Factorize(current.information) {
		return nil, false
	}
	if err := n.cholesky.SolveVecTo(&step, mat.NewVecDense(len(beta), current.gradient)); err != nil {
		return nil, false
	}
	return floats.AddTo(make([]float64, len(beta)), beta, step.RawVector().Data), true
}

// ascend runs Newton's method with step halving. Near a maximum the steps shrink quadratically;
// under separation they keep their size for ever, which is how that shows.
func (f objective) ascend(ctx context.Context, start []float64, step stepper, tolerance float64) ([]float64, error) {
	const maxSteps, maxHalvings = 30, 30
	beta := start
	current := f(start)
	for range maxSteps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		next, ok := step(beta, current)
		if !ok || slices.ContainsFunc(next, math.IsNaN) {
			break
		}
		if floats.Distance(next, beta, math.Inf(1)) < tolerance {
			return next, nil
		}
		proposed := f(next)
		for range maxHalvings {
			if proposed.value >= current.value-1e-10*math.Abs(current.value) { // false for NaN, too
				break
			}
			floats.Add(next, beta)
			floats.Scale(0.5, next)
			proposed = f(next)
		}
		beta, current = next, proposed
	}
	return beta, errNoMaximum
}
