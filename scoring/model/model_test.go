package model

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/diff/fd"

	"termrisk/student"
)

func TestLikelihoodsPassFiniteDifferences(t *testing.T) {
	central := &fd.Settings{Formula: fd.Central}
	for name, likelihood := range map[string]Likelihood{
		"bernoulli": Bernoulli, "grouped": Grouped, "poisson": Poisson, "hinge": SquaredHinge, "squares": Squared(0), "tolerant": Squared(0.5),
	} {
		for _, target := range []float64{0, 1} {
			for _, score := range []float64{-6, -1.2, 0.1, 0.8, 2.5} {
				_, slope, weight := likelihood(score, target)
				assert.InDelta(t, fd.Derivative(func(x float64) float64 {
					v, _, _ := likelihood(x, target)
					return v
				}, score, central), slope, 1e-6, name)
				assert.InDelta(t, fd.Derivative(func(x float64) float64 {
					_, s, _ := likelihood(x, target)
					return -s
				}, score, central), weight, 1e-6, name)
			}
		}
	}
	scores := []float64{0.3, -1, 2}
	for _, future := range []Future{{1, true}, {3, true}, {1, false}, {3, false}} {
		slopes := slices.Clone(scores)
		MultiTask(slopes, future)
		assert.InDeltaSlice(t, fd.Gradient(nil, func(x []float64) float64 { return MultiTask(slices.Clone(x), future) }, scores, central), slopes, 1e-6)
	}
}

// careers gives each student's outcomes: s stayed, l left, g graduated.
func careers(students ...string) *Data {
	var rows []*student.Row
	for s, outcomes := range students {
		for _, letter := range outcomes {
			outcome := map[rune]student.Outcome{'s': student.Stayed, 'l': student.Left, 'g': student.Graduated}[letter]
			rows = append(rows, &student.Row{Student: string(rune('a' + s)), Outcome: outcome})
		}
	}
	return NewData(nil, rows, func([]float64, int) {})
}

func TestFuturesEndAtTheHorizonAnExitOrTheLastRow(t *testing.T) {
	assert.Equal(t, []Future{
		{2, false}, {2, true}, {1, true}, // left beyond the first row's horizon
		{2, false}, {1, false}, // still there
		{1, true}, {2, false}, {1, false}, // came back, and graduated
	}, careers("ssl", "ss", "lsg").Futures(2))
}

func TestFoldsKeepStudentsWholeAndShareLeavers(t *testing.T) {
	data := careers("ssl", "sg", "l", "sss", "sl", "g", "s")
	folds := data.Folds(3, Options{}.Random(0))
	students := data.Students()
	leavers := [3]float64{}
	for i, fold := range folds {
		assert.Equal(t, folds[slices.Index(students, students[i])], fold)
		leavers[fold] += data.Events[i]
	}
	assert.Equal(t, [3]float64{1, 1, 1}, leavers)
}
