package bayes

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring/model"
	"termrisk/scoring/model/internal/modeltest"
)

func TestTheScoreIsTheLogRatioOfNormalDensities(t *testing.T) {
	c := Classes{
		Stayers: model.Scale{Means: []float64{0, 3}, Spreads: []float64{1, 2}},
		Leavers: model.Scale{Means: []float64{2, 3}, Spreads: []float64{1, 1}},
	}
	// By hand: the column adds 2x - 2, and a term_index of k adds ln 2 - 3(k-3)²/8.
	assert.InDelta(t, math.Ln2, math.Sinh(c.Score(3, []float64{1})), 1e-12)
	assert.InDelta(t, 4+math.Ln2, math.Sinh(c.Score(3, []float64{3})), 1e-12)
	assert.InDelta(t, math.Ln2-1.5, math.Sinh(c.Score(5, []float64{1})), 1e-12)

	assert.NoError(t, c.Check(1))
	assert.Error(t, c.Check(2))
}

func TestEachClassGetsItsMeanAndASmoothedVariance(t *testing.T) {
	m, err := Fit(t.Context(), modeltest.TwoByTwo(0, 50), model.Options{})
	require.NoError(t, err)
	c := m.Scorer.(*Classes)
	// By hand: the column is 1 for 50 of 150 stayers and for every leaver. Its whole variance is a quarter.
	const smoothing = 0.001 * 0.25
	assert.InDelta(t, 1.0/3, c.Stayers.Means[0], 1e-12)
	assert.InDelta(t, math.Sqrt(2.0/9+smoothing), c.Stayers.Spreads[0], 1e-12)
	assert.InDelta(t, 1, c.Leavers.Means[0], 1e-12)
	assert.InDelta(t, math.Sqrt(smoothing), c.Leavers.Spreads[0], 1e-12)
}
