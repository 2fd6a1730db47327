package journal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"termrisk/scoring"
	"termrisk/student"
)

// Run is a boundary whose thresholds are fixed. From here on it will complete, whatever fails.
type Run struct {
	Request string `json:"request"`
	Term    string `json:"term"`
	Week    int    `json:"week,omitempty"`
	Model   string `json:"model"`
	// Terms is those up to and with Term that had students. They must stay declared.
	Terms []string `json:"terms"`
	// Calendar is the required terms from the first of those on. A run of the first release gets it in an entry of its own.
	Calendar   []string           `json:"calendar,omitempty"`
	Thresholds scoring.Thresholds `json:"thresholds"`
	Tally      scoring.Tally      `json:"tally"`
}

// Moment finds the run in a calendar. Its Term is student.NoTerm if the calendar no longer has it.
func (r *Run) Moment(calendar *student.Calendar) student.Moment {
	return student.Moment{Term: calendar.Find(r.Term), Week: r.Week}
}

// applyRun passes over a repeat, and over a run whose request was withdrawn a moment before.
func (v *View) applyRun(run *Run, at time.Time) {
	answer := v.Answers[run.Request]
	if v.RunOf(run.Request) != nil || answer != nil && !answer.IsHeld() {
		return
	}
	term := run.Moment(v.calendar).Term
	if term < v.OpenTerm {
		v.wentBackAt = at
	}
	v.Runs = append(v.Runs, run)
	v.LatestRun = run
	v.OpenTerm = term
	v.RequiredTerms = run.Calendar
	v.Brake = Brake{}
}

// WasUndone reports whether a later run went back to a term before this run's.
func (v *View) WasUndone(run *Run) bool {
	term := run.Moment(v.calendar).Term
	goesBack := func(later *Run) bool { return later.Moment(v.calendar).Term < term }
	return slices.ContainsFunc(v.Runs[slices.Index(v.Runs, run)+1:], goesBack)
}

// RequiredTerms lists a calendar's required terms from the first of a run's Terms to its own.
func (r *Run) RequiredTerms(calendar *student.Calendar) (ids []string) {
	for _, term := range calendar.Terms[calendar.Find(r.Terms[0]) : calendar.Find(r.Term)+1] {
		if !term.Optional {
			ids = append(ids, term.ID)
		}
	}
	return ids
}

// CheckCalendar fails if the terms that the latest run rests on are no longer declared as they were.
// Students' history would vanish, or all would seem to have been away, and flags would change for no reason of theirs.
func (v *View) CheckCalendar() error {
	run := v.LatestRun
	if run == nil {
		return nil
	}
	const advice = "or use a new namespace for a new calendar"
	before := student.NoTerm
	for _, id := range run.Terms {
		term := v.calendar.Find(id)
		if term <= before || v.calendar.Terms[term].ID != id || v.calendar.Terms[term].Optional {
			return fmt.Errorf("term %s has students and is no longer declared as it was when %s opened: put it back, %s", id, run.Term, advice)
		}
		before = term
	}
	if now := run.RequiredTerms(v.calendar); v.RequiredTerms != nil && !slices.Equal(now, v.RequiredTerms) {
		return fmt.Errorf("the required terms up to %s were %s when it opened, and are now %s, which would change every student's terms away: "+
			"put them back, declare a new one as optional, %s", run.Term, strings.Join(v.RequiredTerms, " "), strings.Join(now, " "), advice)
	}
	return nil
}
