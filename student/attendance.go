package student

import (
	"math"
	"slices"
)

// Recorded says which meetings an attendance feed has records of.
type Recorded string

// The kinds of attendance feed. An undeclared one is read as having all.
const (
	AllMeetings   Recorded = "all"
	AbsencesOnly  Recorded = "absences"
	PresencesOnly Recorded = "presences"
)

// ScheduledField is the enrolment field with a student's meetings in the term. It is stored as an attribute.
const ScheduledField = "scheduled"

// AttendanceRules says how to read a feed that leaves meetings out.
type AttendanceRules struct {
	Records Recorded
	// Scheduled is, by term, the meetings of a student whose enrolment gives none; 0 if unknown.
	Scheduled []float64
	// Complete lists the terms whose records are all in. Only there does a student without any
	// count as never absent, or never present: elsewhere the feed may just be silent.
	Complete []int
}

// Partial reports whether the feed leaves meetings out.
func (a *AttendanceRules) Partial() bool {
	return a.Records == AbsencesOnly || a.Records == PresencesOnly
}

// attendance returns attended over scheduled, NaN if nothing was scheduled, and whether the term has
// any attendance record. Totals stand in for their course's meetings or, with no course, for the term's.
func (h *History) attendance(t *termFacts, known moment) (rate float64, recorded bool) {
	var attended, scheduled, excused float64
	totalled := make([]Name, 0, 16)
	for totals := range known.all(t.of[KindTotals]) {
		if totals.Subject == 0 {
			return totals.Value / totals.Weight, true
		}
		attended, scheduled = attended+totals.Value, scheduled+totals.Weight
		totalled, recorded = append(totalled, totals.Subject), true
	}
	for meeting := range known.all(t.of[KindMeeting]) {
		recorded = true
		switch {
		case slices.Contains(totalled, meeting.Subject):
		case meeting.Code == Excused:
			excused++
		case meeting.Code == Absent:
			scheduled++
		default:
			attended, scheduled = attended+1, scheduled+1
		}
	}
	rules := &h.rules.Attendance
	if !rules.Partial() {
		return attended / scheduled, recorded
	}
	all := h.scheduledMeetings(t, known)
	if all == 0 || !recorded && !slices.Contains(rules.Complete, t.term) {
		return math.NaN(), recorded
	}
	unrecorded := max(0, all-excused-scheduled)
	if rules.Records == AbsencesOnly {
		attended += unrecorded
	}
	return attended / (scheduled + unrecorded), recorded
}

// scheduledMeetings is how many meetings the student had in the term, or 0 if nothing says.
func (h *History) scheduledMeetings(t *termFacts, known moment) float64 {
	if given := known.one(h.versionsOf(t.of[KindAttribute], ScheduledField)); given != nil {
		meetings, _ := ParseNumber(h.names.Text(given.Text))
		return meetings
	}
	if byTerm := h.rules.Attendance.Scheduled; t.term < len(byTerm) {
		return byTerm[t.term]
	}
	return 0
}
