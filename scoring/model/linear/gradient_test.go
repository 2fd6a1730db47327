package linear

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"termrisk/scoring/model"
	"termrisk/student"
)

func TestObjectivesPassFiniteDifferences(t *testing.T) {
	data := peerData()
	data.Indexes[7], data.Indexes[8] = 0, 0
	baselines, indexes := model.EveryIndex(data)
	d := newDesign(data, baselines, nil)
	var outcomes []student.Outcome
	for _, row := range data.Rows {
		outcomes = append(outcomes, row.Outcome)
	}
	for name, test := range map[string]struct {
		f    objective
		size int
		// Weibull's information leaves out the bend of its curve, which averages to nothing at the maximum.
		roughCurvature bool
	}{
		"logistic":    {f: d.logistic(), size: d.size()},
		"penalised":   {f: d.logistic().ridge(d.weakPenalty(d.count), d.interceptsOnly(1)), size: d.size()},
		"poisson":     {f: d.rowwise(d.ofEvents(model.Poisson)), size: d.size()},
		"cox":         {f: d.partialLikelihood, size: len(d.kept)},
		"multinomial": {f: d.multinomial(exits[:], outcomes), size: len(exits) * d.size()},
		"gompertz":    {f: (&Parametric{Gompertz: true}).likelihood(d, indexes), size: curveSize + len(d.kept)},
		"weibull":     {f: (&Parametric{}).likelihood(d, indexes), size: curveSize + len(d.kept), roughCurvature: true},
	} {
		beta := make([]float64, test.size)
		for p := range beta {
			beta[p] = 0.4 * math.Sin(float64(p+1))
		}
		current := test.f(beta)
		gradient := fd.Gradient(nil, func(beta []float64) float64 { return test.f(beta).value }, beta, &fd.Settings{Formula: fd.Central})
		assert.InDeltaSlice(t, gradient, current.gradient, 1e-4, name)

		curvature := mat.NewDense(test.size, test.size, nil)
		fd.Jacobian(curvature, func(into, beta []float64) { copy(into, test.f(beta).gradient) }, beta, &fd.JacobianSettings{Formula: fd.Central})
		curvature.Add(curvature, current.information)
		if !test.roughCurvature {
			assert.InDelta(t, 0, mat.Norm(curvature, math.Inf(1)), 1e-4, name)
		}
	}
}
