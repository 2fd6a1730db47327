package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInitAsksAboutAKeyThatRepeats(t *testing.T) {
	d := draftOf(t, map[string]string{
		"enrolment.csv": twoTerms,
		"results.csv":   "Student,Term,Course,Component,Grade\nK7,2022FA,B1,LEC,C\nK7,2022FA,B1,LAB,A\n",
	}).dateTerms()
	assert.Regexp(t, `results.csv, line 2 .* line 3 .*Component.*repeats`, d.todos())
	assert.NotContains(t, d.text(), "K7", "a configuration is passed around, so it names no student")
	assert.ErrorContains(t, d.refusal(), "Component")

	d.edit("file: results.csv\n", "file: results.csv\n    key: Component\n")
	assert.Equal(t, []string{"", "3"}, d.column("gpa"))
}
