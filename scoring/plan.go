package scoring

import (
	"cmp"
	"fmt"
	"time"

	"termrisk/student"
)

// Roster is the students who are enrolled at a moment, scored.
type Roster struct {
	Moment   student.Moment
	Scores   []Score
	Coverage Coverage
	Loads    Loads
	// SizeBefore is the size of the previous term's roster, or 0 if it is not known.
	SizeBefore int
}

// Plan is what a run would do with a roster. The service, preview and score all act on one.
type Plan struct {
	Roster
	// Holds are the reasons not to go ahead. The rest is what forcing the run would give.
	Holds      Holds
	Thresholds Thresholds
	Tally      Tally
}

// CheckRun fails if the model cannot score a moment under its rules and a policy.
func (m *Model) CheckRun(policy Policy, moment student.Moment) error {
	if !moment.IsBoundary() {
		return fmt.Errorf("the model scores term boundaries, and not week %d", moment.Week)
	}
	return cmp.Or(m.Match(), policy.Check(m))
}

// Plan looks for holds in a roster that this model has scored, and fixes its thresholds.
func (m *Model) Plan(policy Policy, roster Roster, now time.Time) *Plan {
	thresholds := policy.Freeze(roster.Scores, m)
	return &Plan{Roster: roster, Holds: m.holds(&roster, now), Thresholds: thresholds, Tally: thresholds.Tally(roster.Scores)}
}

// ScoreRoster scores the rows of a moment, and keeps their order.
func (m *Model) ScoreRoster(moment student.Moment, rows []*student.Row) Roster {
	roster := Roster{Moment: moment, Scores: make([]Score, len(rows))}
	for i, hazard := range m.Hazards(rows) {
		roster.Scores[i] = ScoreOf(rows[i], hazard)
		roster.Coverage.Add(rows[i])
		roster.Loads.Add(rows[i])
	}
	return roster
}
