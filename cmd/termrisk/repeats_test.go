package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/student"
)

func TestTheServiceGetsCombinedRowsAndASnapshotsRetractions(t *testing.T) {
	const roster = "student_id,term,status,crn\nA,FA,enrolled,1\nA,FA,withdrawn,2\nB,FA,enrolled,1\nA,SP,enrolled,3\n"
	dir := writeFolder(t, map[string]string{
		"termrisk.yaml": `
terms: [{id: FA, starts: 2024-08-26, trigger: event}, {id: SP, starts: 2025-01-13, trigger: event}]
covariates: [gpa]
sources:
  - {feed: enrolment, file: roster-*.csv, snapshot: true, repeats: any_enrolled}
  - {feed: grades, file: grades.csv, repeats: best}
`,
		"roster-9.csv": roster + "B,SP,enrolled,3\n",
		"grades.csv":   "student_id,term,course,grade\nA,FA,X,B\nA,FA,X,F\n",
	})
	o := operate(t, dir)
	o.run("publish", "--data", dir)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "roster-10.csv"), []byte(roster), 0o600))
	o.run("publish", "--data", dir)

	const want = "student_id,term,term_index,gpa,outcome,departed\nA,FA,,,stayed,0\nA,SP,,3,,\nB,FA,,,left,1\n"
	assert.Equal(t, want, run(t, "table", "--data", dir).stdout)
	assert.Equal(t, want, o.run("table").stdout)
	assert.Contains(t, o.run("check").stdout, "No problems.")

	o.Send(o.Config.Topics.Of(student.Fees),
		`{"student_id":"A","invoice":"I","due_date":"2024-10-01","outstanding":70,"time":"2024-09-01T00:00:00Z","instalment":1}`,
		`{"student_id":"A","invoice":"I","due_date":"2024-10-01","outstanding":30,"time":"2024-09-01T00:00:00Z","instalment":2}`)
	checked := o.try("check")
	require.Error(t, checked.err)
	assert.Contains(t, checked.stdout, "What tells them apart, and is not read, is instalment.")
}

func TestAnExportReadsWhateverTheServiceWasSent(t *testing.T) {
	o := operate(t, writeFolder(t, map[string]string{"termrisk.yaml": "terms: [{id: FA, starts: 2024-08-26, trigger: event}]\n"}))
	o.Send(o.Config.Topics.Of(student.Enrolment),
		`{"student_id":"A","term":"FA","status":"enrolled","time":"2024-09-01T00:00:00Z"}`,
		`{"student_id":"A","term":"FA","status":"withdrawn","time":"2024-09-01T00:00:00Z"}`,
		`{"student_id":"a","term":"FA","status":"enrolled"}`)
	out := filepath.Join(t.TempDir(), "copy")
	o.run("export", "--out", out)
	assert.Equal(t, o.run("table").stdout, run(t, "table", "--data", out).stdout)
}
