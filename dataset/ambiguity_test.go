package dataset_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/dataset/starter"
	"termrisk/student"
)

const datedRoster = "student_id,term,status,time\n"

func TestWhatCouldMeanTwoThingsNamesItsSetting(t *testing.T) {
	for name, c := range map[string]struct {
		yaml  string
		given files
		says  string
	}{
		"two rosters": {
			"sources: [{feed: enrolment, file: enrolment.csv}, {feed: enrolment, file: law.csv}]",
			files{"law.csv": rosterHeader + "S,FA,withdrawn\nT,FA,enrolled\n"}, "repeats: any_enrolled",
		},
		"open invoices, mostly paid": {
			"sources: [{feed: fees, file: o*.csv}]",
			files{"o1.csv": ledgerHeader + each(4, "S,#,2024-10-01,70,2024-09-01\n"), "o2.csv": ledgerHeader + "S,S0,2024-10-01,20,2024-12-01\n"}, "snapshot: true",
		},
		"a charge and a later payment": {
			"files: {repeats: sum}", files{"fees.csv": ledgerHeader + "S,I,2024-10-01,700,2024-09-01\nS,I,2024-10-01,-50,2024-11-01\n"}, "key: COLUMN",
		},
		"a course dropped later": {
			"files: {repeats: any_enrolled}", files{"enrolment.csv": datedRoster + "S,FA,enrolled,2024-08-01\nS,FA,withdrawn,2024-10-01\n"}, "key: COLUMN",
		},
		"an export in parts": {
			rosters, files{"r1.csv": rosterHeader + "A,FA,enrolled\n", "r2.csv": rosterHeader + "B,FA,enrolled\n"}, "parts of one export",
		},
		"credits in one source only": {
			"sources: [{feed: grades, file: m.csv}]", files{"m.csv": gradesHeader + "S,FA,X,A,4\n", "grades.csv": gradesHeader + "S,FA,Y,F,\n"}, "blank_credits",
		},
		"grades that look like booleans": {
			"grades: {preset: us, letters: {N: {attempted: false}}}", files{"grades.csv": gradesHeader + "S,FA,X,F,3\nS,FA,X,N,3\n"}, "repeats: best",
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Contains(t, complaint(t, open(t, c.yaml, c.given)), c.says) })
	}
}

func TestRowsCombineAcrossIDsAndTheBestAcrossTimes(t *testing.T) {
	f := combined(t, "aliases: {old: S}\nfiles: {repeats: best}", "grades.csv", gradesHeader+"S,FA,X,D,3\nold,FA,X,B,3\n")
	assert.InDelta(t, 3, row(t, f, "S", "SP").Covariates[student.GPA], 0)
	f = combined(t, "aliases: {old: S}\nfiles: {repeats: any_enrolled}", "enrolment.csv", rosterHeader+"S,FA,withdrawn\nold,FA,enrolled\nS,SP,enrolled\n")
	assert.Equal(t, student.Stayed, row(t, f, "S", "FA").Outcome)
	f = combined(t, "files: {repeats: best}", "grades.csv", "student_id,term,course,grade,time\nS,FA,X,C,2024-12-10\nS,FA,X,F,2025-01-05\n")
	assert.InDelta(t, 2, row(t, f, "S", "SP").Covariates[student.GPA], 0)
}

func TestALaterSnapshotRescindsAWithdrawal(t *testing.T) {
	const other = datedRoster + "T,FA,enrolled,2024-08-01\n"
	const enrolled = other + "S,FA,enrolled,2024-08-01\nS,SP,enrolled,2025-01-02\n"
	for _, between := range []string{enrolled, other} {
		f := nightly(t, rosters, files{"enrolment.csv": rosterHeader}, "r1.csv", enrolled+"S,FA,withdrawn,2024-11-01\n", "r2.csv", between, "r3.csv", enrolled)
		assert.Equal(t, student.Stayed, row(t, f, "S", "FA").Outcome)
	}
}

func TestASnapshotCoversTheSessionsOfItsTerms(t *testing.T) {
	const kept = rosterHeader + "S,FA2,enrolled\nT,FA2,enrolled\nT,SP2,enrolled\n"
	f := open(t, "  - {id: SP2, starts: 2025-09-15, sessions: [early, late]}\n"+rosters,
		files{"enrolment.csv": rosterHeader, "r1.csv": kept + "S,late,enrolled\n", "r2.csv": kept})
	roster, err := f.Roster(t.Context(), f.Config.Rules.Calendar.Find("SP2"))
	require.NoError(t, err)
	require.Len(t, roster, 1)
	assert.Equal(t, "T", roster[0].Student)
}

func TestWhatASnapshotLacksKeepsItsPast(t *testing.T) {
	f := open(t, "sources: [{feed: students, file: p*.csv, snapshot: true}]", files{"p1.csv": "student_id,group\nS,Law\nT,Art\n", "p2.csv": "student_id,group\nT,Art\n"})
	assert.Equal(t, "Law", row(t, f, "S", "FA").Group)

	const other = ledgerHeader + "S,J,2024-09-01,0,2024-09-01\n"
	f = nightly(t, "sources: [{feed: fees, file: o-*.csv, snapshot: true}]", files{},
		"o-2024-12-31.csv", other+"S,I,2024-12-14,90,2024-09-01\n", "o-2025-05-31.csv", other)
	assert.InDelta(t, 1, row(t, f, "S", "SP").Covariates[student.MonthsInArrears], 0)
	assert.InDelta(t, 0, row(t, f, "S", "FA2").Covariates[student.MonthsInArrears], 0)
}

func TestALaterSnapshotCorrectsASpelling(t *testing.T) {
	const autumn = "student_id,term,status,group\nS,FA,enrolled,Law\n"
	given := files{"r1.csv": autumn + "S,SP,enrolled,LAW\n", "r2.csv": autumn + "S,SP,enrolled,Law\n"}
	assert.Equal(t, "Law", row(t, open(t, rosters, given), "S", "SP").Group)
	given["r2.csv"] = autumn
	assert.Contains(t, complaint(t, open(t, rosters, given)), "spelt both")
}

func TestExactIDsKeepCoursesApartInRetakes(t *testing.T) {
	for yaml, want := range map[string]float64{"exact_ids: true": 2, "exact_courses: true": 2, "exact_ids: true\nexact_courses: false": 4} {
		f := open(t, "grades: {retakes: latest}\n"+yaml, files{"grades.csv": gradesHeader + "S,FA,a0X,F,3\nS,SP,a0x,A,3\n"})
		assert.InDelta(t, want, row(t, f, "S", "FA2").Covariates[student.CumulativeGPA], 0, yaml)
	}
}

func TestASampleAcceptsARosterAndItsGraduatesAsPublished(t *testing.T) {
	const yaml = "sources: [{feed: enrolment, file: enrolment.csv}, {feed: enrolment, file: awards.csv}]"
	sent := messages(t, open(t, yaml, files{"awards.csv": rosterHeader + "S,FA2,graduated\n"}))
	assert.NoError(t, faultsOfTopic(t, yaml, "campus.enrolment", 0, sent...))
	assert.ErrorContains(t, faultsOfTopic(t, "", "campus.enrolment", 0, sent...), "different values")
}

func TestADraftAsksAboutRowsThatWouldHideEachOther(t *testing.T) {
	draft := func(given files) string {
		d, err := starter.Write(t.Context(), open(t, "", given).Dir)
		require.NoError(t, err)
		return d.Text
	}
	const header, asks = "student_id,term,course,grade,time,kind\nS,FA,X,D,2024-12-01,studio\n", "several rows for one fact, which differ in kind"
	assert.Contains(t, draft(files{"grades.csv": header + "S,FA,X,A,2024-12-05,seminar\n"}), asks)
	assert.Contains(t, draft(files{"grades.csv": header + "S,FA,X,D,2024-12-01,seminar\n"}), asks)
	assert.NotContains(t, draft(files{"grades.csv": header + "S,FA,X,A,2024-12-05,studio\nS,FA,Y,A,2024-12-05,seminar\n"}), "several rows")

	text := draft(files{"fees.csv": "student_id,invoice,due_date,charged\nS,I,2024-10-01,70\n"})
	assert.Contains(t, text, "outstanding:   # TODO")
	assert.NotContains(t, text, "has no column")
}
