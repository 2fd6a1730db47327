package dataset_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/source"
	"termrisk/student"
)

const datedMarks = "student_id,term,course,grade,credits,time\n"

func TestRetractingANullGroupLeavesTheEnrolment(t *testing.T) {
	given := files{"enrolment.csv": "student_id,term,status,group,time,deleted\n" +
		"S,FA,enrolled,Law,2024-08-02,\nS,SP,enrolled,,2025-01-02,\nS,SP,,N/A,2025-01-06,true\nO,SP,enrolled,,,\n"}
	const translated = `sources: [{feed: enrolment, file: enrolment.csv, fields: {student_id: student_id, term: term, status: status,
  time: time, deleted: deleted, group: {from: group, values: {L: Law}, pass_through: true}}}]`
	for _, yaml := range []string{"", translated} {
		assert.Equal(t, student.Stayed, row(t, open(t, yaml, given), "S", "FA").Outcome)
	}
}

func TestAFailedLookupIsEmptyOnlyWhereAValueMayBeUnknown(t *testing.T) {
	for _, cells := range []string{"X,#N/A,3,", "X,#NV,3,", "X,A,#N/A,", "X,A,3,#N/D", "#N/A,A,3,"} {
		assert.ErrorContains(t, refusal(t, "", files{"grades.csv": datedMarks + "S,FA," + cells}), "is a formula that failed", cells)
	}
	const filtered = `sources: [{feed: grades, file: %s, where: {dropped: ""}}]`
	for name, text := range map[string]string{
		"g.csv":   "student_id,term,course,grade,dropped\nS,FA,X,A,#N/A\n",
		"g.jsonl": `{"student_id":"S","term":"FA","course":"X","grade":"A","dropped":"#N/A"}`,
	} {
		assert.ErrorContains(t, refusal(t, fmt.Sprintf(filtered, name), files{name: text}), "is a formula that failed", name)
	}
	f := open(t, details, files{"students.csv": "student_id,group,entry_marks,town\nS,#N/A,#N/A,#NV\n"})
	assert.Equal(t, " NaN ", described(t, f)[0])
}

func TestTotalsOfANullCourseDoNotStandForTheTerm(t *testing.T) {
	given := files{"attendance.csv": "student_id,term,course,attended,scheduled\nS,FA,ART1,30,30\nS,FA,N/A,0,10\n"}
	assert.InDelta(t, 0.75, spring(t, student.AttendanceRate, "", given), 0)
}

func withConfig(t *testing.T, f *dataset.Folder, yaml string) *dataset.Folder {
	t.Helper()
	var err error
	f.Config, err = config.Parse([]byte(yaml))
	require.NoError(t, err)
	return f
}

func TestTheTermsOwnRecordSpeaksForItsSessions(t *testing.T) {
	const terms = "terms: [{id: FA, starts: 2024-08-26, sessions: [F1, F2]}, {id: SP, starts: 2025-01-13, sessions: [S1, S2]}, {id: FA2, starts: 2025-08-25}]"
	for leaveAt, wantExits := range map[string]int{"2025-01-03": 1, "2025-03-03": 0} {
		f := open(t, "", files{"enrolment.csv": "student_id,term,status,time\n" +
			"S,S1,enrolled,2025-01-03\nS,SP,withdrawn,2025-02-03\nS,S2,leave," + leaveAt + "\nO,SP,enrolled,\nO,FA2,enrolled,\n"})
		table, err := withConfig(t, f, terms).Table(t.Context())
		require.NoError(t, err)
		exits := table.Select(func(r *student.Row) bool { return r.Student == "S" && r.Outcome == student.Left })
		assert.Len(t, exits, wantExits, leaveAt)
	}
	f := open(t, "", files{
		"enrolment.csv":  "student_id,term,status\nS,FA,enrolled\nS,SP,enrolled\n",
		"attendance.csv": "student_id,term,course,attended,scheduled\nS,FA,ART1,27,30\nS,F1,,1,10\n",
	})
	assert.InDelta(t, 0.9, row(t, withConfig(t, f, terms), "S", "SP").Covariates[student.AttendanceRate], 0)
}

func TestMoreLabelsOfSums(t *testing.T) {
	const marks = "student_id,term,course,grade\nS,FA,%s,B\nS,FA,%s,B\n"
	for _, label := range []string{"ART 110 Total", "Drawing 2 Totals", "Total Transfer", "CAREER_TOTAL", "Cum. GPA", "Term/Total", "Sous-total"} {
		assert.ErrorContains(t, refusal(t, "", files{"grades.csv": fmt.Sprintf(marks, "ART 110", label)}), "is the label of a sum", label)
	}
	assert.ErrorContains(t, refusal(t, "", files{"grades.csv": fmt.Sprintf(marks, "Semester GPA", "Overall GPA")}), "is the label of a sum")
	assert.NoError(t, refusal(t, "", files{"fees.csv": billHeader + bill("Spring 2025 Total Fees", "2024-10-15", "40") + bill("Gym", "2024-10-15", "4")}))
}

func TestAQuotedTextIsReadAsItIs(t *testing.T) {
	for _, course := range []string{"N/A", "NULL", "#N/A", "#REF!", "Total", "Total 2024", "Term GPA", "ART 1 Total", `="X"`, "1.2E+15", "ART1"} {
		cell := strings.ReplaceAll(source.Quote(course), `"`, `""`)
		f := open(t, "", files{"grades.csv": "student_id,term,course,grade\nS,FA,\" " + cell + "\",B\nS,FA,LAW1,B\n"})
		assert.Contains(t, messages(t, f)[0], fmt.Sprintf(`"course":%q`, course))
	}
}

func TestASheetIsNeitherLostNorJoinedOverOneColumn(t *testing.T) {
	marks := newWorkbook(t, markColumns, cells{"S", "FA", "X", "A", 1}).
		add("Evening", cells{"student_id", "term", "course", "Result"}, cells{"S", "FA", "Y", "F"})
	assert.ErrorContains(t, refusal(t, "", marks.as("grades.xlsx")), `"Evening" has the columns of "Sheet1" but for grade`)
	assert.InDelta(t, 4, spring(t, student.GPA, "sources: [{feed: grades, file: g.xlsx, sheet: Sheet1}]", marks.as("g.xlsx")), 0)

	totals := newWorkbook(t, cells{"student_id", "term", "course", "attended", "scheduled"}, cells{"S", "FA", "X", 9, 200}).
		add("Evening", cells{"student_id", "term", "course", "Attended (%)", "scheduled"}, cells{"S", "FA", "Y", 80, 200})
	assert.ErrorContains(t, refusal(t, "", totals.as("attendance.xlsx")), "they differ in the column attended")
}

func TestCreditsMayBeShownWithTheirUnit(t *testing.T) {
	for _, format := range []string{`0 "cr"`, `0.0" Cr. hrs"`, `#,##0\ \c\r`} {
		marks := newWorkbook(t, markColumns, cells{"S", "FA", "X", "A", 1.25}).format("E2", format)
		assert.InDelta(t, 1.25, spring(t, student.Credits, "", marks.as("grades.xlsx")), 0, format)
	}
}

func TestATableTakesAWholeNumberWithAFraction(t *testing.T) {
	const yaml = "sources: [{feed: students, file: p.csv, fields: {student_id: id, group: {from: school, values: {10: Law}, otherwise: Other}}}]"
	for code, want := range map[string]string{"10.0": "Law", "10.5": "Other", "100": "Other"} {
		assert.Equal(t, want, row(t, open(t, yaml, files{"p.csv": "id,school\nS," + code}), "S", "FA").Group)
	}
}

func TestALaterEmptyGradeTakesTheGradeBack(t *testing.T) {
	for emptiedAt, want := range map[string]float64{"2024-12-19": 4, "2024-12-10": 3, "2024-09-01": 3, "": 3} {
		given := files{"grades.csv": datedMarks + "S,FA,X,C,2,2024-12-10\nS,FA,X,,," + emptiedAt + "\nS,FA,Y,A,2,2024-12-10\n"}
		assert.InDelta(t, want, spring(t, student.GPA, "", given), 0, emptiedAt)
	}
}

func TestNAIsNoGradeOnANumericScale(t *testing.T) {
	given := files{"grades.csv": datedMarks + "S,FA,X,62,2,\nS,FA,Y,NA,0,\n"}
	assert.InDelta(t, 62, spring(t, student.GPA, "grades: {preset: uk}", given), 0)
	assert.ErrorContains(t, refusal(t, "", files{"grades.csv": datedMarks + "S,FA,Y,NA,3,\n"}), "grades.letters")
}

func TestJunkIsNoStudent(t *testing.T) {
	roster := func(id string) files {
		return files{"enrolment.csv": "student_id,term,status\n" + id + ",FA,enrolled\n"}
	}
	for _, id := range []string{"(blank)", "#n/a", "N/a", "none", "---", "#######", "Err:508"} {
		assert.ErrorContains(t, refusal(t, "", roster(id)), "line 2: student_id is missing", id)
	}
	for _, id := range []string{"Nan", "#12", "a-b", "nonesuch"} {
		assert.NoError(t, refusal(t, "", roster(id)), id)
	}
}

func TestOtherFilesNamedStudentsAreLeftAlone(t *testing.T) {
	for name, given := range map[string]files{
		"deleted is no detail": {"students.csv": "id,street,deleted\nS,1 High St,0\n"},
		"JSON with no detail":  {"students.json": `[{"id":"S","street":"1 High St"}]`},
		"two of them":          {"students.csv": "street\n1 High St\n", "students.txt": "to do\n"},
	} {
		assert.NoError(t, refusal(t, details, given), name)
	}
	f := open(t, "", files{"students.csv": "id,number,town\n41,S,Leeds\n", "g.csv": "who,term,course,grade\n41,FA,X,B\n"})
	path := filepath.Join(f.Dir, "termrisk.yaml")
	require.NoError(t, os.WriteFile(path, []byte(calendar+details+`sources: [{feed: grades, file: g.csv, fields: {term: term, course: course, grade: grade,
  student_id: {from: who, lookup: {file: students.csv, key: id, value: number}}}}]`), 0o600))
	var err error
	f.Config, err = config.Load(path)
	require.NoError(t, err)
	assert.InDelta(t, 3, row(t, f, "S", "SP").Covariates[student.GPA], 0)
}
