package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInitThenCheckLeadFromExportsToATable(t *testing.T) {
	dir := writeFolder(t, map[string]string{
		"Registrations 2024.csv": "Registry export\n\nStudent Number;Semester;Status;Programme;Gender\n" +
			"001;202410;Active;=Arts;F\n002;202410;Active;=Arts;F\n001;202420;Active;=Arts;F\n002;202420;X;=Arts;F\n",
		"results.jsonl": `{"student":"001","term_code":202410,"module":"M1","mark":"A"}` + "\n" + `{"student":"001","term_code":202410,"module":"M2","mark":"WF"}`,
		"absences.csv":  "Student,Term,Date,Mark\n001,202410,26 Aug 2024,A\n001,202410,13 Sep 2024,L\n",
		"notes.csv":     "a,b\n",
	})
	path := filepath.Join(dir, "termrisk.yaml")
	edit := func(old, replacement string) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Contains(t, string(text), old)
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600))
	}
	assert.Contains(t, run(t, "init", "--data", dir).stderr, "files: 3, TODOs: 5")
	assert.ErrorContains(t, try(t, "init", "--data", dir).err, "exists")

	assert.ErrorContains(t, try(t, "check", "--data", dir).err, "term 202420 needs starts")
	edit("YYYY-MM-DD", "2025-01-13")
	r := try(t, "check", "--data", dir)
	require.EqualError(t, r.err, "found 3 problems")
	for _, says := range []string{
		"enrolment, as CSV with semicolons and its header on line 3", "student_id (from Student Number)", "not read: Gender", "notes.csv is not read",
		`1 record: status "X" is unknown`, "Registrations 2024.csv, line 7", `1 record: grade "WF" is unknown`, "nothing says how many meetings",
	} {
		assert.Contains(t, r.stdout, says)
	}
	listed := try(t, "check", "--data", dir, "--list").rows(t)
	require.Len(t, listed, 3)
	assert.Equal(t, filepath.Join(dir, "results.jsonl")+", line 2", listed[0]["place"])

	edit("# X:", "X: withdrawn")
	edit("# WF:", "WF: 0")
	edit("# scheduled: 140", "scheduled: 10")
	edit("# gender: {", "gender: {")
	edit("# gender: Gender", "gender: Gender")
	assert.Regexp(t, `202410 +2 +50% +50% +-\n(?s:.*)No problems`, run(t, "check", "--data", dir).stdout)
	spring := run(t, "table", "--data", dir).rows(t)[1]
	assert.Equal(t, []string{"001", "0.9", "2", "F"}, []string{spring["student_id"], spring["attendance"], spring["gpa"], spring["gender"]})
}

func TestInitNeedsNoSourcesForNativeFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "college")
	run(t, "simulate", "--students", "50", "--seed", "1", "--out", dir)
	run(t, "init", "--data", dir, "--force")
	text, err := os.ReadFile(filepath.Join(dir, "termrisk.yaml"))
	require.NoError(t, err)
	assert.NotContains(t, string(text), "sources:")
	assert.Contains(t, string(text), "  - {id: ")
}

func TestCheckPointsAtAPathThatFindsNothing(t *testing.T) {
	dir := writeFolder(t, map[string]string{
		"termrisk.yaml": `
terms: [{id: FA, starts: 2024-08-26}]
sources:
  - {feed: grades, file: a.jsonl, fields: {student_id: id, term: term, course: c, grade: g, credits: untis}}
  - {feed: fees, file: a.jsonl, where: {knid: fee}}`,
		"a.jsonl": `{"id":"S","term":"FA","c":"X","g":"A","units":3}`,
	})
	report := run(t, "check", "--data", dir).stdout
	assert.Contains(t, report, "a.jsonl gives credits")
	assert.Contains(t, report, "a.jsonl is skipped")
	assert.Contains(t, report, "Ids in the grades feed with no enrolment: 1")
}

func TestAFormulaLikeIDStaysTextInOutput(t *testing.T) {
	dir := writeFolder(t, map[string]string{
		"termrisk.yaml": "terms: [{id: FA, starts: 2024-08-26}]\nattributes: {hall: {type: category, domain: social}}",
		"enrolment.csv": "student_id,term,status,hall\n=1+1,FA,enrolled,@north\n",
	})
	row := run(t, "table", "--data", dir).rows(t)[0]
	assert.Equal(t, []string{"'=1+1", "'@north"}, []string{row["student_id"], row["hall"]})
}
