package student_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/student"
)

// shrinkingCollege returns the careers of a college with these rosters in T0, T1 and so on. Nobody joins later.
func shrinkingCollege(t *testing.T, rules *student.Rules, rosters ...int) (careers []student.Career) {
	t.Helper()
	for n := range rosters[0] {
		var records []string
		for term, size := range rosters {
			if n < size {
				records = append(records, fmt.Sprintf("T%d enrolled", term))
			}
		}
		careers = append(careers, load(t, rules, strings.Join(records, ";")).Career(fmt.Sprint(n), student.AtStart))
	}
	return careers
}

func TestWhichTermsAreSettled(t *testing.T) {
	const later = "2030-01-01"
	for _, c := range []struct {
		name                        string
		rosters                     []int
		today                       string
		lastSettled, halfRegistered string
	}{
		{"all are past their census", []int{200, 190, 180, 170, 160}, later, "T4", ""},
		{"the newest is at its census", []int{200, 190, 180, 170, 160}, "2022-09-15", "T3", ""},
		{"the newest is just past it", []int{200, 190, 180, 170, 160}, "2022-09-16", "T4", ""},
		{"none has started", []int{200, 190}, "2020-08-01", "", ""},
		{"a term without rows", []int{200, 190, 180}, later, "T2", ""},
		{"one is half registered", []int{200, 190, 180, 170, 80}, later, "T3", "T4"},
		{"two are half registered", []int{200, 190, 180, 90, 5}, later, "T2", "T3"},
		{"too few rows to doubt two", []int{100, 95, 90, 45, 2}, later, "T4", ""},
		{"a bad term followed by a usual one", []int{200, 190, 180, 90, 86}, later, "T4", ""},
		{"double the rate, but few more", []int{200, 198, 196, 194, 180}, later, "T4", ""},
		{"many more, but not double", []int{200, 160, 128, 103, 67}, later, "T4", ""},
		{"no earlier term to compare with", []int{200, 20}, later, "T1", ""},
	} {
		rules := newRules()
		table := student.NewTable(rules, shrinkingCollege(t, rules, c.rosters...), day(c.today))
		assert.Equal(t, 0, table.FirstTerm, c.name)
		assert.Equal(t, rules.Calendar.Find(c.lastSettled), table.LastSettled, c.name)
		assert.Equal(t, rules.Calendar.Find(c.halfRegistered), table.HalfRegistered, c.name)
		for _, row := range table.Rows {
			assert.Equal(t, row.Term >= table.LastSettled, row.Outcome == student.Censored, c.name)
		}
	}
}

func TestACollegeWithoutRowsSettlesNothing(t *testing.T) {
	s := student.NewTermCounts(newRules().Calendar).Settle(day("2030-01-01"))
	assert.Equal(t, []int{student.NoTerm, student.NoTerm, student.NoTerm}, []int{s.FirstTerm, s.LastSettled, s.HalfRegistered})
	assert.False(t, s.HasOutcomes(0))
}

func TestRunningLeavesDoNotMakeATermSeemHalfRegistered(t *testing.T) {
	rules := newRules()
	careers := shrinkingCollege(t, rules, 100, 95, 90)
	onLeave := load(t, rules, "T0 enrolled; T1 enrolled; T2 leave")
	for n := range 100 {
		careers = append(careers, onLeave.Career(fmt.Sprint("leave", n), student.AtStart))
	}
	table := student.NewTable(rules, careers, day("2030-01-01"))
	assert.Equal(t, student.NoTerm, table.HalfRegistered)
	assert.Equal(t, student.Censored, table.Rows[len(table.Rows)-1].Outcome)
}
