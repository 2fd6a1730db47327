package blend

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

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
	isLate, forward := holdOut(data, model.Options{})
	assert.True(t, forward)
	assert.Equal(t, data.All()[600:], data.Where(isLate))

	data = everyFourthLeaves(1)
	isLate, forward = holdOut(data, model.Options{})
	assert.False(t, forward)
	assert.InDelta(t, 25, len(data.Where(isLate)), 1)
}

func TestWeightGoesToRankingWithinATermAndNotToItsLevel(t *testing.T) {
	data := everyFourthLeaves(2)
	flat, drifting := make([]float64, 200), make([]float64, 200)
	for i, row := range data.Rows {
		flat[i] = model.Logit(0.25)
		drifting[i] = data.Events[i] + 5*float64(row.Term)
	}
	assert.Equal(t, []float64{0, 1}, selectWeights(data, [][]float64{flat, drifting}))
}
