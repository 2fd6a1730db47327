package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const wideCalendar = `terms:
  - {id: F21, starts: 2021-08-30}
  - {id: S22, starts: 2022-01-10}
  - {id: U22, starts: 2022-06-06, optional: true}
  - {id: F22, starts: 2022-08-22}
grades: {numeric: {min: 0, max: 4, pass: 1}}
covariates: [gpa, credits]
sources:
`

func wideTable(t *testing.T, sources, name, text string) result {
	t.Helper()
	return try(t, "table", "--data", writeFolder(t, map[string]string{"termrisk.yaml": wideCalendar + sources, name: text}))
}

func TestAWideRowGivesWhatItsLongRowsWould(t *testing.T) {
	long := run(t, "table", "--data", writeFolder(t, map[string]string{
		"termrisk.yaml": wideCalendar,
		"enrolment.csv": "student_id,term,status\n2,F21,enrolled\n2,S22,enrolled\n2,F22,enrolled\n3,S22,enrolled\n3,F22,enrolled\n4,F21,enrolled\n",
		"grades.csv":    "student_id,term,course,grade,credits\n2,F21,a,3.5,15\n2,S22,a,2.25,12\n3,S22,a,1.5,9\n4,F21,a,0.5,6\n",
	}))
	sources := func(file, eachTerm, fields string) string {
		shared := "file: " + file + ", each_term: " + eachTerm
		return "- {feed: enrolment, " + shared + ", unless: {In <term>: 0}, fields: {" + fields + ", status: {value: enrolled}}}\n" +
			"- {feed: grades, " + shared + ", unless: {GPA (<term>): 0}, fields: {" + fields + ", course: {value: <term>}, grade: GPA (<term>), credits: Units <term>}}"
	}
	const header = "id,entry,In a,GPA (a),Units a,In b,GPA (b),Units b,In c,GPA (c),Units c\n"
	const byCalendar = "2,,1,3.5,15,1,2.25,12,1,,\n3,,0,,,1,1.5,9,1,NA,NA\n4,,1,0.5,6,,,,0.0,0.00,0\n"
	const byEntry = "2,F21,1,3.5,15,1,2.25,12,1,,\n3,S22,1,1.5,9,1,,,0,,\n4,F21,1,0.5,6,,,,,,\n"
	for name, c := range map[string]struct{ file, eachTerm, fields, text string }{
		"labels with their terms": {"w.csv", "{a: F21, b: S22, c: F22}", "student_id: id", header + byCalendar},
		"labels that are ids": {"w.csv", "[F21, S22, F22]", "student_id: id",
			"id,entry,In F21,GPA (F21),Units F21,In S22,GPA (S22),Units S22,In F22,GPA (F22),Units F22\n" + byCalendar},
		"counted from entry": {"w.csv", "[a, b, c]", "student_id: id, term: entry", header + byEntry},
		"with their numbers": {"w.csv", "{c: 3, a: 1, b: 2}", "student_id: id, term: entry", header + byEntry},
		"one cohort, no ids": {"w.csv", "[a, b, c]", "student_id: $line, term: {value: F21}", header + byCalendar},
		"terms named in rows": {"w.jsonl", "[a, b, c]", "student_id: id, term: <term>", `{"id":2,"a":"F21","GPA (a)":3.5,"Units a":15,"b":"S22","GPA (b)":2.25,"Units b":12,"c":"F22","GPA (c)":null}
			{"id":3,"a":"S22","GPA (a)":1.5,"Units a":9,"b":"F22","GPA (b)":null}
			{"id":4,"a":"F21","GPA (a)":0.5,"Units a":6}`},
	} {
		t.Run(name, func(t *testing.T) {
			wide := wideTable(t, sources(c.file, c.eachTerm, c.fields), c.file, c.text)
			assert.NoError(t, wide.err)
			assert.Equal(t, long.stdout, wide.stdout)
		})
	}
}

func TestAWideSourceSaysWhatIsWrong(t *testing.T) {
	const text = "id,entry,s1,s2\nA,F21,enrolled,gone\nB,F22,enrolled,enrolled\n"
	for keys, want := range map[string]string{
		"each_term: [1, 2], fields: {student_id: id, term: entry, status: s<term>}":                  `line 2: status "gone" is unknown`,
		"each_term: {2: S22}, fields: {student_id: id, status: s<term>}":                             "(in the columns for 2)",
		"each_term: [1, 2], unless: {id: A}, fields: {student_id: id, term: entry, status: s<term>}": `line 3: term "F22" is not followed by enough terms`,
		"each_term: [1, 3], fields: {student_id: id, term: entry, status: s<term>}":                  "the header has no column s3",
		"each_term: [1, 2], fields: {student_id: id, status: s<term>}":                               `term "1" is not declared under terms; give each label its term`,
		"each_term: {1: F21}, fields: {student_id: id, term: entry, status: s<term>}":                "give 1 a number from 1 to",
		"each_term: [1, 1], fields: {student_id: id, term: entry, status: s<term>}":                  `lists "1" twice`,
		"each_term: [1, 2], fields: {student_id: id, term: entry, status: s1}":                       "needs a column or path with <term> in it",
		"each_term: {}, fields: {student_id: id, status: s<term>}":                                   "needs from 1 to 200 labels",
		"each_term: [1, 2]": "each_term needs fields",
		"topic: t, fields: {student_id: $line, term: entry, status: s1}": "$line tells rows apart only within one file",
	} {
		assert.ErrorContains(t, wideTable(t, "- {feed: enrolment, file: w.csv, "+keys+"}", "w.csv", text).err, want)
	}
}
