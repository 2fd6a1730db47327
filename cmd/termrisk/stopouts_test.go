package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"termrisk/scoring/model"
)

// stopOutCollege has autumn intakes, a degree of six terms, and leavers of whom over half come back. Every
// student's whole career is drawn, so a test can cut the records short and still know how it ends.
type stopOutCollege struct {
	careers []career
}

// career is one student's terms, counted from the autumn of 1990.
type career struct {
	group     string
	terms     []int
	graduates bool
}

func termID(term int) string {
	return fmt.Sprintf("%d-%s", 1990+(term+1)/2, [...]string{"FA", "SP"}[term%2])
}

func dayOf(term int, inAutumn, inSpring string) string {
	return termID(term)[:5] + [...]string{inAutumn, inSpring}[term%2]
}

// newStopOutCollege moves everyone's log odds of leaving in each term by a draw with the spread swing.
func newStopOutCollege(seed uint64, years, intake int, swing float64) *stopOutCollege {
	const degreeTerms, returnRate = 6, 0.6
	random := rand.New(rand.NewPCG(seed, 15))
	shocks := make([]float64, 2*years+10*degreeTerms)
	for term := range shocks {
		shocks[term] = swing*random.NormFloat64() + 0.3*float64(term%2)
	}
	c := &stopOutCollege{}
	for n := range years * intake {
		student := career{group: [...]string{"Law", "Music"}[random.IntN(2)]}
		for term := 2 * (n / intake); ; term++ {
			student.terms = append(student.terms, term)
			if student.graduates = len(student.terms) == degreeTerms; student.graduates {
				break
			}
			if random.Float64() < model.Sigmoid(-1.3-0.15*float64(len(student.terms))+shocks[term]) {
				if random.Float64() > returnRate {
					break
				}
				term += 1 + random.IntN(3)
			}
		}
		c.careers = append(c.careers, student)
	}
	return c
}

// files gives the records up to and with a term.
func (c *stopOutCollege) files(last int) map[string]string {
	var config, enrolment strings.Builder
	config.WriteString("covariates: [terms_away]\nterms:\n")
	for term := range last + 1 {
		fmt.Fprintf(&config, "- {id: %s, starts: %s}\n", termID(term), dayOf(term, "09-01", "01-20"))
	}
	enrolment.WriteString("student_id,term,status,group,term_index,time\n")
	for n, student := range c.careers {
		for i, term := range student.terms {
			if term <= last {
				fmt.Fprintf(&enrolment, "s%d,%s,enrolled,%s,%d,%s\n", n, termID(term), student.group, i+1, dayOf(term, "08-20", "01-10"))
			}
		}
		if end := student.terms[len(student.terms)-1]; student.graduates && end <= last {
			fmt.Fprintf(&enrolment, "s%d,%s,graduated,,,%s\n", n, termID(end), dayOf(end, "12-20", "05-20"))
		}
	}
	return map[string]string{"termrisk.yaml": config.String(), "enrolment.csv": enrolment.String()}
}

func (c *stopOutCollege) folder(t *testing.T, last int) string {
	t.Helper()
	return writeFolder(t, c.files(last))
}

func (c *stopOutCollege) count(counts func(career) bool) (students float64) {
	for _, student := range c.careers {
		if counts(student) {
			students++
		}
	}
	return students
}
