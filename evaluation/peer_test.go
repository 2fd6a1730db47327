package evaluation

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring"
	"termrisk/student"
)

// The expected values in this file come from testdata/peer.py and testdata/peer.R.

func readCSV(t *testing.T, path string) [][]string {
	t.Helper()
	in, err := os.Open(path)
	require.NoError(t, err)
	defer in.Close()
	lines, err := csv.NewReader(in).ReadAll()
	require.NoError(t, err)
	return lines[1:]
}

func number(t *testing.T, cell string) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(cell, 64)
	require.NoError(t, err)
	return x
}

func yearlyRules(years int) *student.Rules {
	terms := make([]student.Term, years)
	for i := range terms {
		terms[i] = student.Term{ID: strconv.Itoa(2000 + i), Starts: time.Date(2000+i, 9, 1, 0, 0, 0, 0, time.UTC)}
	}
	return &student.Rules{Calendar: student.NewCalendar(terms, time.UTC, 14), NoGraduates: true}
}

func peerSample(t *testing.T) (table *student.Table, s *Sample, hazards []float64) {
	t.Helper()
	table = &student.Table{Rules: yearlyRules(8)}
	for _, cells := range readCSV(t, "testdata/rows.csv") {
		row := student.Row{Student: cells[0], Index: int(number(t, cells[2])), Group: cells[3]}
		row.Term = int(number(t, cells[1]))
		row.Continuing = row.Index > 1
		for row.Outcome.String() != cells[4] {
			row.Outcome++
		}
		table.Rows = append(table.Rows, row)
		hazards = append(hazards, number(t, cells[5]))
	}
	return table, NewSample(table.Rules, table.Uncensored(math.MaxInt)), hazards
}

func capacity(t *testing.T, text string) scoring.Policy {
	t.Helper()
	c, err := scoring.ParseCapacity(text)
	require.NoError(t, err)
	return scoring.Policy{Capacity: c}
}

// peerStatistics makes the statistics that peer.py also computes.
func peerStatistics(t *testing.T, s *Sample, hazards []float64, flags FlagChance) map[string]Statistic {
	t.Helper()
	const horizon = 5
	follow := s.followUp(horizon)
	var paths []Path
	var risks []float64
	for _, i := range follow.first {
		var path Path
		for ahead := range horizon {
			path.Departs = append(path.Departs, hazards[i]*math.Pow(1-hazards[i], float64(ahead)))
		}
		paths = append(paths, path)
		risks = append(risks, hazards[i])
	}
	curves := follow.curves(paths)
	return map[string]Statistic{
		"auc": s.AUC(hazards), "brier": s.Brier(hazards), "accuracy": s.Accuracy(flags), "precision": s.Precision(flags),
		"sensitivity": s.Sensitivity(flags), "specificity": s.Specificity(flags), "f1": s.F1(flags),
		"catch_rate": s.CatchRate(flags), "caught_a_term_ahead": s.CaughtAhead(flags), "lead_time": s.LeadTime(flags),
		"c_index": follow.over(follow.concordance(risks)), "integrated_brier": follow.over(curves.integratedBrier),
		"last_brier":       follow.over(func(w Weights) float64 { return curves.brier(w)[horizon-1] }),
		"kaplan_meier_mae": follow.over(curves.distance(1)), "kaplan_meier_rmse": follow.over(curves.distance(2)),
	}
}

func TestMetricsMatchPython(t *testing.T) {
	_, s, hazards := peerSample(t)
	flags := s.Flags(hazards, capacity(t, "15%"))
	a := (&HeldOut{Sample: s, Hazards: hazards}).audit(&batch{}, flags)[0].Levels[0]
	got := map[string]float64{
		"missed_low": a.FalseNegativeRate.Low, "missed_high": a.FalseNegativeRate.High,
		"gap_low": a.FalseNegativeGap.Low, "gap_high": a.FalseNegativeGap.High,
		"flag_gap_low": a.FlagGap.Low, "flag_gap_high": a.FlagGap.High,
	}
	for name, statistic := range peerStatistics(t, s, hazards, Certain(flags)) {
		got[name] = s.Value(statistic)
	}
	text, err := os.ReadFile("testdata/peer.json")
	require.NoError(t, err)
	var want map[string]float64
	require.NoError(t, json.Unmarshal(text, &want))
	assert.InDeltaMapValues(t, want, got, 1e-9)
	assert.InDelta(t, want["catch_rate"], s.catchByPercent(hazards)[15], 1e-9)
}

func TestLifeTableMatchesR(t *testing.T) {
	table, _, _ := peerSample(t)
	tables, err := LifeTables(table, Field{})
	require.NoError(t, err)
	want := readCSV(t, "testdata/lifetable.csv")
	require.Len(t, tables[0].Lines, len(want))
	for i, l := range tables[0].Lines {
		got := append([]float64{
			float64(l.Index), float64(l.AtRisk), float64(l.Departed),
			l.Survival.Value, float64(l.StdError), l.Survival.Low, l.Survival.High, l.CumulativeHazard,
		}, l.Incidence[:]...)
		for j, cell := range want[i] {
			assert.InDelta(t, number(t, cell), got[j], 1e-9, "line %d, column %d", i, j)
		}
	}
}

// The bootstrap rests on this.
func TestAWeightCountsAsCopiesOfAStudent(t *testing.T) {
	_, s, hazards := peerSample(t)
	flags := s.Flags(hazards, capacity(t, "15%"))
	weights := make(Weights, s.Students)
	var rows []*student.Row
	var copiedHazards []float64
	var copiedFlags []bool
	for who := range weights {
		weights[who] = uint8(who * 7 % 4)
		for n := range int(weights[who]) {
			for i := slices.Index(s.student, int32(who)); i < len(s.Rows) && s.student[i] == int32(who); i++ {
				row := *s.Rows[i]
				row.Student += strconv.Itoa(n)
				rows = append(rows, &row)
				copiedHazards = append(copiedHazards, hazards[i])
				copiedFlags = append(copiedFlags, flags[i])
			}
		}
	}
	copies := NewSample(s.Rules, rows)
	want := peerStatistics(t, copies, copiedHazards, Certain(copiedFlags))
	for name, statistic := range peerStatistics(t, s, hazards, Certain(flags)) {
		assert.InDelta(t, copies.Value(want[name]), statistic(weights), 1e-12, name)
	}
}
