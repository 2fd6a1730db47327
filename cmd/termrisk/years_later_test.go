package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnExitKnownToTheYearEndsTheRowBeforeIt(t *testing.T) {
	files := map[string]string{
		"termrisk.yaml": `
terms:
  - {id: F21, starts: 2021-08-30}
  - {id: S22, starts: 2022-01-10}
  - {id: F22, starts: 2022-08-22}
  - {id: S23, starts: 2023-01-09}
sources:
  - feed: enrolment
    file: awards.csv
    unless: {kind: END}
    fields: {student_id: id, term: {from: entry, years_later: years}, status: {value: graduated}, time: {value: 1990-01-01}}`,
		"enrolment.csv": "student_id,term,status\n" +
			"A,F21,enrolled\nA,S22,enrolled\n" +
			"B,F21,enrolled\nB,S22,enrolled\nB,F22,enrolled\nB,S23,enrolled\n" +
			"C,S22,enrolled\nC,F22,enrolled\n",
		"awards.csv": "kind,id,entry,years\nD,A,F21,1\nD,B,F21,1\nD,C,S22,2\nD,Z,F21,1\nEND,4\n",
	}
	outcomes := map[string][]string{}
	for _, row := range run(t, "table", "--data", writeFolder(t, files)).rows(t) {
		outcomes[row["student_id"]] = append(outcomes[row["student_id"]], row["outcome"])
	}
	assert.Equal(t, map[string][]string{
		"A": {"stayed", "graduated"},
		"B": {"stayed", "stayed", "stayed", ""}, // went on after a certificate
		"C": {"stayed", "graduated"},            // in a year that the calendar does not see out
	}, outcomes)

	for rows, fault := range map[string]string{
		"D,A,F21,0\n":   "needs a whole number of years from 1 to 100 in years",
		"D,A,F21,1.5\n": "needs a whole number",
		"D,A,F19,1\n":   `term "F19"`,
		"D,A\n":         "has 2 cells",
	} {
		files["awards.csv"] = "kind,id,entry,years\n" + rows
		assert.ErrorContains(t, try(t, "table", "--data", writeFolder(t, files)).err, fault)
	}
}
