package starter

import (
	"slices"

	"termrisk/student"
)

// writeAttendance declares a feed that has absences only, or presences only.
func (d *draft) writeAttendance(p *page) {
	var words []string
	for _, s := range d.of(student.Attendance) {
		words = append(words, s.words()...)
	}
	hasPresences := slices.Contains(words, "present")
	if slices.Contains(words, "") || hasPresences == slices.Contains(words, "absent") {
		if p.isTrial {
			p.line("attendance: {records: %s}", student.AllMeetings)
		}
		return
	}
	kind, lacking := student.AbsencesOnly, "present"
	if hasPresences {
		kind, lacking = student.PresencesOnly, "absent"
	}
	p.line("")
	p.line("attendance:")
	p.line("  records: %s   # no row says %s", kind, lacking)
	p.line("  # TODO: give a student's meetings in a term, here or as scheduled on the enrolment.")
	if p.isTrial {
		p.line("  scheduled: 140")
	} else {
		p.line("  # scheduled: 140")
	}
}
