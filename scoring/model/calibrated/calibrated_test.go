package calibrated

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring/model"
	"termrisk/scoring/model/internal/modeltest"
)

// byColumn scores a row by a function of its first column.
type byColumn func(x float64) float64

func (f byColumn) Score(_ int, x []float64) float64 { return f(x[0]) }

func (byColumn) Check(int) error { return nil }

func times(slope float64) byColumn { return func(x float64) float64 { return slope * x } }

func hazardsAtZeroAndOne(m *Model) []float64 {
	return []float64{m.Hazard(1, []float64{0}), m.Hazard(1, []float64{1})}
}

// These tests use 10 leavers of 100 against 40 of 100. By hand, the odds ratio is (40/60) / (10/90) = 6.

func TestPlattScalingTurnsAnyScaleIntoTheObservedRates(t *testing.T) {
	data := modeltest.TwoByTwo(10, 40)
	m, err := Platt(t.Context(), data, times(50), data.Scores(times(50).Score))
	require.NoError(t, err)
	assert.InDelta(t, math.Log(6)/50, m.Calibration.Slopes[0].Value, 1e-9)
	assert.InDeltaSlice(t, []float64{0.1, 0.4}, hazardsAtZeroAndOne(m), 1e-9)
	assert.Empty(t, m.Notes())
}

func TestAScoreThatPointsTheWrongWayIsIgnored(t *testing.T) {
	data := modeltest.TwoByTwo(10, 40)
	m, err := Platt(t.Context(), data, times(-1), data.Scores(times(-1).Score))
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0.25, 0.25}, hazardsAtZeroAndOne(m), 1e-9)
	require.Len(t, m.Notes(), 1)
	assert.Contains(t, m.Notes()[0], "found nothing")
}

func TestAnOffsetKeepsTheScoresRatioAndFitsOnlyTheLevel(t *testing.T) {
	data := modeltest.TwoByTwo(10, 40)
	m, err := Offset(t.Context(), data, times(math.Log(2)), false)
	require.NoError(t, err)
	hazards := hazardsAtZeroAndOne(m)
	assert.InDelta(t, math.Log(2), model.Logit(hazards[1])-model.Logit(hazards[0]), 1e-9)
	assert.InDelta(t, 50, 100*hazards[0]+100*hazards[1], 1e-6, "the expected departures are the observed")

	rateRatio := math.Log(1-0.4) / math.Log(1-0.1)
	m, err = Offset(t.Context(), data, times(math.Log(rateRatio)), true)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0.1, 0.4}, hazardsAtZeroAndOne(m), 1e-6)
}

func TestCrossFittingCalibratesAScoreThatHoldsForNewStudents(t *testing.T) {
	learn := func(*model.Data) (byColumn, error) { return times(3), nil }
	m, err := CrossFit(t.Context(), modeltest.TwoByTwo(10, 40), model.Options{}, learn)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0.1, 0.4}, hazardsAtZeroAndOne(m), 1e-6)
}

func TestCrossFittingGivesNoCreditForMemorisedStudents(t *testing.T) {
	data := modeltest.TwoByTwo(10, 40)
	for i := range data.X {
		data.X[i] = float64(i)
	}
	memorise := func(seen *model.Data) (byColumn, error) {
		events := map[float64]float64{}
		for i, x := range seen.X {
			events[x] = seen.Events[i]
		}
		return func(x float64) float64 { return events[x] }, nil
	}
	m, err := CrossFit(t.Context(), data, model.Options{}, memorise)
	require.NoError(t, err)
	leaver := data.At(0)
	require.Equal(t, 1.0, m.Scorer.Score(1, leaver))
	assert.InDelta(t, 0.25, m.Hazard(1, leaver), 1e-9)
}

func TestAFoldThatCannotBeFittedFailsTheWholeFit(t *testing.T) {
	data := modeltest.TwoByTwo(10, 40)
	tooFew := errors.New("too few rows")
	_, err := CrossFit(t.Context(), data, model.Options{}, func(seen *model.Data) (byColumn, error) {
		if len(seen.Rows) < len(data.Rows) {
			return nil, tooFew
		}
		return times(1), nil
	})
	assert.ErrorIs(t, err, tooFew)
}
