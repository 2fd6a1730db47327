package linear

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
)

// Ridge is the logistic hazard with a penalty on the squares of the standardised slopes.
func Ridge(ctx context.Context, data *model.Data, options model.Options) (*Model, error) {
	return crossValidate(ctx, data, options, false)
}

// Lasso is the logistic hazard with a penalty on the sizes of the standardised slopes, which sets some to zero.
func Lasso(ctx context.Context, data *model.Data, options model.Options) (*Model, error) {
	return crossValidate(ctx, data, options, true)
}

// crossValidate walks from a heavy penalty to a light one, each fit starting from the last, and
// keeps the penalty with the best likelihood on held-out students.
func crossValidate(ctx context.Context, data *model.Data, options model.Options, lasso bool) (*Model, error) {
	const folds, steps, coarseTolerance = 5, 16, 0.02
	d := newDesign(data, model.NewBaselines(data), data.Folds(folds, options.Random(0)))
	aliased := d.dropAliased()
	lambdas := floats.LogSpan(make([]float64, steps), 1, 1e-5)
	if lasso {
		lambdas = floats.LogSpan(lambdas, 0.05, 1e-5)
	}
	paths := slices.Repeat([][]float64{d.interceptsOnly(model.Logit(d.data.Rate()))}, folds)
	improvements := []pathPoint{{lambdas[0], paths[0]}}
	bestValue := math.Inf(-1)
	for _, lambda := range lambdas {
		values := make([]float64, folds)
		err := parallel.Try(folds, func() func(int) error {
			return func(fold int) (err error) {
				training := d.only(func(f int) bool { return f != fold })
				heldOut := d.only(func(f int) bool { return f == fold })
				paths[fold], err = training.shrink(ctx, paths[fold], lambda, lasso, coarseTolerance)
				if err != nil {
					return err
				}
				values[fold] = heldOut.logLikelihood(paths[fold])
				return nil
			}
		})
		if errors.Is(err, errNoMaximum) {
			break // separation: lighter penalties would fare no better
		} else if err != nil {
			return nil, err
		}
		if value := floats.Sum(values); value > bestValue {
			bestValue = value
			improvements = append(improvements, pathPoint{lambda, paths[0]})
		}
	}
	// Columns that nearly repeat each other can keep a light penalty from settling. The next best is heavier.
	var err error
	for _, point := range slices.Backward(improvements) {
		var beta []float64
		if beta, err = d.shrink(ctx, point.start, point.lambda, lasso, fineTolerance); err == nil {
			m := d.model(maximum{beta: beta}, aliased)
			m.Lambda = point.lambda
			return m, nil
		}
	}
	return nil, err
}

// pathPoint is a penalty, and parameters that are near its fit.
type pathPoint struct {
	lambda float64
	start  []float64
}

func (d *design) logLikelihood(beta []float64) (sum float64) {
	buffers := &scratch{}
	for _, b := range d.blocks {
		sum += bernoulli(b, d.scores(buffers.scores[:len(b.rows)], b, beta), buffers)
	}
	return sum
}

// shrink fits under a penalty of lambda per row, which is how glmnet counts it.
func (d *design) shrink(ctx context.Context, start []float64, lambda float64, lasso bool, tolerance float64) ([]float64, error) {
	const tinyRidge = 1e-4 // keeps a baseline finite if its rows all stay, or all leave
	strength := 0.0
	for _, b := range d.blocks {
		strength += lambda * float64(len(b.rows))
	}
	precisions := d.interceptsOnly(tinyRidge)
	if !lasso {
		for p := d.count; p < d.size(); p++ {
			precisions[p] = strength
		}
	}
	smooth := d.logistic().ridge(precisions, d.interceptsOnly(model.Logit(d.data.Rate())))
	if !lasso {
		return smooth.ascend(ctx, start, new(newtonStep).next, tolerance)
	}
	penalised := objective(func(beta []float64) expansion {
		s := smooth(beta)
		s.value -= strength * floats.Norm(beta[d.count:], 1)
		return s
	})
	return penalised.ascend(ctx, start, coordinateDescent(d.count, strength, tolerance/1000), tolerance)
}

// coordinateDescent steps to the top of a quadratic less strength times the size of each parameter
// after the free ones.
func coordinateDescent(free int, strength, tolerance float64) stepper {
	const maxSweeps = 10_000
	return func(beta []float64, current expansion) ([]float64, bool) {
		next, gradient := slices.Clone(beta), slices.Clone(current.gradient)
		for sweep, moved := 0, math.Inf(1); moved > tolerance && sweep < maxSweeps; sweep++ {
			moved = 0
			for p := range next {
				curvature := current.information.At(p, p)
				updated := gradient[p] + curvature*next[p]
				if p >= free {
					updated = math.Copysign(max(math.Abs(updated)-strength, 0), updated) + 0
				}
				if updated != 0 {
					updated /= curvature
				}
				change := updated - next[p]
				for q := 0; change != 0 && q < len(next); q++ {
					gradient[q] -= change * current.information.At(p, q)
				}
				next[p] = updated
				moved = max(moved, math.Abs(change))
			}
		}
		return next, true
	}
}
