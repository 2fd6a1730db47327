package testbed

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"termrisk/app"
	"termrisk/events"
	"termrisk/scoring"
	"termrisk/student"
)

// SmallCollege is a configuration in which only last term's GPA counts, so that a test can work out
// every flag by eye: the lowest quarter are flagged.
const SmallCollege = `
terms:
  - {id: T0, starts: 2020-01-13}
  - {id: T1, starts: 2020-08-24}
  - {id: T2, starts: 2021-01-11}
  - {id: S2, starts: 2021-06-01, optional: true}
  - {id: T3, starts: 2021-08-23}
  - {id: T9, starts: 2099-01-12}
grades: {numeric: {min: 0, max: 4, pass: 1}}
covariates: [gpa]
flags: {capacity: 25%}
`

// SmallModel fits SmallCollege's model, in which a lower GPA is a higher hazard. Variants differ in their id and slope.
func SmallModel(t testing.TB, rules *student.Rules, variant int) *scoring.Model {
	t.Helper()
	var rows []*student.Row
	for i := range 500 {
		gpa := i % 5
		row := &student.Row{Student: fmt.Sprint(i), Index: 2, Outcome: student.Stayed, Continuing: true}
		row.HasFeed[student.Grades], row.Covariates[student.GPA] = true, float64(gpa)
		for range rules.Attributes {
			row.Attributes = append(row.Attributes, student.NoValue())
		}
		if float64(i/5) < float64(40+variant)/math.Pow(2, float64(gpa)) {
			row.Outcome = student.Left
		}
		rows = append(rows, row)
	}
	model, err := scoring.Fit(t.Context(), rules, rows, scoring.FitOptions{Kind: scoring.DefaultKind})
	require.NoError(t, err)
	return model
}

// ID names the nth student of a small college.
func ID(n int) string { return fmt.Sprintf("student-%03d", n) }

// Status writes an enrolment record.
func Status(id, term, status string) string {
	return fmt.Sprintf(`{"student_id":%q,"term":%q,"status":%q}`, id, term, status)
}

// Grade writes a student's one grade in a term.
func Grade(id, term string, points float64) string {
	return fmt.Sprintf(`{"student_id":%q,"term":%q,"course":"C1","grade":%g}`, id, term, points)
}

// Class publishes students 0 to n-1: enrolled in two terms, with a grade in the first.
func (b *Bed) Class(n int, last, next string, gpa func(student int) float64) {
	b.t.Helper()
	var grades, enrolments []string
	for i := range n {
		grades = append(grades, Grade(ID(i), last, gpa(i)))
		enrolments = append(enrolments, Status(ID(i), last, "enrolled"), Status(ID(i), next, "enrolled"))
	}
	b.Send(b.Config.Topics.Of(student.Grades), grades...)
	b.Send(b.Config.Topics.Of(student.Enrolment), enrolments...)
}

// IDs names some students.
func IDs(numbers ...int) (ids []string) {
	for _, n := range numbers {
		ids = append(ids, ID(n))
	}
	return ids
}

// ByNumber is a GPA that rises with the student's number.
func ByNumber(n int) float64 { return float64(n) / 4 }

// EnrolledClass serves SmallCollege with 16 students enrolled in T1, of whom 0 to 3 have the lowest
// GPAs. The test goes on in parallel with others.
func EnrolledClass(t *testing.T) (*Bed, *Replica) {
	t.Helper()
	return class(t, (*Bed).Serve)
}

// OpenClass is EnrolledClass with T1 open.
func OpenClass(t *testing.T) (*Bed, *Replica) {
	t.Helper()
	b, replica := EnrolledClass(t)
	b.openFirstTerm()
	return b, replica
}

// SteppedClass is OpenClass on the fake clock.
func SteppedClass(t *testing.T) (*Bed, *Replica) {
	t.Helper()
	b, replica := class(t, func(b *Bed, model *scoring.Model) *Replica {
		return b.ServeStepped(app.Options{Model: model, NoMaintenance: true})
	})
	b.openFirstTerm()
	return b, replica
}

func class(t *testing.T, serve func(*Bed, *scoring.Model) *Replica) (*Bed, *Replica) {
	t.Helper()
	t.Parallel()
	b := New(t, SmallCollege)
	replica := serve(b, SmallModel(t, b.Config.Rules, 0))
	b.Class(16, "T0", "T1", ByNumber)
	return b, replica
}

func (b *Bed) openFirstTerm() {
	b.t.Helper()
	require.Equal(b.t, events.Completed, b.OpenTerm("T1", false).Status)
}
