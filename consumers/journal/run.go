package journal

import (
	"fmt"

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
	Terms      []string           `json:"terms"`
	Thresholds scoring.Thresholds `json:"thresholds"`
	Tally      scoring.Tally      `json:"tally"`
}

// Moment finds the run in a calendar. Its Term is student.NoTerm if the calendar no longer has it.
func (r *Run) Moment(calendar *student.Calendar) student.Moment {
	return student.Moment{Term: calendar.Find(r.Term), Week: r.Week}
}

// CheckCalendar fails if a term that the latest run rests on is no longer declared. Its students'
// history would vanish from their covariates, and flags would change for no reason of theirs.
func (v *View) CheckCalendar() error {
	if v.LatestRun == nil {
		return nil
	}
	for _, id := range v.LatestRun.Terms {
		term := v.calendar.Find(id)
		if term == student.NoTerm || v.calendar.Terms[term].ID != id || v.calendar.Terms[term].Optional {
			return fmt.Errorf("term %s has students and is no longer declared as it was when %s opened: "+
				"put it back, or use a new namespace for a new calendar", id, v.LatestRun.Term)
		}
	}
	return nil
}
