package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// halves has a term, FA, whose first session's id sorts after its second's.
const halves = `terms:
  - {id: SP, starts: 2023-01-09}
  - {id: FA, starts: 2023-08-21, sessions: [early, {id: Autumn-late, starts: 2023-10-16}]}
  - {id: SP2, starts: 2024-01-08}
covariates: [gpa, cumulative_gpa, credits, attendance, months_in_arrears]
attributes: {major: {type: category, domain: academic}}
`

// rowsOfS gives S's rows by term. The files' rows are tried in both orders, which must agree.
func rowsOfS(t *testing.T, yaml string, files map[string]string) map[string]map[string]string {
	t.Helper()
	var tables [2]result
	for order := range tables {
		folder := map[string]string{"termrisk.yaml": halves + yaml}
		for name, text := range files {
			lines := strings.Fields(text)
			if order == 1 {
				slices.Reverse(lines[1:])
			}
			folder[name] = strings.Join(lines, "\n")
		}
		tables[order] = run(t, "table", "--data", writeFolder(t, folder))
	}
	require.Equal(t, tables[0].stdout, tables[1].stdout)
	byTerm := map[string]map[string]string{}
	for _, row := range tables[0].rows(t) {
		if row["student_id"] == "S" {
			byTerm[row["term"]] = row
		}
	}
	return byTerm
}

func TestSessionsMakeOneStatusOfTheirTerm(t *testing.T) {
	const others = "student_id,term,status,time,deleted S,SP,enrolled,, L,SP,enrolled,, O,SP,enrolled,, O,FA,enrolled,, O,SP2,enrolled,, "
	const back = " S,SP2,enrolled,,"
	for name, c := range map[string]struct{ records, spring, autumn string }{
		"the second only":                  {"S,autumn-LATE,enrolled,," + back, "stayed", "stayed"},
		"drops the first":                  {"S,early,withdrawn,, S,Autumn-late,enrolled,," + back, "stayed", "stayed"},
		"drops the second, later":          {"S,early,enrolled,2023-08-01, S,Autumn-late,withdrawn,2023-11-01," + back, "stayed", "stayed"},
		"a leave from one":                 {"S,early,enrolled,, S,Autumn-late,leave,," + back, "stayed", "stayed"},
		"drops one beside the whole term":  {"S,FA,enrolled,, S,early,withdrawn,," + back, "stayed", "stayed"},
		"one is retracted":                 {"S,early,enrolled,2023-08-01, S,Autumn-late,enrolled,2023-08-01, S,Autumn-late,,2023-09-01,true" + back, "stayed", "stayed"},
		"the only one is retracted":        {"S,early,enrolled,2023-08-01, S,early,,2023-09-01,true", "left", "no row"},
		"drops both before they start":     {"S,early,withdrawn,2023-08-01, S,Autumn-late,withdrawn,2023-08-02,", "left", "no row"},
		"drops both, having begun":         {"S,early,enrolled,2023-07-01, S,early,withdrawn,2023-09-10, S,Autumn-late,withdrawn,2023-08-01," + back, "stayed", "left"},
		"began one, the other retracted":   {"S,early,enrolled,2023-07-01, S,early,withdrawn,2023-09-10, S,Autumn-late,,2023-08-01,true", "stayed", "left"},
		"drops one, on leave in the other": {"S,early,leave,, S,Autumn-late,withdrawn,," + back, "stayed", "no row"},
		"graduates after the second":       {"S,early,enrolled,, S,Autumn-late,graduated,,", "stayed", "graduated"},
		"transfers after the first":        {"S,early,enrolled,, S,Autumn-late,transferred,,", "stayed", "transferred"},
		"is back from a transfer":          {"S,early,transferred,, S,Autumn-late,enrolled,," + back, "stayed", "stayed"},
		"dies":                             {"S,early,deceased,, S,Autumn-late,enrolled,,", "stayed", "deceased"},
		"withdraws from the whole term":    {"S,FA,withdrawn,2023-09-10, S,Autumn-late,enrolled,2023-08-01," + back, "stayed", "left"},
		"and then enrols again":            {"S,FA,withdrawn,2023-09-10, S,Autumn-late,enrolled,2023-10-01," + back, "stayed", "stayed"},
	} {
		t.Run(name, func(t *testing.T) {
			rows := rowsOfS(t, "", map[string]string{"enrolment.csv": others + c.records})
			autumn := "no row"
			if rows["FA"] != nil {
				autumn = rows["FA"]["outcome"]
			}
			assert.Equal(t, []string{c.spring, c.autumn}, []string{rows["SP"]["outcome"], autumn})
		})
	}
}

func TestSessionsAddUpToTheirTerm(t *testing.T) {
	const enrolment = "student_id,term,status,major,scheduled S,early,enrolled,Arts,6 S,Autumn-late,enrolled,Law,4 S,SP2,enrolled,,"
	const attendance = "student_id,term,course,meeting,status,attended,scheduled "
	const retake = "student_id,term,course,grade,credits S,early,MATH,C,3 S,Autumn-late,MATH,A,1"
	for name, c := range map[string]struct{ yaml, file, text, column, want string }{
		"one course twice":            {"", "grades.csv", retake, "gpa", "2.5"},
		"its credits":                 {"", "grades.csv", retake, "credits", "4"},
		"the later is the retake":     {"grades: {retakes: latest}", "grades.csv", retake, "cumulative_gpa", "4"},
		"one meeting's name twice":    {"", "attendance.csv", attendance + "S,early,M,1,present,, S,Autumn-late,M,1,absent,,", "attendance", "0.5"},
		"each session's totals":       {"", "attendance.csv", attendance + "S,early,,,,6,6 S,Autumn-late,,,,1,4", "attendance", "0.7"},
		"totals for one session only": {"", "attendance.csv", attendance + "S,early,,,,3,3 S,early,M,,,0,9 S,early,M,1,absent,, S,Autumn-late,M,1,absent,,", "attendance", "0.75"},
		"a course's totals in one":    {"", "attendance.csv", attendance + "S,early,M,,,3,3 S,Autumn-late,M,1,absent,,", "attendance", "0.75"},
		"the whole term's totals":     {"", "attendance.csv", attendance + "S,FA,,,,1,4 S,early,,,,6,6", "attendance", "0.25"},
		"absences of all scheduled":   {"attendance: {records: absences}", "attendance.csv", attendance + "S,early,M,1,absent,,", "attendance", "0.9"},
		"arrears at the end":          {"", "fees.csv", "student_id,term,months_in_arrears S,early,1 S,Autumn-late,3", "months_in_arrears", "3"},
		"the whole term's arrears":    {"", "fees.csv", "student_id,term,months_in_arrears S,FA,2 S,Autumn-late,3", "months_in_arrears", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			rows := rowsOfS(t, c.yaml, map[string]string{"enrolment.csv": enrolment, c.file: c.text})
			assert.Equal(t, c.want, rows["SP2"][c.column])
			assert.Equal(t, []string{"Arts", "Law"}, []string{rows["FA"]["major"], rows["SP2"]["major"]})
		})
	}
}

func TestACalendarThatNeedsSessionsOrMisusesThemSaysSo(t *testing.T) {
	for terms, want := range map[string]string{
		"{id: FA, starts: 2023-08-21}, {id: FA1, starts: 2023-08-21}":                                          "list it under that term's sessions",
		"{id: FA, starts: 2023-08-21, sessions: [A]}, {id: SP, starts: 2024-01-08, sessions: [a]}":             "session a has the id of a term or another session",
		"{id: FA, starts: 2023-08-21, sessions: [{id: A, starts: 2023-08-01}]}":                                "session A must not start before FA",
		"{id: FA, starts: 2023-08-21, sessions: [{id: A, starts: 2024-02-01}]}, {id: SP, starts: 2024-01-08}":  "term SP must start after A",
		"{id: FA, starts: 2023-08-21, sessions: [{id: A, starts: soon}]}":                                      "session A needs starts as a date",
		"{id: FA, starts: 2023-08-21, sessions: [{starts: 2023-08-21}]}":                                       "a session of FA has no id",
		"{id: FA, starts: 2023-08-21, sessions: [{id: A, optional: true}]}":                                    `unknown key "optional"`,
		"{id: FA, starts: 2023-08-21, sessions: [A]}]\nattendance:\n  records: absences\n  complete_terms: [A": "A is a session; name its term, FA",
	} {
		dir := writeFolder(t, map[string]string{"termrisk.yaml": "terms: [" + terms + "]", "enrolment.csv": "student_id,term,status\n"})
		assert.ErrorContains(t, try(t, "table", "--data", dir).err, want)
	}
}
