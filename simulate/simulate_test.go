package simulate

import (
	"context"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/scoring/model"
	"termrisk/student"
)

func simulated(t *testing.T, options Options) (string, *student.Table) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, Write(t.Context(), dir, options))
	cfg, err := config.Load(filepath.Join(dir, configurationFile))
	require.NoError(t, err)
	table, err := (&dataset.Folder{Dir: dir, Config: cfg, Now: time.Date(lastYear, 2, 1, 0, 0, 0, 0, time.UTC)}).Table(t.Context())
	require.NoError(t, err)
	return dir, table
}

// The simulator keeps its own covariates, so this checks it and the person-period rules against each other.
func TestTruthFollowsFromTheRecords(t *testing.T) {
	for _, totals := range []bool{false, true} {
		dir, table := simulated(t, Options{Students: 1500, Seed: 3, NoShock: true, Totals: totals})
		in, err := os.Open(filepath.Join(dir, TruthFile))
		require.NoError(t, err)
		truth, err := csv.NewReader(in).ReadAll()
		require.NoError(t, err)
		require.NoError(t, in.Close())
		require.Len(t, truth[1:], len(table.Rows))
		for i, row := range table.Rows {
			var inputs [inputCount]float64
			for j, effect := range Effects {
				if c, ok := student.FindCovariate(effect.Name); ok {
					inputs[j] = row.Covariates[c]
				} else {
					inputs[j] = row.Attributes[table.Rules.FindAttribute(effect.Name)].Number
				}
			}
			require.Equal(t, []string{row.Student, table.Rules.Calendar.Terms[row.Term].ID}, truth[i+1][:2])
			hazard, err := strconv.ParseFloat(truth[i+1][2], 64)
			require.NoError(t, err)
			require.InEpsilon(t, model.Sigmoid(logOdds(row.Index-1, &inputs)), hazard, 1e-8, "%+v", row)
		}
	}
}

func TestCollegeHasThePapersShape(t *testing.T) {
	options := Options{Students: 20_000, Seed: 1, Totals: true}
	_, table := simulated(t, options)
	require.NoError(t, table.CheckDates(math.MaxInt))
	var atRisk, departed [DegreeTerms + 1]float64
	outcomes := map[student.Outcome]int{}
	backAfter := map[student.Outcome]int{}
	for i, row := range table.Rows {
		outcomes[row.Outcome]++
		if row.Covariates[student.TermsAway] > 0 {
			backAfter[table.Rows[i-1].Outcome]++
		}
		atRisk[row.Index] += indicator(row.Outcome != student.Censored)
		departed[row.Index] += indicator(row.Outcome.Departed())
	}
	hazard := func(index int) float64 { return departed[index] / atRisk[index] }
	assert.Greater(t, hazard(2), max(hazard(1), hazard(3)), "the first-year peak")
	assert.Greater(t, hazard(5), max(hazard(4), hazard(6)), "the fifth-term bump")
	assert.Len(t, outcomes, 5, "censored, stayed, left, transferred and graduated")
	assert.Positive(t, backAfter[student.Stayed], "back from leave")
	assert.Positive(t, backAfter[student.Left], "back after leaving")
	rate, err := DepartureRate(options)
	require.NoError(t, err)
	assert.InDelta(t, 0.30, rate, 0.015)
}

func TestSeedDecidesTheBytes(t *testing.T) {
	grades := func(seed uint64, cores int) string {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		dir := t.TempDir()
		require.NoError(t, Write(t.Context(), dir, Options{Students: 700, Seed: seed}))
		text, err := os.ReadFile(filepath.Join(dir, "grades.csv"))
		require.NoError(t, err)
		return string(text)
	}
	assert.True(t, grades(1, 1) == grades(1, 3))
	assert.False(t, grades(1, 1) == grades(2, 1))
}

func TestWriteLosesNothingAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	own := filepath.Join(dir, "Grades.xlsx")
	require.NoError(t, os.WriteFile(own, []byte("real"), 0o600))
	require.ErrorContains(t, Write(t.Context(), dir, Options{Students: 10}), "already holds Grades.xlsx")
	require.ErrorContains(t, Write(t.Context(), own, Options{Students: 10}), "not a directory")
	require.ErrorContains(t, Write(t.Context(), filepath.Join(dir, "new"), Options{}), "students must be from 1")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, Write(ctx, filepath.Join(dir, "new"), Options{Students: 10}), context.Canceled)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func BenchmarkWrite(b *testing.B) {
	for b.Loop() {
		require.NoError(b, Write(b.Context(), b.TempDir(), Options{Students: 20_000}))
	}
}
