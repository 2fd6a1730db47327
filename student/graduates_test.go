package student_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"termrisk/student"
)

func TestMissingDegreesShowInTheShapeOfLeaving(t *testing.T) {
	terms := []string{"T0", "T1", "T2", "T3", "T4"}
	for _, c := range []struct {
		name string
		// stays gives how many of an intake stay for one term, for two, and so on.
		stays, seniors []int
		want           string
	}{
		{name: "a young college", stays: []int{5, 5, 5, 5, 80}},
		{name: "a hard first year", stays: []int{8, 32, 5, 5, 50}},
		{name: "a small college by chance", stays: []int{1, 1, 4, 0, 4}},
		{name: "a one-year degree", stays: []int{5, 95}, want: "100% of students go after their term 2, against 5%"},
		{name: "a short programme beside a long one", stays: []int{5, 5, 36, 4, 50}, want: "40% of students go after their term 3"},
		{name: "seniors of unknown standing", stays: []int{5, 5, 5, 5, 80}, seniors: []int{90, 90, 90, 90, 5}, want: "already there in the first term"},
	} {
		rules := newRules()
		var careers []student.Career
		admit := func(entry int, stays []int) {
			for length, count := range stays {
				history := load(t, rules, strings.Join(terms[entry:min(entry+length+1, len(terms))], " enrolled; ")+" enrolled")
				for range count {
					careers = append(careers, history.Career(fmt.Sprint(len(careers)), student.AtStart))
				}
			}
		}
		admit(0, c.seniors)
		for entry := range terms {
			admit(entry, c.stays)
		}
		table := student.NewTable(rules, careers, day("2030-01-01"))
		if c.want == "" {
			assert.NoError(t, table.CheckGraduates(), c.name)
			continue
		}
		assert.ErrorContains(t, table.CheckGraduates(), c.want, c.name)
		rules.NoGraduates = true
		assert.NoError(t, table.CheckGraduates(), c.name)
	}
}

// yearly makes a college of nine terms, a year apart, from the records of each kind of student.
func yearly(t *testing.T, countByRecords map[string]int) *student.Table {
	rules := newRules()
	var terms []student.Term
	for n := range 9 {
		terms = append(terms, student.Term{ID: fmt.Sprint("T", n), Starts: day("2010-09-01").AddDate(n, 0, 0)})
	}
	rules.Calendar = student.NewCalendar(terms, time.UTC, 14)
	var careers []student.Career
	for records, count := range countByRecords {
		for range count {
			careers = append(careers, load(t, rules, records).Career(fmt.Sprint(len(careers)), student.AtStart))
		}
	}
	return student.NewTable(rules, careers, day("2030-01-01"))
}

func enrolledIn(terms ...int) string {
	records := fmt.Sprintf("T%d enrolled term_index=1", terms[0])
	for _, term := range terms[1:] {
		records += fmt.Sprintf("; T%d enrolled", term)
	}
	return records
}

func TestAYearAwayIsNoSignOfDegrees(t *testing.T) {
	table := yearly(t, map[string]int{enrolledIn(0, 1, 2, 3, 4, 5): 50, enrolledIn(0, 1, 2, 5): 50, enrolledIn(0): 3, enrolledIn(0, 1): 30})
	assert.NoError(t, table.CheckGraduates())
}

func TestYearsWithoutADegreeStopAFitOnceTheFirstIntakeCouldHaveFinished(t *testing.T) {
	assert.NoError(t, yearly(t, map[string]int{enrolledIn(0, 1, 2, 3, 4, 5, 6, 7): 50}).CheckGraduates())
	assert.ErrorContains(t, yearly(t, map[string]int{enrolledIn(0, 1, 2, 3, 4, 5, 6, 7, 8): 50}).CheckGraduates(), "9 terms have rows")
}
