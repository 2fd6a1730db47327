package blend

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring/model"
	"termrisk/student"
)

// everyFourthLeaves has 100 rows in each of so many terms.
func everyFourthLeaves(terms int) *model.Data {
	var rows []*student.Row
	for i := range 100 * terms {
		row := &student.Row{Student: strconv.Itoa(i), Outcome: student.Stayed}
		row.Term = i / 100
		rows = append(rows, row)
		if i%4 == 0 {
			row.Outcome = student.Left
		}
	}
	return model.NewData(nil, rows, func([]float64, int) {})
}

func TestTheLatestTermsAreHeldOut(t *testing.T) {
	data := everyFourthLeaves(8)
	splits, forward := holdOut(data, model.Options{})
	assert.True(t, forward)
	require.Len(t, splits, 3)
	for k, from := range []int{400, 500, 600} {
		assert.Equal(t, data.All()[from:], data.Where(splits[k]))
	}

	data = everyFourthLeaves(1)
	splits, forward = holdOut(data, model.Options{})
	assert.False(t, forward)
	assert.InDelta(t, 25, len(data.Where(splits[0])), 1)
}

func TestWeightGoesToRankingWithinATermAndNotToItsLevel(t *testing.T) {
	data := everyFourthLeaves(2)
	flat, drifting := make([]float64, 200), make([]float64, 200)
	for i, row := range data.Rows {
		flat[i] = model.Logit(0.25)
		drifting[i] = data.Events[i] + 5*float64(row.Term)
	}
	weights := selectWeights(byTerm(data, [][]float64{flat, drifting}), 2)
	assert.InDeltaSlice(t, []float64{0.15, 0.85}, weights, 1e-9, "the first has only its head start")
}

func TestACandidateWinsNoWeightBySayingLittleOrByFailing(t *testing.T) {
	data := everyFourthLeaves(2)
	overconfident, timid := make([]float64, 200), make([]float64, 200)
	for i := range data.Rows {
		overconfident[i] = 4 * float64(i%5/4+int(data.Events[i])*(i%3/2))
		timid[i] = -0.01 * data.Events[i]
	}
	assert.InDeltaSlice(t, []float64{1, 0, 0}, selectWeights(byTerm(data, [][]float64{overconfident, timid, nil}), 3), 1e-9)
}
