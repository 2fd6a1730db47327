package starter

import (
	"slices"
	"strings"

	"termrisk/events"
	"termrisk/internal/tabular"
	"termrisk/student"
)

// columnNames is what exports call each field, the likeliest first.
var columnNames = map[events.Field]string{
	events.StudentID: "student_id student_number student_no student_unique_id student_sis_id id_student emplid pidm roll_no roll_number " +
		"registration_no matriculation_number student learner_id person_id user_id id",
	events.Term:            "term term_code term_id strm semester academic_term academic_period session_name period",
	events.Time:            "time updated_at modified last_modified last_modified_date activity_date recorded_at timestamp",
	events.Deleted:         "deleted",
	events.Status:          "status enrolment_status enrollment_status attendance_status ests_code prog_status attendance mark",
	events.Group:           "group programme program faculty school college department major",
	events.TermIndex:       "term_index",
	events.Course:          "course course_code course_id module module_code class_nbr crn subject class section",
	events.Grade:           "grade final_grade letter_grade letter_grade_earned crse_grade_off grde_code_final grde_code mark marks score result",
	events.Credits:         "credits credit_hours credit credit_hr units unt_taken ects",
	events.Meeting:         "meeting meeting_id session_id event_id class_date event_date attendance_date date",
	events.Attended:        "attended classes_attended sessions_attended",
	events.Scheduled:       "scheduled classes_held sessions_held total_classes",
	events.MonthsInArrears: "months_in_arrears",
	events.Invoice:         "invoice invoice_id invoice_no invoice_number item_nbr tran_number bill_no",
	events.DueDate:         "due_date due_dt date_due due",
	events.Outstanding:     "outstanding outstanding_amount balance item_balance balance_due amount_due",
}

// fileWords is what the names of each feed's files have in them.
var fileWords = [student.FeedCount]string{
	student.Enrolment:  "enrol regist roster",
	student.Grades:     "grade mark result transcript",
	student.Attendance: "attend absen",
	student.Fees:       "fee invoice bill balance arrear",
}

// statusCodes is the usual codes for each status. Those that differ between systems, such as A and L
// on an enrolment, are left for the user.
var statusCodes = map[student.Feed]map[string]string{
	student.Enrolment: {
		"enrolled": "active registered current continuing el ac", "leave": "on_leave leave_of_absence loa la",
		"withdrawn": "withdrew withdrawal dropout dropped_out discontinued dismissed wd dc dm", "transferred": "transfer transferred_out",
		"graduated": "graduate completed cm", "deceased": "died de",
	},
	student.Attendance: {
		"present": "p attended in_attendance", "late": "l tardy", "absent": "a unexcused unexcused_absence", "excused": "e excused_absence authorised",
	},
}

func allColumnNames() (names []string) {
	for _, some := range columnNames {
		names = append(names, strings.Fields(some)...)
	}
	return names
}

// guessColumn finds a field's column by its name, or by the end of it: Banner puts the table's name first.
func guessColumn(header []string, field events.Field) int {
	for _, name := range strings.Fields(columnNames[field]) {
		if i := slices.IndexFunc(header, func(column string) bool {
			table, rest, _ := strings.Cut(column, "_")
			hasPrefix := !slices.ContainsFunc(header, func(other string) bool { return !strings.HasPrefix(other, table+"_") })
			return tabular.Fold(column) == tabular.Fold(name) || hasPrefix && tabular.Fold(rest) == tabular.Fold(name)
		}); i >= 0 {
			return i
		}
	}
	return -1
}

// guessFeed goes by the file's name, and then by the columns that only one feed has.
func guessFeed(stem string, header []string) (student.Feed, bool) {
	for _, feed := range []student.Feed{student.Attendance, student.Grades, student.Fees, student.Enrolment} {
		if slices.ContainsFunc(strings.Fields(fileWords[feed]), func(word string) bool { return strings.Contains(stem, word) }) {
			return feed, true
		}
	}
	has := func(field events.Field) bool { return guessColumn(header, field) >= 0 }
	switch {
	case has(events.Outstanding) || has(events.MonthsInArrears):
		return student.Fees, true
	case has(events.Grade) && has(events.Course) && !has(events.Meeting):
		return student.Grades, true
	case has(events.Attended) || has(events.Meeting) && has(events.Status):
		return student.Attendance, true
	}
	return student.Enrolment, has(events.Status) && has(events.Term)
}

// guessStatus gives the status that a code stands for, or "".
func guessStatus(feed student.Feed, code string) string {
	for status, codes := range statusCodes[feed] {
		if slices.ContainsFunc(strings.Fields(status+" "+codes), func(usual string) bool { return tabular.Fold(usual) == tabular.Fold(code) }) {
			return status
		}
	}
	return ""
}
