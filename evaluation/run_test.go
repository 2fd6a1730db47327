package evaluation

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring"
	"termrisk/student"
)

func TestDriftShowsWhatMovedAndNothingElse(t *testing.T) {
	rules := &student.Rules{
		Calendar:   student.NewCalendar([]student.Term{{ID: "T"}}, time.UTC, 14),
		Covariates: []student.Covariate{student.AttendanceRate, student.MonthsInArrears, student.TermsAway},
	}
	random := rand.New(rand.NewPCG(1, 1))
	roster := func(arrears, withoutAttendance float64) (rows []*student.Row) {
		for n := range 5000 {
			row := &student.Row{Student: strconv.Itoa(n), Index: 1, Outcome: student.Stayed}
			c := &row.Covariates
			c[student.AttendanceRate] = random.Float64()
			c[student.MonthsInArrears] = arrears + 2*random.NormFloat64()
			c[student.TermsAway] = random.Float64()
			if random.Float64() < withoutAttendance {
				c[student.AttendanceRate] = math.NaN()
			}
			if n%10 == 0 {
				row.Outcome = student.Left
			}
			rows = append(rows, row)
		}
		return rows
	}
	model, err := scoring.Fit(t.Context(), rules, roster(5, 0.1), scoring.FitOptions{Kind: scoring.DefaultKind})
	require.NoError(t, err)
	rows := roster(6, 1)
	result, err := MeasureRun(t.Context(), model, rows, model.Hazards(rows), make([]bool, len(rows)))
	require.NoError(t, err)
	text, err := json.Marshal(result)
	require.NoError(t, err)
	var read RunResult
	require.NoError(t, json.Unmarshal(text, &read))
	assert.True(t, math.IsNaN(read.Precision.Value), "nobody was flagged")

	shifts := map[string]*float64{}
	for _, d := range read.Drift {
		shifts[d.Column] = d.Shift
	}
	assert.InDelta(t, 0.5, *shifts["months_in_arrears"], 0.06)
	assert.InDelta(t, 0, *shifts["terms_away"], 0.06)
	assert.InDelta(t, 0.9/math.Sqrt(0.1*0.9/2), *shifts["attendance missing"], 0.3, "a feed that has vanished")
	assert.Nil(t, shifts["attendance"])
}
