package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onTerminal runs a command with both its streams on one terminal, and returns what a person would read.
func onTerminal(t *testing.T, args ...string) string {
	t.Helper()
	screen, terminal, err := pty.Open()
	require.NoError(t, err)
	defer screen.Close()
	read := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(screen) // closing a terminal is an error to its reader
		read <- text
	}()
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(terminal)
	root.SetErr(terminal)
	require.NoError(t, root.ExecuteContext(t.Context()))
	require.NoError(t, terminal.Close())
	const erasedProgress = "\x1b[K"
	pieces := strings.Split(string(<-read), erasedProgress)
	return strings.ReplaceAll(pieces[len(pieces)-1], "\r\n", "\n")
}

func TestOnATerminalTheAnswerComesFirst(t *testing.T) {
	dir := smallSimulation(t)
	for line, opening := range map[string]string{
		"evaluate":                     `^Flagging the 15% at highest risk \(about \d+ students a term\) would have reached \d+% of leavers`,
		"plan":                         `^Of the students who start a term, \d\.\d% leave that term\. Inviting the 10% at highest risk \(about \d+ students a term\)`,
		"compare --kinds logistic,cox": `^Recommended: logistic\.`,
	} {
		text := onTerminal(t, append(strings.Fields(line), "--data", dir)...)
		assert.Regexp(t, opening, strings.ReplaceAll(text, "\n", " "))
		assert.Less(t, strings.Count(text, "\n"), 32, text)
		assert.NotRegexp(t, `\.\d{4}`, text)
		for row := range strings.Lines(text) {
			assert.LessOrEqual(t, len([]rune(row)), 80, row)
		}
	}

	_, shares, _ := strings.Cut(onTerminal(t, "plan", "--data", dir, "--show", "shares"), "\nall ")
	assert.Regexp(t, `^\d+$`, strings.Fields(shares)[2], "whole students")
	assert.Regexp(t, `^\d+\.\d+$`, run(t, "plan", "--data", dir, "--show", "shares").rows(t)[0]["invited_per_term"], "a pipe gets every digit")
}

func TestRandomChoiceIsNotOneDraw(t *testing.T) {
	dir := smallSimulation(t)
	first := metricsOf(t, run(t, "evaluate", "--data", dir, "--bootstrap", "0"))
	second := metricsOf(t, run(t, "evaluate", "--data", dir, "--bootstrap", "0", "--seed", "9"))
	assert.InDelta(t, 0.5, first["auc random"], 1e-12)
	assert.InDelta(t, 0.15, first["sensitivity random"], 0.005)
	assert.InDelta(t, first["catch_rate random"], second["catch_rate random"], 1e-12)
}

func TestEachTermHasItsObservedOverExpected(t *testing.T) {
	dir := smallSimulation(t)
	var observed, expected float64
	for _, row := range run(t, "evaluate", "--data", dir, "--bootstrap", "0", "--show", "terms").rows(t) {
		if row["model"] == "logistic" {
			observed += number(t, row["departures"])
			expected += number(t, row["departures"]) / number(t, row["observed_over_expected"])
		}
	}
	assert.InDelta(t, metricsOf(t, run(t, "evaluate", "--data", dir, "--bootstrap", "0"))["observed_over_expected logistic"], observed/expected, 1e-9)
}

func TestALoneStudentCannotBeHadBySubtraction(t *testing.T) {
	dir := smallSimulation(t)
	leaver := ""
	for _, row := range run(t, "table", "--data", dir).rows(t) {
		if row["departed"] == "1" {
			leaver = row["student_id"]
		}
	}
	path := filepath.Join(dir, "enrolment.csv")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	lines := strings.Split(string(text), "\n")
	group := slices.Index(strings.Split(lines[0], ","), "group")
	for i, line := range lines {
		if cells := strings.Split(line, ","); cells[0] == leaver {
			cells[group] = "Harpsichord"
			lines[i] = strings.Join(cells, ",")
		}
	}
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))

	evaluated := run(t, "evaluate", "--data", dir, "--bootstrap", "0", "--json").stdout
	assert.NotContains(t, evaluated, "Harpsichord")
	type counts struct {
		Level                string
		Students, Departures int
	}
	var result struct {
		counts
		Fairness []struct{ Levels []counts }
	}
	require.NoError(t, json.Unmarshal([]byte(evaluated), &result))
	rest := result.counts
	for _, level := range result.Fairness[1].Levels {
		assert.GreaterOrEqual(t, level.Departures, 10)
		rest = counts{"", rest.Students - level.Students, rest.Departures - level.Departures}
	}
	assert.Zero(t, rest, "the lone student shares a line")

	var compared struct {
		Through      string `json:"fitted_through"`
		Leaderboards []counts
	}
	require.NoError(t, json.Unmarshal([]byte(run(t, "compare", "--data", dir, "--kinds", "logistic", "--by", "group", "--json").stdout), &compared))
	audited := run(t, "evaluate", "--data", dir, "--through", compared.Through, "--bootstrap", "0", "--json").stdout
	require.NoError(t, json.Unmarshal([]byte(audited), &result))
	departures := map[string]int{}
	for _, level := range result.Fairness[1].Levels {
		departures[level.Level] = level.Departures
	}
	hidden := compared.Leaderboards[0].Departures
	require.Greater(t, len(compared.Leaderboards), 1)
	for _, board := range compared.Leaderboards[1:] {
		assert.Equal(t, departures[board.Level], board.Departures, "%s is a line of the audit too", board.Level)
		hidden -= board.Departures
	}
	assert.True(t, hidden == 0 || hidden >= 10, "%d departures are left over", hidden)
}

func TestReportTakesACollegeThatIsTooYoungForGraduates(t *testing.T) {
	dir := t.TempDir()
	college := filepath.Join(dir, "college")
	run(t, "simulate", "--students", "600", "--intakes", "4", "--totals", "--out", college)
	assert.Contains(t, run(t, "report", "--data", college, "--compare", "none", "--out", filepath.Join(dir, "report.html")).stderr, "Wrote")
}

func TestMidfieldsGapByRaceIsNamed(t *testing.T) {
	text := onTerminal(t, "evaluate", "--data", publicData(t, "midfield"), "--through", "2007-SP", "--bootstrap", "0")
	assert.Regexp(t, `Students are flagged more often than the rest [^.]*if their race is “Black” \([23]\d% against 1\d%\)`, strings.ReplaceAll(text, "\n", " "))
}
