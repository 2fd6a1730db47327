package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func lastRow(t *testing.T, r result) map[string]string {
	t.Helper()
	rows := r.rows(t)
	return rows[len(rows)-1]
}

func reportOf(t *testing.T, dir string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "report.html")
	run(t, "report", "--data", dir, "--compare", "none", "--out", out)
	page, err := os.ReadFile(out)
	require.NoError(t, err)
	return string(page)
}

func TestLifetableCountsThoseWhoComeBack(t *testing.T) {
	college := newStopOutCollege(1, 5, 1500, 0)
	everyone := float64(len(college.careers))
	graduates := college.count(func(c career) bool { return c.graduates }) / everyone
	unbroken := college.count(func(c career) bool { return c.graduates && c.terms[5] == c.terms[0]+5 }) / everyone
	require.Greater(t, graduates, unbroken+0.25)

	t.Run("followed to the end, it is the plain count", func(t *testing.T) {
		files := college.files(32)
		for term := range 33 { // somebody must keep the terms settled
			files["enrolment.csv"] += fmt.Sprintf("keeper,%s,enrolled,Law,,\n", termID(term))
		}
		last := lastRow(t, run(t, "lifetable", "--data", writeFolder(t, files)))
		assert.InDelta(t, graduates, number(t, last["incidence_graduated"]), 1e-12)
		assert.InDelta(t, 1-graduates, number(t, last["departure_rate"]), 1e-12)
		assert.InDelta(t, 1-unbroken, number(t, last["ever_departed_rate"]), 1e-12)
	})

	t.Run("cut short, it foresees the end", func(t *testing.T) {
		last := lastRow(t, run(t, "lifetable", "--data", college.folder(t, 9)))
		assert.InDelta(t, graduates, number(t, last["incidence_graduated"]), 0.015)
		assert.InDelta(t, 1-graduates, number(t, last["departure_rate"]), 0.015)
		assert.InDelta(t, graduates, number(t, last["survival"]), 0.015)
	})

	t.Run("cut very short, it says so", func(t *testing.T) {
		assert.Contains(t, run(t, "lifetable", "--data", college.folder(t, 2)).stderr, "some who count as gone for good may come back")
	})
}

func TestLifetableAllowsForLeavesThatEndInLeaving(t *testing.T) {
	files := newStopOutCollege(1, 0, 0, 0).files(9)
	files["termrisk.yaml"] += "graduates: false\n"
	// Of every ten entrants three take four terms of leave and then withdraw, and the rest stay.
	for n := range 900 {
		entry := n / 100
		for term := entry; term <= 9; term++ {
			status := "enrolled"
			if away := term - entry; n%10 < 3 && away > 0 {
				status = [...]string{"leave", "leave", "leave", "leave", "withdrawn", "", "", "", ""}[away-1]
			}
			if status != "" {
				files["enrolment.csv"] += fmt.Sprintf("s%d,%s,%s,Law,%s,\n", n, termID(term), status, map[bool]string{true: "1"}[term == entry])
			}
		}
	}
	assert.InDelta(t, 0.3, number(t, lastRow(t, run(t, "lifetable", "--data", writeFolder(t, files)))["departure_rate"]), 1e-9)
}

func TestCohortsAreThePlainCount(t *testing.T) {
	const last = 13
	college := newStopOutCollege(2, 7, 200, 0)
	rows := run(t, "lifetable", "--data", college.folder(t, last), "--show", "cohorts").rows(t)
	require.Len(t, rows, 7)
	for year, row := range rows {
		entry := 2 * year
		assert.Equal(t, []string{termID(entry), "200"}, []string{row["entry_term"], row["entrants"]})
		expect := func(column string, terms int, counts func(career) bool) {
			if entry+terms > last {
				assert.Empty(t, row[column], "%s of %s", column, termID(entry))
				return
			}
			want := college.count(func(c career) bool { return c.terms[0] == entry && counts(c) }) / 200
			assert.InDelta(t, want, number(t, row[column]), 1e-12, "%s of %s", column, termID(entry))
		}
		expect("retention_rate", 2, func(c career) bool { return slices.Contains(c.terms, entry+2) })
		for years := 1; years <= 8; years++ {
			expect(fmt.Sprintf("graduation_rate_%dy", years), 2*years, func(c career) bool { return c.graduates && c.terms[5] < entry+2*years })
		}
	}
}

func TestRetentionFollowsIPEDS(t *testing.T) {
	enrolment := "student_id,term,status,term_index\n"
	for name, kind := range map[string]struct {
		students int
		records  string
	}{
		"stays":         {10, "F1,enrolled,1 S1,enrolled, F2,enrolled,"},
		"skips spring":  {2, "F1,enrolled,1 F2,enrolled,"},
		"summer degree": {3, "F1,enrolled,1 S1,enrolled, U1,graduated,"},
		"on leave":      {4, "F1,enrolled,1 S1,enrolled, F2,leave,"},
		"leaves":        {1, "F1,enrolled,1"},
		"dies":          {2, "F1,enrolled,1 S1,deceased,"},
		"transfers in":  {5, "F1,enrolled,4 S1,enrolled, F2,enrolled,"},
		"already there": {7, "F1,enrolled, S1,enrolled, F2,enrolled,"},
	} {
		for n := range kind.students {
			for record := range strings.FieldsSeq(kind.records) {
				enrolment += fmt.Sprintf("%s %d,%s\n", name, n, record)
			}
		}
	}
	r := run(t, "lifetable", "--show", "cohorts", "--data", writeFolder(t, map[string]string{"enrolment.csv": enrolment, "termrisk.yaml": `terms:
- {id: F1, starts: 2020-09-07}
- {id: S1, starts: 2021-01-11}
- {id: U1, starts: 2021-06-01, optional: true}
- {id: F2, starts: 2021-08-23}
`}))
	assert.Contains(t, r.stdout, "\nF1,22,15,0.75,0.15,,,,,,,\n")
	assert.Contains(t, r.stderr, "term_index is unknown: 7.")
	assert.Contains(t, r.stderr, "after their first term of study: 5.")
}

func TestARateOnOneLeaverSaysSo(t *testing.T) {
	files := newStopOutCollege(1, 0, 0, 0).files(2)
	for n := range 200 {
		terms := []int{0, 1, 2}
		switch {
		case n == 0:
			terms = terms[1:2]
		case n < 40:
			terms = terms[1:]
		case n < 60:
			terms = terms[:1+n%2]
		}
		for _, term := range terms {
			status := map[bool]string{true: "graduated", false: "enrolled"}[n >= 40 && n < 44 && term == terms[len(terms)-1]]
			files["enrolment.csv"] += fmt.Sprintf("s%d,%s,%s,Law,,\n", n, termID(term), status)
		}
	}
	dir := writeFolder(t, files)
	assert.Contains(t, run(t, "lifetable", "--data", dir).stderr, "too few departures for the rates to be trusted (1)")
	page := reportOf(t, dir)
	assert.Contains(t, page, "1 of the 40 who could be followed did so. This leaves out 160 students")
	assert.NotContains(t, page, "of entrants leave")
}

func TestSmallGroupsDoNotFollowFromRetentionOrForecasts(t *testing.T) {
	const last = 13
	college := newStopOutCollege(3, 7, 90, 0)
	for n := range college.careers {
		college.careers[n].group = [...]string{"Law", "Law", "Law", "Music", "Music", "Dance"}[n%6]
	}
	college.careers = append(college.careers, career{group: "Lute", terms: []int{10, 11, 12, 13}})
	dir := college.folder(t, last)
	for _, command := range []string{"lifetable", "lifetable --show cohorts", "forecast"} {
		levels := map[string]bool{}
		for _, row := range run(t, append(strings.Fields(command), "--data", dir, "--by", "group")...).rows(t) {
			levels[row["group"]] = true
		}
		assert.Equal(t, map[string]bool{"Law": true, "Music": true, "Dance + (small groups)": true}, levels, command)
	}
	assert.NotContains(t, reportOf(t, dir), "Lute")

	// A newcomer has no outcome yet, but counts in the totals.
	college.careers[len(college.careers)-1].terms = []int{last}
	assert.NotContains(t, run(t, "lifetable", "--data", college.folder(t, last), "--by", "group", "--json").stdout, `"Dance"`)
	college.careers = college.careers[:len(college.careers)-1]

	// Three spring entrants, whose number the other cohorts would give away.
	college.careers = append(college.careers, slices.Repeat([]career{{group: "Law", terms: []int{3, 4}}}, 3)...)
	dir = college.folder(t, last)
	cohorts := run(t, "lifetable", "--data", dir, "--show", "cohorts").rows(t)
	require.Len(t, cohorts, 7)
	assert.Equal(t, []string{termID(3) + " + " + termID(4), "93"}, []string{cohorts[2]["entry_term"], cohorts[2]["entrants"]})
}

func TestASmallCellOfACohortIsHiddenBothWays(t *testing.T) {
	college := newStopOutCollege(3, 4, 90, 0)
	for n := range college.careers {
		college.careers[n].group = [...]string{"Law", "Music", "Dance"}[n%3]
		if n < 84 && n%3 == 2 {
			college.careers[n].group = "Law" // which leaves two in the first year's Dance
		}
	}
	shown := map[string]int{}
	for _, row := range run(t, "lifetable", "--data", college.folder(t, 7), "--show", "cohorts", "--by", "group").rows(t) {
		assert.GreaterOrEqual(t, number(t, row["entrants"]), 10.0)
		shown[row["group"]]++
		shown[row["entry_term"]]++
	}
	// No sum lacks just one line.
	assert.Equal(t, map[string]int{"Law": 4, "Music": 2, "Dance": 2, "1990-FA": 1, "1991-FA": 1, "1992-FA": 3, "1993-FA": 3}, shown)
}

func TestReportTellsStoppingOutFromLeaving(t *testing.T) {
	college := newStopOutCollege(4, 8, 300, 0)
	dir := college.folder(t, 15)
	last := lastRow(t, run(t, "lifetable", "--data", dir))
	retained := college.count(func(c career) bool { return c.terms[0] == 12 && slices.Contains(c.terms, 14) })
	page := reportOf(t, dir)
	assert.Contains(t, page, fmt.Sprintf("%.0f%% of entrants leave for good and %.0f%% graduate", 100*number(t, last["departure_rate"]), 100*number(t, last["incidence_graduated"])))
	assert.Contains(t, page, fmt.Sprintf("Of the 300 who entered in 1996-FA, %.0f (", retained))
	assert.Contains(t, page, "Graduated within 3 years")
	assert.Contains(t, page, "counting those who stop out and come back")
}

func TestMIDFIELDsEntrantsGraduateAsCounted(t *testing.T) {
	dir := publicData(t, "midfield")
	// By testdata/stopouts.R, Aalen-Johansen over terms since entry gives 0.710, and a plain count of the older cohorts 0.704.
	assert.InDelta(t, 0.710, number(t, lastRow(t, run(t, "lifetable", "--data", dir))["incidence_graduated"]), 0.005)
	last := lastRow(t, run(t, "forecast", "--data", dir, "--term", "2010-FA", "--by", "all"))
	assert.InEpsilon(t, 2151, number(t, last["headcount_at_end"]), 0.03)
}
