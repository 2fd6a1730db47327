package roster_test

import (
	"encoding/hex"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/wire"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// What release 29c42d1 stored for the values in this file. A new covariate rightly changes the row and
// the hash, and every deployment then makes its pages again. Nothing else may change them.
const (
	storedRow     = "8b030004417274730002abaaaaaaaaaa0a400131060708090a0b0c0d0e0f1011120016054c6565647300"
	storedHash    = "e70a34a60c116f48"
	storedPage    = "025331000161025331c8010162025332000163"
	storedSummary = `{"stamp":"hash","floor":1,"rows":[3,2],"rosters":[2,1],"full":["S9"]}`
)

func newRules() *student.Rules {
	terms := []student.Term{
		{ID: "FA", Starts: time.Date(2024, 8, 26, 0, 0, 0, 0, time.UTC)},
		{ID: "SP", Starts: time.Date(2025, 1, 13, 0, 0, 0, 0, time.UTC)},
	}
	return &student.Rules{
		Calendar:   student.NewCalendar(terms, time.UTC, 14),
		Scale:      student.Scale{Letters: student.USLetters()},
		Attendance: student.AttendanceRules{Records: student.AbsencesOnly, Scheduled: []float64{140, 120}},
		Fees:       student.FeeRules{Floor: 50},
		Attributes: []student.Attribute{{Name: "age", Type: student.Number}, {Name: "town", Type: student.Category}},
		Covariates: student.DefaultCovariates(),
	}
}

// newRow has a number of each stored form: missing, small, in hundredths, and any other.
func newRow() *student.Row {
	row := &student.Row{Student: "S1", Index: 3, Continuing: true, Group: "Arts"}
	row.Term = 1
	row.Count = 3
	row.CountedFrom = student.NoTerm
	row.HasFeed = [student.FeedCount]bool{student.Enrolment: true, student.Grades: true, student.Fees: true}
	for c := range row.Covariates {
		row.Covariates[c] = float64(c)
	}
	row.Covariates[student.AttendanceRate] = math.NaN()
	row.Covariates[student.GPA] = 10.0 / 3
	row.Covariates[student.GPAChange] = -0.25
	row.Attributes = []student.Value{{Number: 19}, {Number: math.NaN(), Text: "Leeds"}}
	return row
}

func unhex(t testing.TB, text string) []byte {
	stored, err := hex.DecodeString(text)
	require.NoError(t, err)
	return stored
}

// assertSameRow compares by text, as NaN equals nothing.
func assertSameRow(t *testing.T, want, got *student.Row) {
	t.Helper()
	assert.Equal(t, fmt.Sprintf("%+v", want), fmt.Sprintf("%+v", got))
}

func TestARowIsStoredAsItWasReleased(t *testing.T) {
	want := newRow()
	assert.Equal(t, storedRow, hex.EncodeToString(roster.Pack(nil, want)))

	entry := roster.Entry{Student: "S1", Moment: student.BoundaryOf(1), Packed: unhex(t, storedRow)}
	reused := &student.Row{Group: "other", Attributes: make([]student.Value, 5)}
	require.NoError(t, entry.Unpack(reused, 0))
	assertSameRow(t, want, reused)

	entry.Packed = entry.Packed[:12]
	assert.ErrorIs(t, entry.Unpack(reused, 0), wire.ErrCorrupt)
}

func TestEachFeedKeepsItsOwnBit(t *testing.T) {
	for feed := range student.FeedCount {
		var row, again student.Row
		row.HasFeed[feed] = true
		entry := roster.Entry{Packed: roster.Pack(nil, &row)}
		require.NoError(t, entry.Unpack(&again, 0))
		assert.Equal(t, row, again)
	}
}

func entry(id string, term, week int, packed string) roster.Entry {
	return roster.Entry{Student: id, Moment: student.Moment{Term: term, Week: week}, Packed: []byte(packed)}
}

func TestAPageIsStoredAsItWasReleased(t *testing.T) {
	a, b, c := entry("S1", 0, 0, "a"), entry("S1", 200, 0, "b"), entry("S2", 0, 0, "c")
	assert.Equal(t, storedPage, hex.EncodeToString(roster.AppendPage(nil, []roster.Entry{c, b, a})))

	page := unhex(t, storedPage)
	entries, err := roster.ReadFrom(nil, page, 0)
	require.NoError(t, err)
	assert.Equal(t, []roster.Entry{a, b, c}, entries)

	_, err = roster.ReadFrom(nil, page[:len(page)-1], 0)
	assert.ErrorIs(t, err, wire.ErrCorrupt)
}

func TestAPageIsReadByMoment(t *testing.T) {
	lastTerm, boundary, week4 := entry("S", 0, 6, "a"), entry("S", 1, 0, "b"), entry("S", 1, 4, "c")
	page := roster.AppendPage(nil, []roster.Entry{week4, lastTerm, boundary})
	for _, want := range []roster.Entry{lastTerm, boundary, week4} {
		entries, err := roster.ReadMoment(nil, page, want.Moment)
		require.NoError(t, err)
		assert.Equal(t, []roster.Entry{want}, entries)
	}
	entries, err := roster.ReadFrom(nil, page, 1)
	require.NoError(t, err)
	assert.Equal(t, []roster.Entry{boundary, week4}, entries)
}

func TestALayoutMatchesValuesByName(t *testing.T) {
	rules := newRules()
	layout := roster.LayoutOf(rules)
	rules.Attributes = []student.Attribute{rules.Attributes[1], {Name: "added", Type: student.Number}}
	var row student.Row
	require.NoError(t, layout.Unpack(roster.Pack(nil, newRow()), &row, rules))
	assert.Equal(t, "Leeds", row.Attributes[0].Text)
	assert.True(t, row.Attributes[1].Missing())

	require.NoError(t, roster.Layout("dropped credits;").Unpack(unhex(t, storedRow), &row, rules))
	assert.Equal(t, 10.0/3, row.Covariates[student.Credits], "the second value, whatever it was packed as")
	assert.True(t, math.IsNaN(row.Covariates[student.GPA]))
}

func TestTheRulesHashIsAsReleasedAndFollowsEveryRule(t *testing.T) {
	assert.Equal(t, storedHash, roster.RulesHash(newRules()))
	for name, change := range map[string]func(*student.Rules){
		"a term's start": func(r *student.Rules) { r.Calendar.Terms[1].Starts = r.Calendar.Terms[1].Starts.AddDate(0, 0, 1) },
		"the zone":       func(r *student.Rules) { r.Calendar.Zone = time.FixedZone("east", 3600) },
		"a letter":       func(r *student.Rules) { r.Scale.Letters["A"] = student.Grade{Points: 5} },
		"a number scale": func(r *student.Rules) { r.Scale.Numeric = &student.NumericScale{Max: 100} },
		"attendance":     func(r *student.Rules) { r.Attendance.Scheduled[0]++ },
		"fees":           func(r *student.Rules) { r.Fees.ApplyCredits = true },
		"an attribute":   func(r *student.Rules) { r.Attributes[0].Type = student.Category },
	} {
		rules := newRules()
		change(rules)
		assert.NotEqual(t, storedHash, roster.RulesHash(rules), name)
	}
}

func TestASummaryIsStoredAsItWasReleased(t *testing.T) {
	want := &roster.Summary{RulesHash: "hash", Floor: 1, Rows: []int{3, 2}, Rosters: []int{2, 1}, Full: []string{"S9"}}
	assert.Equal(t, storedSummary, string(want.Marshal()))
	got, err := roster.ReadSummary([]byte(storedSummary), newRules(), "a later hash")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestASummaryCountsStudentsInAndOut(t *testing.T) {
	rules := newRules()
	summary, err := roster.ReadSummary(nil, rules, "hash")
	require.NoError(t, err)
	history := student.NewHistory(rules, student.NewNames(rules))
	count := func(term int, status student.Code, sign int) {
		history.Load([]student.Fact{{Kind: student.KindStatus, Term: student.TermName(term), Code: status, Undated: true}})
		summary.Count("S", history, sign)
	}
	assert.Equal(t, student.NoTerm, summary.FirstTerm())
	count(0, student.Enrolled, 1)
	count(1, student.Enrolled, 1)
	count(1, student.Withdrawn, 1)
	assert.Equal(t, 0, summary.FirstTerm())
	count(0, student.Enrolled, -1)
	assert.Equal(t, &roster.Summary{RulesHash: "hash", Rows: []int{0, 2}, Rosters: []int{0, 1}}, summary)
	assert.Equal(t, 1, summary.FirstTerm())
}

// Any bytes are either refused or read as a row that packs and reads back the same.
func FuzzRow(f *testing.F) {
	f.Add(unhex(f, storedRow))
	f.Add(unhex(f, storedRow)[:12])
	f.Fuzz(func(t *testing.T, packed []byte) {
		var row, again student.Row
		if err := (&roster.Entry{Packed: packed}).Unpack(&row, 0); err != nil {
			require.ErrorIs(t, err, wire.ErrCorrupt)
			return
		}
		packed = roster.Pack(nil, &row)
		require.NoError(t, (&roster.Entry{Packed: packed}).Unpack(&again, 0))
		require.Equal(t, packed, roster.Pack(nil, &again))
	})
}

func FuzzPage(f *testing.F) {
	f.Add(unhex(f, storedPage))
	f.Add(unhex(f, storedPage)[:4])
	f.Fuzz(func(t *testing.T, page []byte) {
		entries, err := roster.ReadFrom(nil, page, 0)
		if err != nil {
			require.ErrorIs(t, err, wire.ErrCorrupt)
			return
		}
		again, err := roster.ReadFrom(nil, roster.AppendPage(nil, entries), 0)
		require.NoError(t, err)
		require.Equal(t, entries, again)
	})
}
