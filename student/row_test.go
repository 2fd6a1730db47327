package student_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/student"
)

type values = map[student.Covariate]float64

var missing = math.NaN()

const (
	twoTerms   = "T0 enrolled; T1 enrolled; "
	threeTerms = twoTerms + "T2 enrolled; "
	retake     = threeTerms + "T0 course=C grade=B; T1 course=C grade=D"
	// T1 starts 60 days after the first of these is due, and 30 after the second.
	invoices = twoTerms + "- invoice=1 due_date=2020-11-11 outstanding=10; - invoice=2 due_date=2020-12-11 outstanding=90"
)

var covariateCases = []struct {
	name, records string
	change        func(*student.Rules)
	want          values
}{
	{
		name: "an entrant", records: "T1 enrolled; T1 course=C grade=A; T1 meeting=1 present",
		want: values{student.GPA: missing, student.AttendanceRate: missing, student.MonthsInArrears: missing, student.TermsAway: 0, student.FirstTermMonth: 1},
	},
	{
		name: "terms away", records: "T0 enrolled; T2 enrolled; T4 enrolled",
		want: values{student.TermsAway: 1, student.TotalTermsAway: 2, student.FirstTermMonth: 9},
	},
	{
		name:    "grades are weighted by credits",
		records: twoTerms + "T0 course=1 grade=A credits=3; T0 course=2 grade=D credits=1; T0 course=3 grade=W credits=4; T0 course=4 grade=AU credits=2",
		want:    values{student.GPA: 3.25, student.Credits: 8, student.PassRate: 0.5, student.DFWCount: 2, student.GPAChange: missing, student.EarlierCredits: 10},
	},
	{
		name:    "a summer counts only in the sums",
		records: threeTerms + "T0 course=1 grade=A credits=4; T1 course=2 grade=C credits=2; SU course=3 grade=F credits=2",
		want: values{
			student.GPA: 2, student.GPAChange: -2, student.CreditsChange: -2, student.CumulativeGPA: 2.5,
			student.EarlierCredits: 8, student.MeanTermCredits: 4, student.TermsSinceGrade: 0,
		},
	},
	{name: "a term without grades", records: threeTerms + "T0 course=C grade=A", want: values{student.GPA: missing, student.TermsSinceGrade: 1}},
	{name: "a retracted grade", records: twoTerms + "T0 course=1 grade=A; T0 course=2 grade=F; T0 course=2 deleted=true", want: values{student.GPA: 4}},
	{name: "every attempt", records: retake, want: values{student.CumulativeGPA: 2}},
	{name: "the latest attempt", records: retake, change: func(r *student.Rules) { r.Scale.Retakes = student.LatestAttempt }, want: values{student.CumulativeGPA: 1}},
	{name: "the best attempt", records: retake, change: func(r *student.Rules) { r.Scale.Retakes = student.BestAttempt }, want: values{student.CumulativeGPA: 3}},
	{
		name:    "late is there, and excused is not counted",
		records: twoTerms + "T0 meeting=1 present; T0 meeting=2 late; T0 meeting=3 absent; T0 meeting=4 absent; T0 meeting=5 excused",
		want:    values{student.AttendanceRate: 0.5},
	},
	{
		name:    "a course's totals replace its meetings",
		records: twoTerms + "T0 course=C meeting=1 absent; T0 course=C attended=3 scheduled=3; T0 course=D meeting=1 absent",
		want:    values{student.AttendanceRate: 0.75},
	},
	{
		name:    "a term's totals replace all else",
		records: threeTerms + "T0 attended=10 scheduled=10; T1 attended=2 scheduled=10; T1 course=C meeting=1 present",
		want:    values{student.AttendanceRate: 0.2, student.RecentAttendance: 0.6},
	},
	{
		name: "absences only", records: twoTerms + "T0 enrolled scheduled=5; T0 meeting=1 absent; T0 meeting=2 excused",
		change: func(r *student.Rules) { r.Attendance.Records = student.AbsencesOnly },
		want:   values{student.AttendanceRate: 0.75},
	},
	{
		name: "presences only", records: twoTerms + "T0 meeting=1 present",
		change: func(r *student.Rules) {
			r.Attendance = student.AttendanceRules{Records: student.PresencesOnly, Scheduled: []float64{4}}
		},
		want: values{student.AttendanceRate: 0.25},
	},
	{
		name: "no absences may be a silent feed", records: twoTerms + "T0 enrolled scheduled=5",
		change: func(r *student.Rules) { r.Attendance.Records = student.AbsencesOnly },
		want:   values{student.AttendanceRate: missing},
	},
	{
		name: "unless the term is complete", records: twoTerms + "T0 enrolled scheduled=5",
		change: func(r *student.Rules) {
			r.Attendance = student.AttendanceRules{Records: student.AbsencesOnly, Complete: []int{0}}
		},
		want: values{student.AttendanceRate: 1},
	},
	{name: "arrears date from the oldest invoice", records: invoices, want: values{student.MonthsInArrears: 2}},
	{name: "or from reaching the floor", records: invoices, change: func(r *student.Rules) { r.Fees.Floor = 50 }, want: values{student.MonthsInArrears: 1}},
	{name: "days of grace", records: invoices, change: func(r *student.Rules) { r.Fees.GraceDays = 60 }, want: values{student.MonthsInArrears: 0}},
	{
		name: "a credit pays the oldest invoice", records: invoices + "; - invoice=3 due_date=2021-01-01 outstanding=-10",
		change: func(r *student.Rules) { r.Fees.ApplyCredits = true },
		want:   values{student.MonthsInArrears: 1},
	},
	{name: "a figure beats invoices", records: invoices + "; T0 months_in_arrears=7", want: values{student.MonthsInArrears: 7}},
}

func assertValue(t *testing.T, want, got float64, about ...any) {
	t.Helper()
	assert.InDelta(t, want, got, 1e-12, about...) // NaN matches only NaN
}

func TestCovariates(t *testing.T) {
	for _, c := range covariateCases {
		rules := newRules()
		if c.change != nil {
			c.change(rules)
		}
		row := lastRow(load(t, rules, c.records), student.Latest)
		for covariate, want := range c.want {
			assertValue(t, want, row.Covariates[covariate], "%s: %s", c.name, covariate)
		}
	}
}

func TestFittingSeesOnlyWhatWasKnownAtTheStart(t *testing.T) {
	const invoice = "- invoice=1 due_date=2020-12-11 "
	for _, c := range []struct {
		records         string
		covariate       student.Covariate
		latest, atStart float64
		visibility      student.FeedVisibility
	}{
		{"T0 course=C grade=F time=2020-12-20; T0 course=C grade=A time=2021-02-01", student.GPA, 4, 0, student.FeedVisibility{Facts: 1}},
		{"T0 course=C grade=A time=2021-02-01", student.GPA, 4, missing, student.FeedVisibility{Facts: 1, Hidden: 1}},
		{"T0 course=C grade=A", student.GPA, 4, 4, student.FeedVisibility{Facts: 1}},
		{"T0 meeting=1 present; T0 meeting=2 absent time=2021-02-01", student.AttendanceRate, 0.5, 1, student.FeedVisibility{Facts: 2, Hidden: 1}},
		{invoice + "outstanding=9", student.MonthsInArrears, 1, missing, student.FeedVisibility{Facts: 1, Undated: 1}},
		{invoice + "outstanding=9 time=2021-02-01", student.MonthsInArrears, missing, missing, student.FeedVisibility{Facts: 1, Hidden: 1}},
		{invoice + "outstanding=9 time=2020-12-01;" + invoice + "outstanding=0 time=2021-02-01", student.MonthsInArrears, 1, 1, student.FeedVisibility{Facts: 1}},
	} {
		history := load(t, newRules(), twoTerms+c.records)
		assertValue(t, c.latest, lastRow(history, student.Latest).Covariates[c.covariate], c.records)
		assertValue(t, c.atStart, lastRow(history, student.AtStart).Covariates[c.covariate], c.records)
		assert.Equal(t, c.visibility, history.Visibility(1)[c.covariate.Feed()], c.records)
	}
}

func TestGroupAndAttributesCarryOn(t *testing.T) {
	for _, c := range []struct {
		records, group string
		age            float64
	}{
		{"T0 enrolled group=Arts age=18; T1 enrolled", "Arts", 18},
		{"T0 enrolled group=Arts age=18; T1 enrolled group=Law", "Law", 18},
		{"T0 enrolled group=Arts time=2020-08-01; T0 enrolled group=Law time=2020-10-01", "Arts", missing},
		{"T0 enrolled group=Arts time=2020-09-05; T0 enrolled group=Law time=2020-10-01", "Arts", missing}, // registered late
		{"T0 enrolled group=Arts age=18; T0 age=18 deleted=true", "Arts", missing},
	} {
		row := lastRow(load(t, newRules(), c.records), student.AtStart)
		assert.Equal(t, c.group, row.Group, c.records)
		assertValue(t, c.age, row.Attributes[0].Number, c.records)
	}
}

func TestWhichFeedsCoverATermAndTheRowAfterIt(t *testing.T) {
	type feeds = [student.FeedCount]bool
	for records, want := range map[string]feeds{
		"T0 course=C grade=A":                           {student.Enrolment: true, student.Grades: true},
		"T0 course=C deleted=true":                      {student.Enrolment: true},
		"T0 meeting=1 excused":                          {student.Enrolment: true, student.Attendance: true},
		"T0 attended=1 scheduled=2":                     {student.Enrolment: true, student.Attendance: true},
		"T0 months_in_arrears=0":                        {student.Enrolment: true, student.Fees: true},
		"- invoice=1 due_date=2020-12-11 outstanding=0": {student.Enrolment: true, student.Fees: true},
	} {
		history := load(t, newRules(), twoTerms+records)
		byTerm, ever := history.Coverage(nil)
		assert.Equal(t, want, byTerm[0].Has, records)
		assert.Equal(t, want, ever, records)
		assert.Equal(t, want, lastRow(history, student.Latest).HasFeed, records)
	}
}
