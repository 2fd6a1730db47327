package student

import (
	"math"
	"slices"
)

// Attendance is the feed of marks for single meetings, or of totals for a course or a term.
const Attendance Feed = 2

const (
	attendanceCourse = firstOwnField + iota
	attendanceMeeting
	attendanceMark
	attendanceAttended
	attendanceScheduled
)

// Attendance's kinds of fact, with the fields of Fact that each uses.
const (
	KindTotals  Kind = 5 // Subject: the course, if any; Value: attended; Weight: scheduled
	KindMeeting Kind = 6 // Subject: the course, if any; Meeting; Code
)

// Attendance marks.
const (
	Present Code = iota + 1
	Late
	Absent
	Excused
)

// MarkWords is how input spells the marks, each at its Code.
var MarkWords = []string{"", "present", "late", "absent", "excused"}

// Attendance's covariates.
const (
	AttendanceRate   Covariate = 0
	RecentAttendance Covariate = 13
)

// MaxScheduled is the most meetings that a record may give. Some systems count minutes.
const MaxScheduled = 1e6

var (
	meetingField = FieldSpec{
		Name: "meeting", Type: TypeMeeting, Identifies: true,
		Columns: "meeting meeting_id session_id event_id class_date event_date attendance_date date",
	}
	markField = FieldSpec{
		Name: "status", Type: TypeWord, Words: MarkWords, Columns: statusColumns,
		Codes: map[string]string{
			"present": "p attended in_attendance",
			"late":    "l tardy",
			"absent":  "a unexcused unexcused_absence",
			"excused": "e excused_absence authorised",
		},
	}
	attendedField  = FieldSpec{Name: "attended", Type: TypeNumber, Columns: "attended classes_attended sessions_attended"}
	scheduledField = FieldSpec{Name: ScheduledField, Type: TypeNumber, Columns: "scheduled classes_held sessions_held total_classes"}
)

var attendanceFeed = feedSpec{
	name: "attendance",

	fields: []FieldSpec{
		attendanceCourse:    courseField,
		attendanceMeeting:   meetingField,
		attendanceMark:      markField,
		attendanceAttended:  attendedField,
		attendanceScheduled: scheduledField,
	},
	needs: func(has func(Field) bool) []Field {
		if has(attendanceAttended) || has(attendanceScheduled) {
			return []Field{FieldTerm, attendanceAttended, attendanceScheduled}
		}
		return []Field{FieldTerm, attendanceMeeting, attendanceMark}
	},
	read: readAttendance,

	kinds: [maxKinds]*kindSpec{
		KindTotals:  {write: writeTotals, covers: true, showsPresence: true, repeats: Sum, combine: sumTotals},
		KindMeeting: {write: writeMeeting, covers: true, showsPresence: true, repeats: Best, combine: bestMark},
	},
	canMove: isOfEarlierTerm,

	covariates: [CovariateCount]*covariateSpec{
		AttendanceRate: {
			name: "attendance", domain: Academic, byDefault: true,
			wording: Wording{
				Subject: "last term's attendance", Percent: true, Change: "ten points less attendance", Step: -0.1,
				Reason: compared("Attended %s of classes last term; most students attend %s.", asPercent),
			},
		},
		RecentAttendance: {
			name: "recent_attendance", domain: Academic,
			wording: Wording{
				Subject: "attendance over recent terms", Percent: true, Change: "ten points less recent attendance", Step: -0.1,
				Reason: compared("Attended %s of classes over recent terms; most students attend %s.", asPercent),
			},
		},
	},
	compute: computeAttendance,
	visibility: func(h *History, period int) FeedVisibility {
		return h.lastTermVisibility(period, KindTotals, KindMeeting)
	},

	fileWords:   "attend absen",
	fitsColumns: func(has func(FieldSpec) bool) bool { return has(attendedField) || has(meetingField) && has(markField) },
}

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

func readAttendance(r *RecordReader) {
	r.readTerm()
	r.shared.Subject = r.name(attendanceCourse)
	hasTotals := r.Has(attendanceAttended) || r.Has(attendanceScheduled)
	switch {
	case hasTotals && r.Has(attendanceMeeting):
		r.Fail(Unreadable, attendanceMeeting, "comes with totals: send meeting and status, or attended and scheduled")
	case hasTotals, r.retracts() && !r.Has(attendanceMeeting) && !r.Has(attendanceMark):
		readTotals(r)
	default:
		readMeeting(r)
	}
}

func readMeeting(r *RecordReader) {
	fact := r.add(KindMeeting)
	r.Require(attendanceMeeting)
	fact.Meeting = r.name(attendanceMeeting)
	if !r.retracts() {
		fact.Code = r.Word(attendanceMark, MarkWords)
	}
}

func writeMeeting(w fieldWriter, f Fact) {
	w.name(attendanceCourse, f.Subject)
	w.name(attendanceMeeting, f.Meeting)
	w.word(attendanceMark, f.Code)
}

func readTotals(r *RecordReader) {
	fact := r.add(KindTotals)
	if r.retracts() {
		return
	}
	fact.Value = r.Number(attendanceAttended, 0, MaxScheduled)
	fact.Weight = r.Number(attendanceScheduled, 0, MaxScheduled)
	if fact.Value > fact.Weight {
		r.Fail(OutOfRange, attendanceAttended, "is out of range: it is more than scheduled")
	}
}

func writeTotals(w fieldWriter, f Fact) {
	w.name(attendanceCourse, f.Subject)
	w.number(attendanceAttended, f.Value)
	w.number(attendanceScheduled, f.Weight)
}

func computeAttendance(h *History, row rowSpec, c *covariateValues) bool {
	if row.period == 0 {
		return false
	}
	rate, recorded := h.attendance(h.termOf(row.period-1), row.known)
	c[AttendanceRate] = rate
	c[RecentAttendance] = h.recentAttendance(row.period, rate, row.known)
	return recorded
}

// recentAttendance is the mean attendance of the latest rows that have one, given last term's. It
// looks at only a few, as a term can have hundreds of meetings.
func (h *History) recentAttendance(period int, last float64, known asOf) float64 {
	const enough, farthest = 3, 6
	var sum, count float64
	rate := last
	for back := 1; count < enough && back <= min(period, farthest); back++ {
		if back > 1 {
			rate, _ = h.attendance(h.termOf(period-back), known)
		}
		if !math.IsNaN(rate) {
			sum += rate
			count++
		}
	}
	return tidy(sum / count)
}

// attendance returns attended over scheduled, NaN if nothing was scheduled, and whether the term has
// any attendance record. Totals stand in for their course's meetings or, with no course, for the term's
// or the session's.
func (h *History) attendance(t *termFacts, known asOf) (rate float64, recorded bool) {
	var attended, scheduled, excused float64
	totalled := make([]*Fact, 0, 16)
	for totals := range known.all(t.of(KindTotals)) {
		if totals.Subject == 0 && t.isOwn(totals) {
			return totals.Value / totals.Weight, true
		}
		if t.standIn(totalled, totals) {
			continue
		}
		attended += totals.Value
		scheduled += totals.Weight
		totalled = append(totalled, totals)
		recorded = true
	}
	for meeting := range known.all(t.of(KindMeeting)) {
		recorded = true
		switch {
		case t.standIn(totalled, meeting):
		case meeting.Code == Excused:
			excused++
		case meeting.Code == Absent:
			scheduled++
		default:
			attended++
			scheduled++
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

// standIn reports whether any of some totals is for all that a fact is about. A session's totals with no course
// may hold any course, so they give way to whatever totals the term has of its own.
func (t *termFacts) standIn(totalled []*Fact, f *Fact) bool {
	ofAnyCourse := f.Kind == KindTotals && f.Subject == 0
	for _, totals := range totalled {
		if (totals.Subject == f.Subject || totals.Subject == 0 || ofAnyCourse) && (totals.Term == f.Term || t.isOwn(totals)) {
			return true
		}
	}
	return false
}

// scheduledMeetings is how many meetings the student had in the term, or 0 if nothing says. The term's own
// figure stands in for the sum of its sessions'.
func (h *History) scheduledMeetings(t *termFacts, known asOf) float64 {
	sum, isGiven := 0.0, false
	for facts := range bySession(t.of(KindAttribute)) {
		if given := known.one(h.versionsOf(facts, ScheduledField)); given != nil {
			meetings, _ := ParseNumber(h.names.Text(given.Text))
			if t.isOwn(given) {
				return meetings
			}
			sum, isGiven = sum+meetings, true
		}
	}
	if isGiven {
		return sum
	}
	if byTerm := h.rules.Attendance.Scheduled; t.term < len(byTerm) {
		return byTerm[t.term]
	}
	return 0
}

// countMarks adds what shows whether the feed leaves meetings out to a term's coverage.
func (h *History) countMarks(t *termFacts, c *Coverage) {
	marked := false
	for meeting := range latest.all(t.of(KindMeeting)) {
		c.Marks[meeting.Code]++
		marked = true
	}
	c.Unscheduled = marked && h.rules.Attendance.Partial() && h.scheduledMeetings(t, latest) == 0
}
