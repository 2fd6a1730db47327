package dataset_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/student"
)

// Each of these tests is a fault that pipelines of this kind are known to have had. The one that
// needs the service, a re-import that raises new alerts, is with the commands' tests.

func TestNoAttendanceFeedIsNotPerfectAttendance(t *testing.T) {
	for _, yaml := range []string{"", "attendance: {records: absences, scheduled: 100}"} {
		assert.True(t, math.IsNaN(row(t, open(t, yaml, nil), "S", "SP").Covariates[student.AttendanceRate]), yaml)
	}
	vouchedFor := open(t, "attendance: {records: absences, scheduled: 100, complete_terms: [FA]}", nil)
	assert.ErrorContains(t, vouchedFor.Check(t.Context()), "FA is under attendance.complete_terms and has no attendance record at all")
}

func TestTwoMarksForOneMeetingAreNotResolvedAtRandom(t *testing.T) {
	for marks, want := range map[string]float64{
		"present,2024-09-02T11:00:00Z\nS,FA,M,absent,2024-09-02T10:00:00Z": 1, // the later time
		"absent,2024-09-02T10:00:00Z\nS,FA,M,present,2024-09-02T11:00:00Z": 1,
		"present,2024-09-02T10:00:00Z\nS,FA,M,absent,2024-09-02T10:00:00Z": 0, // then the later row, if it may
		"absent,\nS,FA,M,present,": 1,
	} {
		f := open(t, "files: {repeats: last}", files{"attendance.csv": "student_id,term,meeting,status,time\nS,FA,M," + marks})
		assert.InDelta(t, want, row(t, f, "S", "SP").Covariates[student.AttendanceRate], 0, marks)
	}
}

func TestLeaversWhoVanishFromTheExportAreOffTheRoster(t *testing.T) {
	f := open(t, "", files{"enrolment.csv": "student_id,term,status\nS,FA,enrolled\ngone,FA,enrolled\nS,SP,enrolled\n"})
	roster, err := f.Roster(t.Context(), 1)
	require.NoError(t, err)
	require.Len(t, roster, 1)
	assert.Equal(t, "S", roster[0].Student)
	assert.Equal(t, student.Left, row(t, f, "gone", "FA").Outcome)
}

func TestAMisspeltCodeMakesNobodyAbsent(t *testing.T) {
	f := open(t, `
sources:
  - {feed: attendance, file: roll.csv, fields: {student_id: id, term: term, meeting: day, status: {from: code, values: {PRESENT: present, ABSENT: absent}}}}`,
		files{"roll.csv": "id,term,day,code\n" + each(1000, "#,FA,1,PRESNET\n")})
	_, err := f.Table(t.Context())
	assert.ErrorContains(t, err, `roll.csv, line 2: status "PRESNET" is unknown`)
	checkup, err := f.Checkup(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, checkup.Inputs[0].Problems, 1)
	assert.Equal(t, 1000, checkup.Inputs[0].Problems[0].Count)
}

func TestTheYear2173DoesNotOutrankEveryCorrection(t *testing.T) {
	for _, time := range []string{"2173-01-05T00:00:00Z", "5 Jan 2173", "6406387200"} {
		f := open(t, "", files{"grades.csv": "student_id,term,course,grade,time\nS,FA,X,A,2024-12-20\nS,FA,X,F," + time})
		assert.Regexp(t, `grades.csv, line 3: time "2173-.*" is over a day in the future`, f.Check(t.Context()))
	}
}

func TestA17DigitIDIsNotRounded(t *testing.T) {
	const enrolment = "student_id,term,status\n21070000000000001,FA,enrolled\n21070000000000001,SP,enrolled\n"
	f := open(t, "", files{"enrolment.csv": enrolment, "grades.jsonl": `{"student_id":21070000000000001,"term":"FA","course":"X","grade":"B"}`})
	assert.InDelta(t, 3, row(t, f, "21070000000000001", "SP").Covariates[student.GPA], 0)
	f = open(t, "", files{"enrolment.csv": strings.ReplaceAll(enrolment, "21070000000000001", "2.107E+16")})
	assert.ErrorContains(t, f.Check(t.Context()), "has been rounded as a number")
}

func TestASatisfactoryIsNotAZero(t *testing.T) {
	c := row(t, open(t, "", files{"grades.csv": "student_id,term,course,grade\nS,FA,X,B\nS,FA,Y,S\n"}), "S", "SP").Covariates
	assert.Equal(t, []float64{3, 1, 2}, []float64{c[student.GPA], c[student.PassRate], c[student.Credits]})
}

func TestSkippingASummerTermIsNotLeaving(t *testing.T) {
	f := open(t, "", files{"enrolment.csv": "student_id,term,status\nS0,SU,enrolled\n" + each(5, "#,SP,enrolled\n#,FA2,enrolled\n")})
	assert.Equal(t, student.Stayed, row(t, f, "S1", "SP").Outcome)

	f.Config.Rules.Calendar.Terms[2].Optional = false
	checkup, err := f.Checkup(t.Context(), nil)
	require.NoError(t, err)
	assert.Contains(t, strings.Join(checkup.Doubts, "\n"), "SU has under half the students of the terms around it")
}

func TestAWrittenOffFeeIsNotOwed(t *testing.T) {
	f := open(t, `
sources:
  - feed: fees
    file: bills.csv
    unless: {state: written off}
    fields: &bill {student_id: id, invoice: nr, due_date: due, outstanding: amount, time: changed}
  - feed: fees
    file: bills.csv
    where: {state: written off}
    fields: {<<: *bill, outstanding: {value: 0}}`,
		files{"bills.csv": "id,nr,due,amount,state,changed\nS,I,2024-12-14,800,Open,2024-12-01\nS,I,2024-12-14,800,Written off,2025-03-01\n"})
	assert.InDelta(t, 1, row(t, f, "S", "SP").Covariates[student.MonthsInArrears], 0, "it was still owed then")
	assert.InDelta(t, 0, row(t, f, "S", "FA2").Covariates[student.MonthsInArrears], 0)
}
