package scoring

import "termrisk/student"

// ChangeCause is why a flag changed.
type ChangeCause string

// The causes.
const (
	TermBoundary  ChangeCause = "term_boundary"
	Correction    ChangeCause = "correction"
	LateEnrolment ChangeCause = "late_enrolment"
	NotEnrolled   ChangeCause = "not_enrolled"
	Erased        ChangeCause = "erased"
	Merged        ChangeCause = "merged"
)

// Situation is what a student's flag is decided from.
type Situation struct {
	OnRoster bool
	// For a student on the roster: where their score stands, whether a run is ranking everyone now,
	// and whether they had a score before.
	Verdict    Verdict
	AtBoundary bool
	HadScore   bool
	// For a student off the roster: whether an erasure took them off it, or a merge gave them another id.
	Erased, Merged bool
}

// Transition is a change of a flag.
type Transition struct {
	To    student.Flag
	Cause ChangeCause
}

// NextFlag decides whether a flag changes, and why.
func NextFlag(flag student.Flag, s Situation) (t Transition, changes bool) {
	next := student.Flag{Sequence: flag.Sequence + 1, State: student.Cleared}
	if s.OnRoster && s.Verdict.Flagged {
		next.State = student.Raised
	}
	if next.State == flag.State {
		return Transition{}, false
	}
	return Transition{To: next, Cause: s.cause()}, true
}

func (s Situation) cause() ChangeCause {
	switch {
	case !s.OnRoster && s.Erased:
		return Erased
	case !s.OnRoster && s.Merged:
		return Merged
	case !s.OnRoster:
		return NotEnrolled
	case s.AtBoundary:
		return TermBoundary
	case !s.HadScore:
		return LateEnrolment
	}
	return Correction
}
