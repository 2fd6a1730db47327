package scoring_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring"
	"termrisk/student"
)

// In this college a GPA never changes. A low one raises the hazard in the first two terms, and a high one after that.
func crossingHazard(gpa float64, index int) float64 {
	if (gpa < 2) == (index <= 2) {
		return 0.2
	}
	return 0.05
}

func crossingRow(id string, index int, gpa float64) *student.Row {
	row := newRow(id, index)
	row.Covariates[student.GPA] = gpa
	row.Outcome = student.Stayed
	return row
}

func crossingRows() (rows []*student.Row) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 3000 {
		gpa := float64(1 + 2*random.IntN(2))
		for index, isHere := 1, true; isHere && index <= 4; index++ {
			row := crossingRow(fmt.Sprintf("%05d", n), index, gpa)
			if isHere = random.Float64() > crossingHazard(gpa, index); !isHere {
				row.Outcome = student.Left
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func fitCrossing(t *testing.T, kind string, rows []*student.Row) *scoring.Model {
	m, err := scoring.Fit(t.Context(), rulesOf(t, "seasons: false\ncovariates: [gpa]\n"), rows, scoring.FitOptions{Kind: kind})
	require.NoError(t, err)
	return m
}

func TestPemHasSlopesForEachTerm(t *testing.T) {
	fitted := fitCrossing(t, "pem", crossingRows())
	file, err := fitted.Marshal()
	require.NoError(t, err)
	assert.Contains(t, string(file), `"termrisk_model": 2`, "an earlier release would pass over them")
	m, err := scoring.Unmarshal(file, fitted.Rules())
	require.NoError(t, err)
	for index := 1; index <= 4; index++ {
		for _, gpa := range []float64{1, 3} {
			assert.InDelta(t, crossingHazard(gpa, index), m.NewScorer().Hazard(crossingRow("S", index, gpa)), 0.03, "term %d, GPA %g", index, gpa)
		}
	}
	last := m.Effects()[len(m.Effects())-1]
	assert.Equal(t, "gpa at term_index 4", last.Name)
	assert.Contains(t, last.Sentence, "at term_index 4")
}

func TestASurvivalKindHasItsOwnCurve(t *testing.T) {
	rows := crossingRows()
	weak, strong := crossingRow("W", 1, 1), crossingRow("S", 1, 3)
	for _, kind := range []string{"pem", "n-mtlr", "rsf", "csf"} {
		curve := fitCrossing(t, kind, rows).OwnCurve(rows)
		assert.InDeltaSlice(t, []float64{0.2, 0.2, 0.05, 0.05}, curve(weak, 4), 0.06, kind)
		assert.InDeltaSlice(t, []float64{0.05, 0.05, 0.2, 0.2}, curve(strong, 4), 0.06, kind)
		assert.Len(t, curve(weak, 9), 9)
	}
	for _, kind := range []string{"cox", "deepsurv"} {
		curve := fitCrossing(t, kind, rows).OwnCurve(rows)
		for ahead, hazard := range curve(weak, 4) {
			assert.Greater(t, hazard, curve(strong, 4)[ahead], "%s: proportional hazards never cross", kind)
		}
	}
	assert.Nil(t, fitCrossing(t, "forest", rows).OwnCurve(rows))
}
