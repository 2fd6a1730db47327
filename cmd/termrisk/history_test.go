package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCovariatesOfLongerHistory(t *testing.T) {
	dir := writeFolder(t, map[string]string{
		"termrisk.yaml": `
terms:
- {id: A, starts: 2020-01-10}
- {id: summer, starts: 2020-06-01, optional: true}
- {id: B, starts: 2020-09-01}
- {id: C, starts: 2021-01-10}
- {id: D, starts: 2021-09-01}
- {id: E, starts: 2022-01-10}
covariates: [earlier_credits, mean_term_credits, credits_change, terms_since_grade, recent_attendance, total_terms_away, first_term_month]
`,
		"enrolment.csv": "student_id,term,status,term_index\ns,A,enrolled,1\ns,B,enrolled,\ns,D,enrolled,\ns,E,enrolled,\n",
		"grades.csv": "student_id,term,course,grade,credits,time\ns,A,x,B,12,\ns,summer,y,A,3,\ns,B,z,C,9,\n" +
			"s,B,late,A,30,2022-02-01T00:00:00Z\ns,E,own,A,50,\n",
		"attendance.csv": "student_id,term,attended,scheduled\ns,A,9,10\ns,D,5,10\ns,E,0,10\n",
	})
	assert.Equal(t, `student_id,term,term_index,earlier_credits,mean_term_credits,credits_change,terms_since_grade,recent_attendance,total_terms_away,first_term_month,outcome,departed
s,A,1,,,,,,0,1,stayed,0
s,B,2,15,15,,0,0.9,0,1,,
s,D,3,24,12,-3,1,0.9,1,1,stayed,0
s,E,4,24,8,,2,0.7,1,1,,
`, run(t, "table", "--data", dir).stdout)
}
