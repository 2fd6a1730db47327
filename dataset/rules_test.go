package dataset_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/student"
)

func TestRetakePolicies(t *testing.T) {
	const letters = "student_id,term,course,grade,credits\nS,FA,X,F,4\nS,FA,Y,A,2\nS,FA,Z,C,2\nS,SP,X,B,4\nS,SP,Z,W,2\nS,SU,Y,D,2\n"
	const german = "student_id,term,course,grade\nS,FA,X,1.7\nS,SP,X,3.0\n"
	for _, c := range []struct {
		yaml, grades string
		want         float64
	}{
		{"grades: {retakes: all}", letters, (0 + 8 + 4 + 12 + 2) / 14.0},
		{"grades: {retakes: latest}", letters, (12 + 2 + 4) / 8.0},
		{"grades: {retakes: best}", letters, (12 + 8 + 4) / 8.0},
		{"grades: {retakes: best, preset: germany}", german, 1.7},
	} {
		assert.InDelta(t, c.want, row(t, open(t, c.yaml, files{"grades.csv": c.grades}), "S", "FA2").Covariates[student.CumulativeGPA], 1e-12, c.yaml)
	}
}

func TestFeeRules(t *testing.T) {
	// At the start of SP: a fine 120 days overdue, tuition 60 days, a bill 6 days, and a credit.
	const fees = "student_id,invoice,due_date,outstanding,time\n" +
		"S,fine,2024-09-15,0.10,2024-12-01\nS,tuition,2024-11-14,900.20,2024-12-01\nS,bill,2025-01-07,50,2024-12-01\nS,aid,2024-12-01,-900.30,2024-12-01\n"
	for yaml, months := range map[string]float64{
		"{}": 4, "{floor: 25}": 2, "{floor: 950.30}": 0.2, "{floor: 951}": 0, "{grace_days: 119}": 4, "{grace_days: 120}": 0,
		"{apply_credits: true}": 0.2, "{apply_credits: true, grace_days: 7}": 0,
	} {
		assert.InDelta(t, months, row(t, open(t, "fees: "+yaml, files{"fees.csv": fees}), "S", "SP").Covariates[student.MonthsInArrears], 1e-12, yaml)
	}
}

func TestAttendanceFromAFeedThatLeavesMeetingsOut(t *testing.T) {
	const enrolment = "student_id,term,status,scheduled\nS,FA,enrolled,11\nS,SP,enrolled,99\n" +
		"T,FA,enrolled,\nT,SP,enrolled,\nsilent,FA,enrolled,\nsilent,SP,enrolled,\n"
	const absences = "student_id,term,meeting,status\nS,FA,1,absent\nS,FA,2,late\nS,FA,3,excused\nT,FA,1,absent\n"
	const presences = "student_id,term,meeting,status\nS,FA,1,present\nS,FA,1,present\nS,FA,2,late\nS,FA,3,excused\nT,FA,1,present\n"
	missing := math.NaN()
	for _, c := range []struct {
		yaml, marks string
		want        [3]float64
	}{
		{"{records: absences}", absences, [3]float64{0.9, missing, missing}},
		{"{records: absences, scheduled: 4}", absences, [3]float64{0.9, 0.75, missing}},
		{"{records: absences, scheduled: {FA: 4}, complete_terms: [FA]}", absences, [3]float64{0.9, 0.75, 1}},
		{"{records: presences, scheduled: 4}", presences, [3]float64{0.2, 0.25, missing}},
		{"{records: presences, scheduled: 4, complete_terms: [FA]}", presences, [3]float64{0.2, 0.25, 0}},
		{"{records: presences, scheduled: 1}", presences + "T,FA,2,present\n", [3]float64{0.2, 1, missing}},
	} {
		f := open(t, "attendance: "+c.yaml, files{"enrolment.csv": enrolment, "attendance.csv": c.marks})
		for i, id := range []string{"S", "T", "silent"} {
			assert.InDelta(t, c.want[i], row(t, f, id, "SP").Covariates[student.AttendanceRate], 1e-12, "%s in %s", id, c.yaml)
		}
	}
}

func TestAFeedOfAbsencesAloneIsNotReadAsZero(t *testing.T) {
	given := files{
		"enrolment.csv":  "student_id,term,status\n" + each(10, "#,FA,enrolled\n#,SP,enrolled\n"),
		"attendance.csv": "student_id,term,meeting,status\n" + each(10, "#,FA,1,absent\n#,FA,2,late\n"),
	}
	assert.ErrorContains(t, open(t, "", given).Check(t.Context()), "set attendance.records to absences")
	assert.ErrorContains(t, open(t, "attendance: {records: absences}", given).Check(t.Context()), "nothing says how many meetings 10 students had")
	assert.NoError(t, open(t, "attendance: {records: all}", given).Check(t.Context()))
}
