package scoring

import (
	"fmt"
	"slices"
	"time"

	"termrisk/student"
)

// Coverage counts continuing students, and those among them who have each feed.
type Coverage struct {
	Continuing    int
	WithFeed      [student.FeedCount]int
	NeverAttended int
}

// Add counts one row.
func (c *Coverage) Add(row *student.Row) {
	if !row.Continuing {
		return
	}
	if c.Continuing++; row.Covariates[student.AttendanceRate] == 0 {
		c.NeverAttended++
	}
	for feed, has := range row.HasFeed {
		if has {
			c.WithFeed[feed]++
		}
	}
}

// Merge adds other counts to these.
func (c *Coverage) Merge(other Coverage) {
	c.Continuing, c.NeverAttended = c.Continuing+other.Continuing, c.NeverAttended+other.NeverAttended
	for feed, count := range other.WithFeed {
		c.WithFeed[feed] += count
	}
}

// Share is the share of continuing students who have a feed, or 0 if there are none.
func (c *Coverage) Share(feed student.Feed) float64 {
	return float64(c.WithFeed[feed]) / float64(max(c.Continuing, 1))
}

// Hold is a reason not to run a boundary yet.
type Hold struct {
	Rule   string // one of a few fixed words
	Detail string
}

// TooEarly is the rule that holds a term which starts over 30 days from now.
const TooEarly = "too_early"

// Boundary is what the holds look at.
type Boundary struct {
	Term                 int
	Roster, RosterBefore int
	Coverage             Coverage
	Now                  time.Time
}

// Holds lists the reasons to doubt that a boundary's data is all there.
func (m *Model) Holds(b Boundary) (holds []Hold) {
	const daysEarly, coverageDrop = 30, 0.20
	hold := func(rule, format string, args ...any) {
		holds = append(holds, Hold{rule, fmt.Sprintf(format, args...)})
	}
	calendar := m.rules.Calendar
	term := calendar.Terms[b.Term]
	if b.Roster == 0 {
		hold("empty_roster", "the roster is empty: nobody is enrolled in %s", term.ID)
	} else if 2*b.Roster < b.RosterBefore {
		hold("small_roster", "the roster of %d is under half of the %d in %s", b.Roster, b.RosterBefore, calendar.Terms[calendar.Previous(b.Term)].ID)
	}
	if term.Starts.After(b.Now.AddDate(0, 0, daysEarly)) {
		hold(TooEarly, "%s starts on %s, over %d days from now", term.ID, term.Starts.Format(time.DateOnly), daysEarly)
	}
	for feed := student.Grades; feed < student.FeedCount && b.Coverage.Continuing > 0; feed++ {
		if have, trained := b.Coverage.Share(feed), m.Training.Coverage[feed.String()]; trained-have > coverageDrop+1e-12 {
			hold("short_"+feed.String(), "the %s feed covers %.0f%% of continuing students, against %.0f%% in the model's training data", feed, 100*have, 100*trained)
		}
	}
	// One student's facts cannot show that a feed leaves out who was there. A roster's can.
	const enoughStudents, nearlyAll = 10, 0.8 // not all, as such feeds often have late arrivals too
	marked := b.Coverage.WithFeed[student.Attendance]
	if m.rules.Attendance.Records == "" && marked >= enoughStudents && float64(b.Coverage.NeverAttended) > nearlyAll*float64(marked) {
		hold("absences_only", "%d of the %d students with attendance records never attended, so the feed seems to send absences only: "+
			"set attendance.records to absences, or to all if it does send every meeting", b.Coverage.NeverAttended, marked)
	}
	return holds
}

// Doubts lists what suggests that a roster's data is incomplete: whatever would hold its run, and any
// attribute that the model leans on and nobody has.
func (m *Model) Doubts(roster []*student.Row, term int, now time.Time) (doubts []string) {
	b := Boundary{Term: term, Roster: len(roster), Now: now}
	for _, row := range roster {
		b.Coverage.Add(row)
	}
	for _, hold := range m.Holds(b) {
		doubts = append(doubts, hold.Detail+", so the service would hold this run.")
	}
	for _, in := range m.Inputs {
		if in.attribute >= 0 && len(in.Means) > 0 && !slices.ContainsFunc(roster, func(row *student.Row) bool { return !in.Value(row).Missing() }) {
			doubts = append(doubts, "the model uses "+in.Name+", and nobody on the roster has a value for it.")
		}
	}
	return doubts
}
