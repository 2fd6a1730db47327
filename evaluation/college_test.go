package evaluation_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/evaluation"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

func college(t testing.TB, students int) (*student.Table, evaluation.Options) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, simulate.Write(t.Context(), dir, simulate.Options{Students: students, Seed: 4, Totals: true}))
	cfg, err := config.Load(filepath.Join(dir, "termrisk.yaml"))
	require.NoError(t, err)
	table, err := (&dataset.Folder{Dir: dir, Config: cfg, Now: time.Now()}).Table(t.Context())
	require.NoError(t, err)
	return table, evaluation.Options{Policy: cfg.Policy}
}

func TestFoldsKeepAStudentOnOneSide(t *testing.T) {
	table, _ := college(t, 300)
	rows := table.Uncensored(math.MaxInt)
	tested := 0
	for _, fold := range evaluation.ByStudent(rows, 4, 1) {
		tested += len(fold.Test)
		assert.Len(t, fold.Train, len(rows)-len(fold.Test))
		for _, row := range fold.Test {
			require.False(t, slices.ContainsFunc(fold.Train, func(other *student.Row) bool { return other.Student == row.Student }))
		}
	}
	assert.Len(t, rows, tested)
}

func TestForecastComesTrue(t *testing.T) {
	const horizon = 4
	table, _ := college(t, 20_000)
	term := table.LastSettled - horizon
	forecast, err := evaluation.NewForecast(table, term, horizon, func(table *student.Table, through int) (*scoring.Model, error) {
		assert.Less(t, through, term)
		return scoring.FitTable(t.Context(), table, through, scoring.FitOptions{Kind: "logistic"})
	})
	require.NoError(t, err)
	exits := map[string]student.Outcome{}
	for _, row := range slices.Backward(table.Uncensored(math.MaxInt)) {
		if row.Term >= term && row.Outcome != student.Stayed {
			exits[row.Student] = row.Outcome
		}
	}
	// The top is where holding covariates fixed would overstate the risk.
	for name, keep := range map[string]func(int) bool{
		"everyone": func(int) bool { return true },
		"the top":  func(i int) bool { return forecast.Paths[i].Departs[0] > 0.12 },
	} {
		var expected, observed [2]float64
		for i, row := range forecast.Roster {
			if !keep(i) {
				continue
			}
			for ahead := range horizon {
				expected[0] += forecast.Paths[i].Departs[ahead]
				expected[1] += forecast.Paths[i].Finishes[ahead]
			}
			if exit := exits[row.Student]; exit.Departed() {
				observed[0]++
			} else if exit == student.Graduated {
				observed[1]++
			}
		}
		for i := range expected {
			assert.InDelta(t, observed[i], expected[i], 3*math.Sqrt(observed[i]), name)
		}
	}
}

func TestDriversFindThePlantedCauses(t *testing.T) {
	table, options := college(t, 8000)
	heldOut, err := evaluation.HoldOut(t.Context(), table, options)
	require.NoError(t, err)
	importance, err := heldOut.Importance(t.Context())
	require.NoError(t, err)
	fall := func(input string) float64 { return importance.Overall[slices.Index(importance.Inputs, input)] }
	assert.Greater(t, fall("attendance"), 0.02)
	assert.InDelta(t, 0, fall("terms_away"), 0.003)
	assert.Len(t, importance.Groups, 5)
	risk := heldOut.DomainRisk()
	for d := range student.Domains {
		assert.Greater(t, risk.Leavers[d], risk.Stayers[d]+0.05)
	}
}

func BenchmarkEvaluate(b *testing.B) {
	table, options := college(b, 20_000)
	for b.Loop() {
		heldOut, err := evaluation.HoldOut(b.Context(), table, options)
		require.NoError(b, err)
		_, err = heldOut.Evaluate(b.Context(), evaluation.Horizon, evaluation.Replicates)
		require.NoError(b, err)
	}
}
