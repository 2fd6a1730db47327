package student_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/student"
)

func TestWhichTermsAreRowsAndHowEachEnds(t *testing.T) {
	for _, c := range []struct{ name, records, want string }{
		{"not coming back is leaving", "T0 enrolled; T1 enrolled", "T0 #1 stayed, T1 #2 left"},
		{"a summer may be skipped", "T1 enrolled; T2 enrolled", "T1 #1 stayed, T2 #2 left"},
		{"a summer is no row", "T1 enrolled; SU enrolled", "T1 #1 left"},
		{"a gap is a departure", "T0 enrolled; T2 enrolled", "T0 #1 left, T2 #2 left"},
		{"a leave bridges a gap", "T0 enrolled; T1 leave; T2 enrolled", "T0 #1 stayed, T2 #2 left"},
		{"a leave without a return", "T0 enrolled; T1 leave", "T0 #1 left"},
		{"an exit in the only term", "T0 transferred", "T0 #1 transferred"},
		{"an exit filed under the next term", "T0 enrolled; T1 graduated", "T0 #1 graduated"},
		{"an exit in the summer", "T1 enrolled; SU graduated", "T1 #1 graduated"},
		{"an exit after enrolling", "T0 enrolled; T1 enrolled time=2021-01-01; T1 withdrawn time=2021-03-01", "T0 #1 stayed, T1 #2 left"},
		{"an exit before the term starts", "T0 enrolled; T1 enrolled time=2020-12-01; T1 withdrawn time=2021-01-05", "T0 #1 left"},
		{"a grade shows presence", "T0 enrolled; T1 withdrawn; T1 course=C grade=W", "T0 #1 stayed, T1 #2 left"},
		{"so does a meeting", "T0 enrolled; T1 withdrawn; T1 meeting=1 absent", "T0 #1 stayed, T1 #2 left"},
		{"and so do totals", "T0 enrolled; T1 withdrawn; T1 attended=1 scheduled=9", "T0 #1 stayed, T1 #2 left"},
		{"arrears do not", "T0 enrolled; T1 withdrawn; T1 months_in_arrears=1", "T0 #1 left"},
		{"a death", "T0 enrolled; T1 deceased", "T0 #1 deceased"},
		{"a retracted enrolment", "T0 enrolled; T1 enrolled; T1 deleted=true", "T0 #1 left"},
		{"a given index is counted on from", "T0 enrolled term_index=5; T1 enrolled", "T0 #5 stayed, T1 #6 left"},
	} {
		rules := newRules()
		var rows []string
		for _, p := range load(t, rules, c.records).Periods() {
			rows = append(rows, fmt.Sprintf("%s #%d %s", rules.Calendar.Terms[p.Term].ID, p.Count, p.OutcomeGiven(len(rules.Calendar.Terms))))
		}
		assert.Equal(t, c.want, strings.Join(rows, ", "), c.name)
	}
}

func TestWhoIsOnTheRoster(t *testing.T) {
	for records, want := range map[string]bool{
		"T0 enrolled":               true,
		"T0 enrolled; T1 withdrawn": true,
		"T0 withdrawn":              false,
		"T0 enrolled; T3 deceased":  false,
	} {
		assert.Equal(t, want, load(t, newRules(), records).Periods()[0].OnRoster, records)
	}
}

func TestAnIndexIsUnknownForWhoeverWasThereWhenTheDataStarts(t *testing.T) {
	for records, want := range map[string]int{"T0 enrolled": 0, "T0 enrolled term_index=3": 3, "T1 enrolled": 1} {
		assert.Equal(t, want, load(t, newRules(), records).Periods()[0].IndexGiven(0), records)
	}
}

func TestARowIsCensoredWhileALeaveRuns(t *testing.T) {
	rules := newRules()
	period := load(t, rules, "T0 enrolled; T1 leave").Periods()[0]
	assert.Equal(t, student.Censored, period.OutcomeGiven(rules.Calendar.Find("T1")))
	assert.Equal(t, student.Left, period.OutcomeGiven(rules.Calendar.Find("T2")))
}

func TestAnErasureDropsWhatArrivedBeforeIt(t *testing.T) {
	rules := newRules()
	names := student.NewNames(rules)
	after := readFacts(t, rules, names, "T3 enrolled")
	facts := readFacts(t, rules, names, "T0 enrolled; - invoice=I due_date=2020-09-01 outstanding=5")
	facts = append(facts, student.Fact{Kind: student.KindErasure})
	history := student.NewHistory(rules, names)
	history.Load(append(facts, after...))
	assert.Equal(t, after, history.Facts())
}

func TestWhichFactsCanMoveAScore(t *testing.T) {
	for record, want := range map[string]bool{
		"T1 withdrawn":              true,
		"T2 withdrawn":              false,
		"T2 deceased":               true,
		"T2 withdrawn deleted=true": true,
		"T0 course=C grade=A":       true,
		"T1 course=C grade=A":       false,
		"T0 meeting=1 absent":       true,
		"T1 attended=1 scheduled=2": false,
		"T1 months_in_arrears=1":    false,
		"- invoice=I deleted=true":  true,
	} {
		rules := newRules()
		fact := readFacts(t, rules, student.NewNames(rules), record)[0]
		assert.Equal(t, want, fact.CanMove(rules.Calendar, rules.Calendar.Find("T1")), record)
	}
}
