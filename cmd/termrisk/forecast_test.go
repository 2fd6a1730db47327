package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Terms swing so much here that an interval for chance alone would hold about two times in three.
func TestForecastIntervalsHold(t *testing.T) {
	var forecasts, covered, bias, width float64
	for seed := range uint64(20) {
		college := newStopOutCollege(seed, 12, 400, 0.25)
		term := 16 + int(seed%2)
		for ahead, row := range run(t, "forecast", "--data", college.folder(t, term), "--by", "all").rows(t) {
			enrolled := college.count(func(c career) bool { return slices.Contains(c.terms, term) && slices.Contains(c.terms, term+ahead+1) })
			low, high := number(t, row["headcount_low"]), number(t, row["headcount_high"])
			forecasts++
			bias += number(t, row["headcount_at_end"])/enrolled - 1
			width += (high - low) / enrolled
			if low <= enrolled && enrolled <= high {
				covered++
			}
		}
	}
	assert.GreaterOrEqual(t, covered/forecasts, 0.9)
	assert.InDelta(t, 0, bias/forecasts, 0.02)
	assert.Less(t, width/forecasts, 0.25)
}

func TestForecastUsesNothingDatedAfterItsTerm(t *testing.T) {
	const term = 14
	college := newStopOutCollege(5, 10, 150, 0)
	forecast := func(files map[string]string) string {
		return run(t, "forecast", "--data", writeFolder(t, files), "--term", termID(term), "--by", "group").stdout
	}
	then, now := college.files(term), college.files(19)
	then["termrisk.yaml"] = now["termrisk.yaml"]
	// Years later, the college awards degrees to some of its old leavers.
	for n, c := range college.careers {
		if last := c.terms[len(c.terms)-1]; !c.graduates && last < term && n%2 == 0 {
			now["enrolment.csv"] += fmt.Sprintf("s%d,%s,graduated,,,1999-10-01\n", n, termID(last))
		}
	}
	assert.Equal(t, forecast(then), forecast(now))

	dir := writeFolder(t, now)
	model := filepath.Join(t.TempDir(), "model.json")
	run(t, "fit", "--data", dir, "--out", model)
	require.ErrorContains(t, try(t, "forecast", "--data", dir, "--term", termID(term), "--model", model).err, "has seen what it would forecast")
	assert.NotEmpty(t, run(t, "forecast", "--data", dir, "--model", model).rows(t))
}

func TestForecastRefusesToGuessWhenStudentsFinish(t *testing.T) {
	college := newStopOutCollege(6, 5, 200, 0)
	assert.Contains(t, run(t, "forecast", "--data", college.folder(t, 9), "--term", termID(4)).stderr, "nobody had graduated before 1992-FA")

	college.careers = append(college.careers, career{group: "Law", terms: []int{0, 1}, graduates: true})
	dir := college.folder(t, 9)
	early := run(t, "forecast", "--data", dir, "--term", termID(4))
	assert.Contains(t, early.stderr, "from entry to graduation")
	assert.Empty(t, lastRow(t, early)["graduates_within_4"])
	assert.NotEmpty(t, lastRow(t, early)["leaves_within_1"])
	assert.NotEmpty(t, run(t, "forecast", "--data", dir, "--term", termID(6)).rows(t))
}

func TestForecastStartsFromTheLastRosterThatHasAnyone(t *testing.T) {
	const last = 13
	college := newStopOutCollege(7, 7, 150, 0)
	files := college.files(last)
	for n, c := range college.careers {
		if slices.Contains(c.terms, last) {
			files["enrolment.csv"] += fmt.Sprintf("s%d,%s,graduated,,,1997-06-01\n", n, termID(last))
		}
	}
	assert.Contains(t, reportOf(t, writeFolder(t, files)), "so this is the forecast as it stood in "+termID(last-1))
}
