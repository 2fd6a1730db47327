package dataset_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/dataset"
)

const details = "attributes:\n  entry_marks: {type: number, domain: academic}\n  town: {type: category, domain: social}\n"

// described gives S's group and attributes in each required term.
func described(t *testing.T, f *dataset.Folder) (terms []string) {
	t.Helper()
	for _, term := range []string{"FA", "SP", "FA2"} {
		r := row(t, f, "S", term)
		terms = append(terms, fmt.Sprint(r.Group, " ", r.Attributes[0].Number, " ", r.Attributes[1].Text))
	}
	return terms
}

func TestTheStudentTableHoldsWhereEnrolmentSaysNothing(t *testing.T) {
	always := []string{"Arts 71 Leeds", "Arts 71 Leeds", "Arts 71 Leeds"}
	for name, c := range map[string]struct {
		yaml  string
		given files
		want  []string
	}{
		"alone":         {"", files{"students.csv": "Student ID,Name,Group,Entry marks,Town\nS,,Arts,71,Leeds\nblank,,,,\n"}, always},
		"as JSON lines": {"", files{"students.jsonl": `{"student_id":"X"}` + "\n" + `{"student_id":"S","group":"Arts","entry_marks":71,"town":"Leeds"}`}, always},
		"through a source": {
			"sources: [{feed: students, file: people.csv, fields: {student_id: ID, group: MAJOR, entry_marks: HS, town: CITY}}]",
			files{"people.csv": "ID,MAJOR,HS,CITY\nS,Arts,71,Leeds\n"}, always,
		},
		"until an enrolment record gives a value, which carries on": {"", files{
			"students.csv":  "student_id,group,entry_marks,town\nS,Arts,71,Leeds\n",
			"enrolment.csv": "student_id,term,status,group,town\nS,FA,enrolled,,\nS,SP,enrolled,Law,\nS,FA2,enrolled,,York\n",
		}, []string{"Arts 71 Leeds", "Law 71 Leeds", "Law 71 York"}},
		"as it stood at each term's start": {"", files{"students.csv": "student_id,time,group,entry_marks,town,deleted\n" +
			"S,2025-03-01,,,x,true\nS,2024-12-01,Law,,,\nS,2024-08-30,Arts,71,Leeds,\n",
		}, []string{"Arts 71 Leeds", "Law 71 Leeds", "Law 71 "}},
		"until all of it is retracted": {"", files{"students.csv": "student_id,time,group,entry_marks,town,deleted\n" +
			"S,2024-08-01,Arts,71,Leeds,\nS,2025-03-01,,,,true\n",
		}, []string{"Arts 71 Leeds", "Arts 71 Leeds", " NaN "}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, described(t, open(t, details+c.yaml, c.given))) })
	}
}

func TestAStudentOnlyInTheStudentTableHasNoRowAndIsNoProblem(t *testing.T) {
	f := open(t, details, files{"students.csv": "student_id,town\nS,Leeds\napplicant,York\n"})
	table, err := f.Table(t.Context())
	require.NoError(t, err)
	assert.Len(t, table.Rows, 3)
	checkup, err := f.Checkup(t.Context(), nil)
	require.NoError(t, err)
	require.NoError(t, checkup.Err())
	assert.Empty(t, checkup.Doubts)
}

func TestAFileThatOnlySharesItsNameWithTheStudentTableIsNotRead(t *testing.T) {
	for name, given := range map[string]files{
		"no id":       {"students.csv": "name,street,town\nx,1 High St,Leeds\nragged\n"},
		"no field":    {"students.csv": "student_id,street\nS,1 High St\nS,2 Low St\n"},
		"JSON, no id": {"students.jsonl": `{"name":"x"}`},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, details, given)
			assert.Equal(t, []string{" NaN ", " NaN ", " NaN "}, described(t, f))
			checkup, err := f.Checkup(t.Context(), nil)
			require.NoError(t, err)
			require.Len(t, checkup.Doubts, 1)
			assert.Contains(t, checkup.Doubts[0], "is not read: it lacks student_id, or has no other field of the students feed")
		})
	}
}

func TestAStudentTableThatWouldMissItsStudentsIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"EMPLID,town\nS,Leeds\n":           "the header has no column student_id",
		"student_id,town\ns,Leeds\n":       `"s"`,
		"student_id,entry_marks\nS,high\n": "students.csv, line 2: entry_marks",
	} {
		assert.ErrorContains(t, open(t, details, files{"students.csv": text}).Check(t.Context()), want)
	}
}
