package release

import (
	"fmt"
	"math/rand/v2"
)

// The college that the recipe publishes is invented. All its dates are past, and it keeps students for
// good, so no answer about it changes as the years go by.
const collegeConfig = `timezone: Europe/Dublin
terms:
  - {id: 2020-FA, starts: 2020-08-24}
  - {id: 2021-SP, starts: 2021-01-11}
  - {id: 2021-SU, starts: 2021-06-01, optional: true}
  - {id: 2021-FA, starts: 2021-08-23}
  - {id: 2022-SP, starts: 2022-01-10}
  - {id: 2022-FA, starts: 2022-08-22}
  - {id: 2023-SP, starts: 2023-01-09, trigger: event}
grades:
  letters: us
  numeric: {min: 0, max: 4, pass: 1}
attributes:
  entry_marks: {type: number, domain: academic}
  first_generation: {type: boolean, domain: social}
  sex: {type: category, audit_only: true}
covariates: [attendance, gpa, months_in_arrears]
flags: {capacity: 20%}
kafka: {partitions: 3}
`

const (
	firstRun  = "2022-SP"
	secondRun = "2022-FA"
	heldTerm  = "2023-SP" // nobody has enrolled in it
)

// regularTerms is those with a full roster, each with a day near its start and one near its end.
var regularTerms = []struct{ id, early, late string }{
	{"2020-FA", "2020-09-01", "2020-12-15"},
	{"2021-SP", "2021-01-20", "2021-05-15"},
	{"2021-FA", "2021-09-01", "2021-12-15"},
	{firstRun, "2022-01-20", "2022-05-15"},
	{secondRun, "2022-09-01", "2022-12-15"},
}

// The students to whom something happens. All but the last two fail in the term before the second run,
// and so are flagged by it.
const (
	erasedStudent   = "erased"
	liftedStudent   = "lifted"  // erased, and then admitted again
	clearedStudent  = "cleared" // by a corrected grade
	leavingStudent  = "leaving" // whose cleared flag waits in the outbox
	waitingStudent  = "waiting" // whose newest facts wait in an inbox
	detailedStudent = "detailed"
)

// watchedStudents is those whose whole records are compared.
var watchedStudents = []string{liftedStudent, clearedStudent, leavingStudent, waitingStudent, detailedStudent, "S001", "S002", "S003", "S004"}

// feeds is input records, by feed.
type feeds map[string][]string

// add writes a record of a student, with more fields as a format and its arguments.
func (f feeds) add(feed, id, fields string, args ...any) {
	f[feed] = append(f[feed], fmt.Sprintf(`{"student_id":%q,%s}`, id, fmt.Sprintf(fields, args...)))
}

// finalGrade is the one grade, in the term before the second run, of a student to whom something happens.
func finalGrade(id, grade, time string) string {
	return fmt.Sprintf(`{"student_id":%q,"term":%q,"course":"C1","grade":%q,"time":%q}`, id, firstRun, grade, time)
}

// college returns the records of each regular term.
func college() []feeds {
	terms := make([]feeds, len(regularTerms))
	for i := range terms {
		terms[i] = feeds{}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for n := 1; n <= 160; n++ {
		addOrdinaryStudent(terms, n, random)
	}
	for _, id := range []string{erasedStudent, liftedStudent, clearedStudent, leavingStudent} {
		addSteadyStudent(terms, id, "F")
	}
	addSteadyStudent(terms, waitingStudent, "B")
	addSteadyStudent(terms, detailedStudent, "B")
	addRareFacts(terms[2])
	return terms
}

// addOrdinaryStudent adds one who is likelier to leave the lower their grades are.
func addOrdinaryStudent(terms []feeds, n int, random *rand.Rand) {
	id := fmt.Sprintf("S%03d", n)
	entry := n % 4
	terms[entry].add("enrolment", id, `"term":%q,"status":"enrolled","group":%q,"entry_marks":%d,"first_generation":%t,"sex":%q`,
		regularTerms[entry].id, []string{"Arts", "Nursing", "Génie"}[n%3], random.IntN(100), random.IntN(3) == 0, []string{"female", "male"}[random.IntN(2)])
	ability := random.IntN(31) // in tenths of a grade point
	for i := entry; i < len(terms); i++ {
		term, records := regularTerms[i], terms[i]
		records.add("enrolment", id, `"term":%q,"status":"enrolled","time":"%sT09:00:00Z"`, term.id, term.early)
		if term.id == secondRun {
			return
		}
		points := ability + random.IntN(11)
		records.add("grades", id, `"term":%q,"course":"C1","grade":%g,"time":"%sT16:00:00Z"`, term.id, float64(points)/10, term.late)
		records.add("attendance", id, `"term":%q,"attended":%d,"scheduled":40`, term.id, 20+random.IntN(21))
		records.add("fees", id, `"term":%q,"months_in_arrears":%d`, term.id, max(0, random.IntN(8)-4))
		if random.IntN(100) < 50-2*ability {
			return
		}
	}
}

// addSteadyStudent adds one who is enrolled throughout, and has good grades until the last.
func addSteadyStudent(terms []feeds, id, lastGrade string) {
	for i, term := range regularTerms {
		terms[i].add("enrolment", id, `"term":%q,"status":"enrolled","group":"Arts","entry_marks":50,"first_generation":false`, term.id)
		if term.id == secondRun {
			return
		}
		terms[i].add("attendance", id, `"term":%q,"course":"C1","attended":30,"scheduled":40`, term.id)
		terms[i].add("fees", id, `"term":%q,"months_in_arrears":0`, term.id)
		if term.id == firstRun {
			terms[i]["grades"] = append(terms[i]["grades"], finalGrade(id, lastGrade, term.late+"T16:00:00Z"))
		} else {
			terms[i].add("grades", id, `"term":%q,"course":"C1","grade":"A","time":"%sT16:00:00Z"`, term.id, term.late)
		}
	}
}

// addRareFacts adds every kind of fact, status and mark that ordinary students lack, and two bad records.
func addRareFacts(records feeds) {
	const id = detailedStudent
	records.add("enrolment", id, `"term":"2020-FA","status":"enrolled","term_index":3,"scheduled":60`)
	records.add("enrolment", id, `"term":"2021-SU","status":"enrolled"`)
	records.add("grades", id, `"term":"2021-FA","course":"C2","grade":"C+","credits":4,"time":"2021-12-16T10:00:00Z"`)
	records.add("grades", id, `"term":"2021-FA","course":"C2","grade":"B-","credits":4,"time":"2022-02-01T10:00:00.5Z"`)
	records.add("grades", id, `"term":"2021-FA","course":"C3","grade":"W"`)
	records.add("grades", id, `"term":"2021-FA","course":"C4","grade":"D","time":"2021-12-16T10:00:00Z"`)
	records.add("grades", id, `"term":"2021-FA","course":"C4","deleted":true,"time":"2022-02-01T10:00:00Z"`)
	for meeting, mark := range []string{"present", "late", "absent", "excused"} {
		records.add("attendance", id, `"term":"2021-FA","course":"C2","meeting":"%d","status":%q,"time":"2021-10-0%dT11:00:00Z"`, meeting+1, mark, meeting+1)
	}
	records.add("attendance", id, `"term":"2021-SP","meeting":"induction","status":"present"`)
	records.add("fees", id, `"invoice":"I-1","due_date":"2021-09-15","outstanding":812.5,"time":"2021-08-20T12:00:00Z"`)
	records.add("fees", id, `"invoice":"I-1","due_date":"2021-09-15","outstanding":0,"time":"2022-03-01T12:00:00Z"`)
	records.add("fees", id, `"invoice":"I-2","due_date":"2022-06-15","outstanding":90,"time":"2021-12-01T12:00:00Z"`)
	for _, status := range []string{"leave", "withdrawn", "transferred", "graduated", "deceased"} {
		records.add("enrolment", "was-"+status, `"term":"2021-SP","status":"enrolled"`)
		records.add("enrolment", "was-"+status, `"term":"2021-FA","status":%q`, status)
	}
	records.add("grades", id, `"term":"1999-FA","course":"C1","grade":"A"`)
	records["fees"] = append(records["fees"], "not JSON")
}
