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
	const folds, steps, rough = 5, 16, 0.02
	d := newDesign(data, model.NewBaselines(data), data.Folds(folds, options.Random(0)))
	aliased := d.dropAliased()
	lambdas := floats.LogSpan(make([]float64, steps), 1, 1e-5)
	if lasso {
		lambdas = floats.LogSpan(lambdas, 0.05, 1e-5)
	}
	paths := slices.Repeat([][]float64{d.level(model.Logit(d.data.Rate()))}, folds)
	best, bestValue, start := lambdas[0], math.Inf(-1), paths[0]
	for _, lambda := range lambdas {
		values := make([]float64, folds)
		err := parallel.Try(folds, func() func(int) error {
			return func(fold int) (err error) {
				paths[fold], err = d.only(func(f int) bool { return f != fold }).shrink(ctx, paths[fold], lambda, lasso, rough)
				if err == nil {
					values[fold] = d.only(func(f int) bool { return f == fold }).logLikelihood(paths[fold])
				}
				return err
			}
		})
		if errors.Is(err, errNoMaximum) {
			break // separation: lighter penalties would fare no better
		} else if err != nil {
			return nil, err
		}
		if value := floats.Sum(values); value > bestValue {
			best, bestValue, start = lambda, value, paths[0]
		}
	}
	beta, err := d.shrink(ctx, start, best, lasso, exact)
	if err != nil {
		return nil, err
	}
	m := d.model(maximum{beta: beta}, aliased)
	m.Lambda = best
	return m, nil
}

func (d *design) logLikelihood(beta []float64) (sum float64) {
	room := &scratch{}
	for _, b := range d.blocks {
		sum += bernoulli(b, d.scores(room.scores[:len(b.rows)], b, beta), room)
	}
	return sum
}

// shrink fits under a penalty of lambda per row, which is how glmnet counts it.
func (d *design) shrink(ctx context.Context, start []float64, lambda float64, lasso bool, tolerance float64) ([]float64, error) {
	const faint = 1e-4 // keeps a baseline finite if its rows all stay, or all leave
	strength := 0.0
	for _, b := range d.blocks {
		strength += lambda * float64(len(b.rows))
	}
	precisions := d.level(faint)
	for p := d.count; p < d.size() && !lasso; p++ {
		precisions[p] = strength
	}
	smooth := d.logistic().ridge(precisions, d.level(model.Logit(d.data.Rate())))
	if !lasso {
		return smooth.climb(ctx, start, new(newtonStep).next, tolerance)
	}
	return objective(func(beta []float64) surface {
		s := smooth(beta)
		s.value -= strength * floats.Norm(beta[d.count:], 1)
		return s
	}).climb(ctx, start, coordinateDescent(d.count, strength, tolerance/1000), tolerance)
}

// coordinateDescent steps to the top of a quadratic less strength times the size of each parameter
// after the free ones.
func coordinateDescent(free int, strength, tolerance float64) stepper {
	const maxSweeps = 10_000
	return func(beta []float64, here surface) ([]float64, bool) {
		next, gradient := slices.Clone(beta), slices.Clone(here.gradient)
		for sweep, moved := 0, math.Inf(1); moved > tolerance && sweep < maxSweeps; sweep++ {
			moved = 0
			for p := range next {
				curvature := here.information.At(p, p)
				pull := gradient[p] + curvature*next[p]
				if p >= free {
					pull = math.Copysign(max(math.Abs(pull)-strength, 0), pull) + 0
				}
				if pull != 0 {
					pull /= curvature
				}
				change := pull - next[p]
				for q := 0; change != 0 && q < len(next); q++ {
					gradient[q] -= change * here.information.At(p, q)
				}
				next[p], moved = pull, max(moved, math.Abs(change))
			}
		}
		return next, true
	}
}
