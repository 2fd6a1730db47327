package simulate

import (
	"fmt"
	"strconv"
)

// The CSV files, as positions in files.
const (
	enrolmentFile = iota
	gradesFile
	attendanceFile
	feesFile
	truthFile
	fileCount
)

// TruthFile holds the true hazard of every row.
const TruthFile = "truth.csv"

type file struct{ name, header string }

func (c *college) files() [fileCount]file {
	files := [fileCount]file{
		{"enrolment.csv", "student_id,term,time,status,group,term_index,entry_marks,first_generation,commute_minutes,deferred_fees,sex"},
		{"grades.csv", "student_id,term,time,course,grade,credits"},
		{"attendance.csv", "student_id,term,time,course,meeting,status"},
		{"fees.csv", "student_id,term,time,invoice,due_date,outstanding"},
		{TruthFile, "student_id,term,hazard"},
	}
	if c.Totals {
		files[attendanceFile].header = "student_id,term,time,attended,scheduled"
	}
	return files
}

// records is the CSV lines of some students. No value needs quoting. A nil *records records nothing.
type records struct {
	text        [fileCount][]byte
	first       day
	dates       []string // from first to the export
	courseCodes [][DegreeTerms][courseLoad]string
}

func (c *college) newRecords() *records {
	r := &records{first: c.terms[0].starts - 30, courseCodes: make([][DegreeTerms][courseLoad]string, len(faculties))}
	for date := r.first; date <= c.exported; date++ {
		r.dates = append(r.dates, date.String())
	}
	for f, faculty := range faculties {
		for i := range DegreeTerms * courseLoad {
			r.courseCodes[f][i/courseLoad][i%courseLoad] = fmt.Sprint(faculty.code, 100*(1+i/(2*courseLoad))+1+i%(2*courseLoad))
		}
	}
	return r
}

func (r *records) keeps(s *simulatedStudent, date day) bool { return r != nil && date <= s.exported }

func (r *records) add(file int, s *simulatedStudent, t term, date day, clock string, cells ...string) {
	text := append(append(r.text[file], s.id...), ',')
	text = append(append(text, t.id...), ',')
	text = append(append(text, r.dates[date-r.first]...), clock...)
	for _, cell := range cells {
		text = append(append(text, ','), cell...)
	}
	r.text[file] = append(text, '\n')
}

func (r *records) enrol(s *simulatedStudent, t term, date day, entering bool) {
	if !entering {
		r.status(s, t, date, "enrolled")
	} else if r.keeps(s, date) {
		number := func(input int) string { return strconv.FormatFloat(s.inputs[input]+0, 'f', -1, 64) }
		r.add(enrolmentFile, s, t, date, "T09:00:00Z", "enrolled", faculties[s.faculty].name, "1",
			number(entryMarks), number(firstGeneration), number(commuteMinutes), number(deferredFees), s.sex)
	}
}

func (r *records) status(s *simulatedStudent, t term, date day, status string) {
	if r.keeps(s, date) {
		r.add(enrolmentFile, s, t, date, "T17:30:00Z", status, "", "", "", "", "", "", "")
	}
}

func (r *records) grade(s *simulatedStudent, t term, date day, nth, course int, mark string, credits int) {
	if r.keeps(s, date) {
		r.add(gradesFile, s, t, date, "T16:00:00Z", r.courseCodes[s.faculty][nth][course], mark, strconv.Itoa(credits))
	}
}

func (r *records) meeting(s *simulatedStudent, t term, date day, nth, course, meeting int, mark string) {
	if r.keeps(s, date) && !s.Totals {
		r.add(attendanceFile, s, t, date, "T11:00:00Z", r.courseCodes[s.faculty][nth][course], strconv.Itoa(meeting+1), mark)
	}
}

func (r *records) totals(s *simulatedStudent, t term, date day, attended, scheduled int) {
	if r.keeps(s, date) && s.Totals {
		r.add(attendanceFile, s, t, date, "T16:00:00Z", strconv.Itoa(attended), strconv.Itoa(scheduled))
	}
}

func (r *records) invoice(s *simulatedStudent, t term, instalment int, date, due day, outstanding int) {
	if r.keeps(s, date) {
		r.add(feesFile, s, t, date, "T13:00:00Z", t.id+"/"+strconv.Itoa(instalment+1), due.String(), strconv.Itoa(outstanding))
	}
}

func (r *records) truth(s *simulatedStudent, t term, logOdds, spread float64) {
	if r.keeps(s, t.starts) {
		// Ten digits hide the last bits of exp, which differ between processors.
		r.text[truthFile] = fmt.Appendf(r.text[truthFile], "%s,%s,%.10g\n", s.id, t.id, trueHazard(logOdds, spread))
	}
}
