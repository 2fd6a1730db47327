package scoring

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"termrisk/student"
)

// HoldRule names a kind of hold. The names are published, in the id of a held run.
type HoldRule string

// The rules, besides ShortFeed's and PartialFeed's.
const (
	EmptyRoster   HoldRule = "empty_roster"
	SmallRoster   HoldRule = "small_roster"
	TooEarly      HoldRule = "too_early"
	AbsencesOnly  HoldRule = "absences_only"
	PresencesOnly HoldRule = "presences_only"
	// These two leave nothing to score with, so they cannot be forced.
	NoModel  HoldRule = "model"
	InputGap HoldRule = "gap"
)

// ShortFeed is the rule that a feed covers far fewer students than it did in training.
func ShortFeed(feed student.Feed) HoldRule { return HoldRule("short_" + feed.String()) }

// PartialFeed is the rule that a feed has far less for each student than is usual.
func PartialFeed(feed student.Feed) HoldRule { return HoldRule("partial_" + feed.String()) }

// enoughStudents is how many must show a pattern before it is taken for the feed's and not for theirs.
const enoughStudents = 10

// Hold is a reason not to run a boundary yet.
type Hold struct {
	Rule   HoldRule
	Detail string
}

// Holds is all the reasons that a run has to wait.
type Holds []Hold

// HeldBy returns a single hold.
func HeldBy(rule HoldRule, detail string) Holds { return Holds{{Rule: rule, Detail: detail}} }

// Has reports whether a rule is among them.
func (h Holds) Has(rule HoldRule) bool {
	return slices.ContainsFunc(h, func(hold Hold) bool { return hold.Rule == rule })
}

// Stop reports whether they keep a run from going ahead.
func (h Holds) Stop(forced bool) bool {
	return len(h) > 0 && !forced || h.Has(NoModel) || h.Has(InputGap)
}

// Detail joins their explanations.
func (h Holds) Detail() string {
	details := make([]string, len(h))
	for i, hold := range h {
		details[i] = hold.Detail
	}
	return strings.Join(details, "; ")
}

// holds lists the reasons to doubt that a roster's data is all there.
func (m *Model) holds(r *Roster, now time.Time) Holds {
	return slices.Concat(m.holdThinRoster(r), m.holdEarlyTerm(r, now), m.holdShortFeeds(r), m.holdOneSidedAttendance(r), m.holdPartialFeeds(r))
}

func (m *Model) holdThinRoster(r *Roster) Holds {
	calendar, size := m.rules.Calendar, len(r.Scores)
	switch {
	case size == 0:
		return HeldBy(EmptyRoster, "the roster is empty: nobody is enrolled in "+calendar.Terms[r.Moment.Term].ID)
	case 2*size < r.SizeBefore:
		before := calendar.Terms[calendar.Previous(r.Moment.Term)]
		return HeldBy(SmallRoster, fmt.Sprintf("the roster of %d is under half of the %d in %s", size, r.SizeBefore, before.ID))
	}
	return nil
}

func (m *Model) holdEarlyTerm(r *Roster, now time.Time) Holds {
	const daysEarly = 30
	term := m.rules.Calendar.Terms[r.Moment.Term]
	if !term.Starts.After(now.AddDate(0, 0, daysEarly)) {
		return nil
	}
	return HeldBy(TooEarly, fmt.Sprintf("%s starts on %s, over %d days from now", term.ID, term.Starts.Format(time.DateOnly), daysEarly))
}

func (m *Model) holdShortFeeds(r *Roster) (holds Holds) {
	const coverageDrop = 0.20
	if r.Coverage.Continuing == 0 {
		return nil
	}
	for _, feed := range student.FeedsWithCovariates() {
		have := r.Coverage.Share(feed)
		trained := m.Training.Coverage[feed.String()]
		if trained-have > coverageDrop+1e-12 {
			detail := fmt.Sprintf("the %s feed covers %.0f%% of continuing students, against %.0f%% in the model's training data", feed, 100*have, 100*trained)
			holds = append(holds, Hold{Rule: ShortFeed(feed), Detail: detail})
		}
	}
	return holds
}

func (m *Model) holdPartialFeeds(r *Roster) (holds Holds) {
	for _, g := range gaugesOf(m.rules) {
		if g.name == meetingsGauge.name && oneSidedAttendance(r) != nil {
			continue // rates of 0% and 100% do not tell how many meetings there were
		}
		holds = append(holds, m.holdPartialFeed(g, r)...)
	}
	return holds
}

func (m *Model) holdOneSidedAttendance(r *Roster) Holds {
	if m.rules.Attendance.Records != "" {
		return nil
	}
	return oneSidedAttendance(r)
}

// One student's facts cannot show that a feed leaves out who was there, or who was not. A roster's can.
func oneSidedAttendance(r *Roster) Holds {
	const (
		mostNever  = 0.80 // not all, as such feeds often have late arrivals too
		mostAlways = 0.95 // higher, as with few meetings nine in ten really do attend them all
		advice     = "so the feed seems to send %[3]s only: set attendance.records to %[3]s, or to all if it does send every meeting"
	)
	marked, never := r.Coverage.WithFeed[student.Attendance], r.Coverage.NeverAttended
	if marked >= enoughStudents && float64(never) > mostNever*float64(marked) {
		return HeldBy(AbsencesOnly, fmt.Sprintf("%d of the %d students with attendance records never attended, "+advice, never, marked, student.AbsencesOnly))
	}
	rated, always := len(r.Loads.attendance), r.Loads.attendedAll()
	if rated >= enoughStudents && float64(always) > mostAlways*float64(rated) {
		return HeldBy(PresencesOnly, fmt.Sprintf("%d of the %d students with attendance last term were never absent, "+advice, always, rated, student.PresencesOnly))
	}
	return nil
}

// Doubts lists what suggests that the rows of a plan are incomplete: whatever would hold its run, and
// any attribute that the model leans on and nobody has.
func (m *Model) Doubts(plan *Plan, rows []*student.Row) (doubts []string) {
	for _, hold := range plan.Holds {
		doubts = append(doubts, hold.Detail+", so the service would hold this run.")
	}
	for _, in := range m.Inputs {
		hasValue := func(row *student.Row) bool { return !in.Value(row).Missing() }
		if in.attribute >= 0 && len(in.Means) > 0 && !slices.ContainsFunc(rows, hasValue) {
			doubts = append(doubts, "the model uses "+in.Name+", and nobody on the roster has a value for it.")
		}
	}
	return doubts
}
