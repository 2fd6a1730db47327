package dataset_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"termrisk/dataset"
	"termrisk/student"
)

const (
	gradesHeader = "student_id,term,course,grade,credits\n"
	ledgerHeader = "student_id,invoice,due_date,outstanding,time\n"
	rosterHeader = "student_id,term,status\n"
)

// complaint is why a folder does not read, without the folder's own name.
func complaint(t *testing.T, f *dataset.Folder) string {
	t.Helper()
	err := f.Check(t.Context())
	require.Error(t, err)
	return strings.ReplaceAll(err.Error(), f.Dir+string(filepath.Separator), "")
}

// everyRow prints the table, and the roster of each term.
func everyRow(t *testing.T, f *dataset.Folder) (lines []string) {
	t.Helper()
	table, err := f.Table(t.Context())
	require.NoError(t, err)
	rows := table.Select(func(*student.Row) bool { return true })
	for term := range f.Config.Rules.Calendar.Terms {
		roster, err := f.Roster(t.Context(), term)
		require.NoError(t, err)
		rows = append(rows, roster...)
	}
	for _, r := range rows {
		lines = append(lines, fmt.Sprint(r.Student, " ", r.Term, " ", r.Outcome, " ", r.Group, r.Covariates, r.Attributes))
	}
	slices.Sort(lines)
	return lines
}

// asPublished is a folder of the records that others publish in turn, read as the service reads them: the later wins.
func asPublished(t *testing.T, folders ...*dataset.Folder) *dataset.Folder {
	t.Helper()
	sent := files{}
	for _, f := range folders {
		require.NoError(t, f.Messages(t.Context(), func(feed student.Feed, _, value []byte) error {
			sent["sent-"+feed.String()+".jsonl"] += string(value) + "\n"
			return nil
		}))
	}
	var sources []string
	for name := range sent {
		sources = append(sources, fmt.Sprintf("{feed: %s, file: %s}", strings.TrimSuffix(name[len("sent-"):], ".jsonl"), name))
	}
	sent["enrolment.csv"] = rosterHeader
	f := open(t, "files: {repeats: last}\nsources: ["+strings.Join(sources, ", ")+"]", sent)
	f.Config.Rules = folders[0].Config.Rules
	f.Config.Aliases = folders[0].Config.Aliases
	return f
}

// combined opens a folder of one file, and requires the same rows of it in any order, and once it is published.
func combined(t *testing.T, yaml, name, text string) *dataset.Folder {
	t.Helper()
	f := open(t, yaml, files{name: text})
	want := everyRow(t, f)
	require.Equal(t, want, everyRow(t, asPublished(t, f)), "as published")
	lines := slices.Collect(strings.Lines(text))
	rows := lines[1:]
	slices.Reverse(rows)
	require.Equal(t, want, everyRow(t, open(t, yaml, files{name: strings.Join(lines, "")})), "reversed")
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	require.Equal(t, want, everyRow(t, open(t, yaml, files{name: strings.Join(lines, "")})), "shuffled")
	return f
}

func TestTwoRowsForOneFactNameBothLinesAndWhatTellsThemApart(t *testing.T) {
	book := excelize.NewFile()
	for i, cells := range [][]any{{"student_id", "term", "course", "grade", "Sitting"}, {"S", "FA", "X", "F", 1}, {"S", "FA", "X", "C", 2}} {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &cells))
	}
	workbook, err := book.WriteToBuffer()
	require.NoError(t, err)

	for name, c := range map[string]struct {
		yaml  string
		given files
		says  []string
	}{
		"a studio and its seminar": {
			"", files{"grades.csv": "student_id,term,course,grade,kind\nS,FA,ART,B,studio\nS,FA,X,A,\nS,FA,ART,D,seminar\n"},
			[]string{"grades.csv, line 2 and grades.csv, line 4", "with no time", "course ART in FA", "is not read, is kind.", "key: kind", "repeats: best", "files: {repeats: last}"},
		},
		"a workbook": {"", files{"grades.xlsx": workbook.String()}, []string{`row 2 and grades.xlsx, sheet "Sheet1", row 3`, "key: Sitting"}},
		"instalments": {
			"", files{"fees.csv": ledgerHeader + "S,I,2024-10-01,400,2024-09-01\nS,I,2024-12-01,400,2024-09-01\n"},
			[]string{"line 2 and fees.csv, line 3", "at the same time", "differ only in due_date.", "key: COLUMN", "repeats: sum"},
		},
		"JSON lines": {
			"", files{"fees.jsonl": `{"student_id":"S","term":"FA","months_in_arrears":1,"plan":{"name":"a"}}` + "\n" + `{"student_id":"S","term":"FA","months_in_arrears":0,"plan":{"name":"b"}}`},
			[]string{"fees.jsonl, line 1 and fees.jsonl, line 2", "is plan.name."},
		},
		"one line's list": {
			"sources: [{feed: grades, file: t.jsonl, each: marks, fields: {student_id: $envelope.id, term: {value: FA}, course: c, grade: g}}]",
			files{"t.jsonl": `{"id":"S","marks":[{"c":"X","g":"A","half":1},{"c":"Y","g":"B"},{"c":"X","g":"C","half":2}]}`},
			[]string{"key: half"},
		},
		"a row a course": {
			"", files{"enrolment.csv": "student_id,term,status,crn\nS,FA,enrolled,1\nS,FA,withdrawn,2\n"}, []string{"is crn.", "repeats: any_enrolled"},
		},
		"the student table": {"", files{"students.csv": "student_id,group\nS,Law\nS,Art\n"}, []string{"students.csv, line 2 and students.csv, line 3"}},
		"files of one source": {
			"sources: [{feed: grades, file: m*.csv}]", files{"m2.csv": gradesHeader + "S,FA,X,D,3\n", "m11.csv": gradesHeader + "S,FA,X,B,3\n"},
			[]string{"m2.csv, line 2 and m11.csv, line 2"},
		},
		"two sources": {
			"sources: [{feed: grades, file: resits.csv}]", files{"resits.csv": gradesHeader + "S,FA,X,C,3\n", "grades.csv": gradesHeader + "S,FA,X,F,3\n"},
			[]string{"resits.csv, line 2 and grades.csv, line 2"},
		},
		"a roster that would undo a graduation": {
			"sources: [{feed: enrolment, file: awards.csv}]", files{"awards.csv": rosterHeader + "S,SP,graduated\n"}, []string{"awards.csv, line 2 and enrolment.csv, line 3"},
		},
		"an attribute of two enrolled rows": {
			"attributes: {hours: {type: number, domain: academic}}\nfiles: {repeats: any_enrolled}",
			files{"enrolment.csv": "student_id,term,status,hours\nS,FA,enrolled,3\nS,FA,enrolled,4\n"}, []string{"(hours 3) and (hours 4)"},
		},
		"a way that does not suit the feed": {"files: {repeats: sum}", files{"grades.csv": gradesHeader + "S,FA,X,A,1\nS,FA,X,B,1\n"}, []string{"line 2 and"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, c.yaml, c.given)
			said := complaint(t, f)
			for _, words := range c.says {
				assert.Contains(t, said, words)
			}
			checkup, err := f.Checkup(t.Context(), nil)
			require.NoError(t, err)
			assert.Equal(t, []error{f.Check(t.Context())}, checkup.Faults)
		})
	}
}

func TestRowsThatAgreeOrHaveAnOrderAreNoClash(t *testing.T) {
	change := func(op, grade string) string {
		return fmt.Sprintf(`{"op":%q,"source":{"ts_ms":1730000000000},"after":{"student_id":"S","term":"FA","course":"X","grade":%q}}`+"\n", op, grade)
	}
	for name, c := range map[string]struct {
		yaml  string
		given files
	}{
		"the same row":       {"", files{"grades.csv": gradesHeader + "S,FA,X,B,3\nS,FA,X,b,3.0\n"}},
		"a later time":       {"", files{"grades.csv": "student_id,term,course,grade,time\nS,FA,X,B,2024-12-21\nS,FA,X,F,2024-12-20\n"}},
		"a deletion between": {"", files{"grades.csv": "student_id,term,course,grade,deleted\nS,FA,X,F,\nS,FA,X,,true\nS,FA,X,B,\n"}},
		"two ids":            {"aliases: {old: S}", files{"grades.csv": gradesHeader + "S,FA,X,B,3\nold,FA,X,F,3\n"}},
		"one transaction":    {"sources: [{feed: grades, file: log.jsonl, envelope: debezium}]", files{"log.jsonl": change("c", "F") + change("u", "B")}},
		"the last, if set":   {"files: {repeats: last}", files{"grades.csv": gradesHeader + "S,FA,X,F,3\nS,FA,X,B,3\n"}},
		"the last file, by its number": {
			"sources: [{feed: grades, file: m*.csv, repeats: last}]",
			files{"m.csv": gradesHeader + "S,FA,X,F,3\n", "m2.csv": gradesHeader + "S,FA,X,D,3\n", "m11.csv": gradesHeader + "S,FA,X,B,3\n"},
		},
		"one row through two sources": {
			"sources:\n- {feed: grades, file: m.csv}\n- {feed: grades, file: m.csv, where: {appeal: won}, fields: {student_id: student_id, term: term, course: course, grade: {value: B}}}",
			files{"m.csv": "student_id,term,course,grade,appeal\nS,FA,X,F,won\n"},
		},
	} {
		assert.InDelta(t, 3, row(t, open(t, c.yaml, c.given), "S", "SP").Covariates[student.GPA], 0, name)
	}
	awards := open(t, "sources: [{feed: enrolment, file: enrolment.csv}, {feed: enrolment, file: awards.csv}]", files{"awards.csv": rosterHeader + "S,SP,graduated\n"})
	assert.Equal(t, student.Graduated, row(t, awards, "S", "SP").Outcome)
}

func TestALongerKeyCountsEachPart(t *testing.T) {
	f := combined(t, "sources: [{feed: grades, file: grades.csv, key: kind}]", "grades.csv",
		"student_id,term,course,grade,credits,kind\nS,FA,BIO,D,3,\nS,FA,BIO,A,1,lab\n")
	c := row(t, f, "S", "SP").Covariates
	assert.Equal(t, []float64{1.75, 4, 1}, []float64{c[student.GPA], c[student.Credits], c[student.DFWCount]})
	assert.Contains(t, messages(t, f)[1], `"course":"BIO ¦ lab"`)

	f = combined(t, "sources: [{feed: attendance, file: attendance.csv, key: [day_part, hour]}]", "attendance.csv",
		"student_id,term,meeting,status,day_part,hour\nS,FA,M,absent,am,\nS,FA,M,present,,am\nS,FA,M,present,am,2\nS,FA,M,present,,\n")
	assert.InDelta(t, 0.75, row(t, f, "S", "SP").Covariates[student.AttendanceRate], 0)

	f = combined(t, "sources: [{feed: fees, file: fees.csv, key: due_date}]", "fees.csv",
		ledgerHeader+"S,I,2024-11-14,400,2024-09-01\nS,I,2024-12-14,400,2024-09-01\nS,I,2024-11-14,0,2024-11-20\n")
	assert.InDelta(t, 1, row(t, f, "S", "SP").Covariates[student.MonthsInArrears], 0)

	assert.Contains(t, complaint(t, open(t, "sources: [{feed: grades, file: grades.csv, key: kind}]", files{"grades.csv": gradesHeader})), "no column kind")
}

func TestRowsAddUp(t *testing.T) {
	for rows, months := range map[string]float64{
		"S,I,2024-11-14,400,T\nS,I,2024-12-14,400,T\n":                        2,
		"S,I,2024-11-14,0,T\nS,I,2024-12-14,400,T\n":                          1,
		"S,I,2024-11-14,400,T\nS,I,2024-12-14,400,T\nS,I,2024-12-20,-400,T\n": 1, // a payment goes to the oldest
		"S,I,2024-11-14,0.1,T\nS,I,2024-11-14,0.2,T\nS,I,2024-11-14,-0.3,T\n": 0,
		"S,I,2024-11-14,60,T\nS,I,2024-11-14,60,T\n":                          2, // together they pass the floor
	} {
		f := combined(t, "fees: {floor: 100}\nsources: [{feed: fees, file: fees.csv, repeats: sum}]", "fees.csv", ledgerHeader+strings.ReplaceAll(rows, "T", "2024-09-01"))
		assert.InDelta(t, months, row(t, f, "S", "SP").Covariates[student.MonthsInArrears], 0, rows)
	}
	f := combined(t, "files: {repeats: sum}", "attendance.csv", "student_id,term,attended,scheduled\nS,FA,1,10\nS,FA,29,30\n")
	assert.InDelta(t, 0.75, row(t, f, "S", "SP").Covariates[student.AttendanceRate], 0)
	assert.Equal(t, `{"student_id":"S","term":"FA","attended":30,"scheduled":40}`, messages(t, f)[0])
	assert.Len(t, messages(t, f), 4, "the sum is sent once, and then the enrolment")
}

func TestTheBestRowCounts(t *testing.T) {
	const best = "files: {repeats: best}\n"
	assert.InDelta(t, 2, row(t, combined(t, best, "grades.csv", gradesHeader+"S,FA,X,F,3\nS,FA,X,C,3\nS,FA,X,W,3\n"), "S", "SP").Covariates[student.GPA], 0)
	assert.InDelta(t, 1, row(t, combined(t, best, "grades.csv", gradesHeader+"S,FA,X,F,3\nS,FA,X,P,3\n"), "S", "SP").Covariates[student.PassRate], 0)
	german := combined(t, best+"grades: {numeric: {min: 1, max: 5, pass: 4, best: low}}", "grades.csv", gradesHeader+"S,FA,X,3.3,5\nS,FA,X,1.7,5\nS,FA,X,5,5\n")
	assert.InDelta(t, 1.7, row(t, german, "S", "SP").Covariates[student.GPA], 0)
	marks := combined(t, best, "attendance.csv", "student_id,term,meeting,status\nS,FA,1,late\nS,FA,1,absent\nS,FA,2,absent\nS,FA,3,absent\nS,FA,3,excused\n")
	assert.InDelta(t, 0.5, row(t, marks, "S", "SP").Covariates[student.AttendanceRate], 0)
}

func TestOneEnrolledRowMeansEnrolled(t *testing.T) {
	f := combined(t, "attributes: {year: {type: number, domain: academic}}\nsources: [{feed: enrolment, file: enrolment.csv, repeats: any_enrolled}]", "enrolment.csv",
		`student_id,term,status,group,year,deleted
S,FA,withdrawn,Art,1,
S,FA,enrolled,Physics,2,
S,FA,enrolled,Maths,2,
S,SP,enrolled,Maths,2,
S,SP,,,,true
gone,FA,withdrawn,Art,1,
gone,FA,transferred,Law,1,
late,FA,enrolled,Art,1,
late,FA,deceased,Art,1,
`)
	stayer := row(t, f, "S", "FA")
	assert.Equal(t, []any{student.Stayed, "Maths", 2.0}, []any{stayer.Outcome, stayer.Group, stayer.Attributes[0].Number})
	assert.Equal(t, student.Transferred, row(t, f, "gone", "FA").Outcome)
	assert.Equal(t, student.Deceased, row(t, f, "late", "FA").Outcome)
}

func TestEachPartOfAnEnrolmentMayHaveItsOwnTimes(t *testing.T) {
	f := combined(t, "sources: [{feed: enrolment, file: enrolment.csv, repeats: any_enrolled, key: crn}]", "enrolment.csv",
		`student_id,term,status,crn,time
S,FA,enrolled,1,2024-08-01
S,FA,enrolled,2,2024-08-02
S,FA,withdrawn,2,2024-10-01
S,SP,enrolled,3,2025-01-02
gone,FA,enrolled,1,2024-08-01
gone,FA,enrolled,2,2024-08-01
gone,FA,withdrawn,1,2024-10-01
gone,FA,withdrawn,2,2024-10-02
gone,SP,enrolled,3,2025-01-02
`)
	assert.Equal(t, student.Stayed, row(t, f, "S", "FA").Outcome)
	assert.Equal(t, student.Left, row(t, f, "gone", "FA").Outcome)
}

func TestCombinedRowsArePublishedUnderTheIDThatTheyCameWith(t *testing.T) {
	f := combined(t, "aliases: {old: S}\nfiles: {repeats: best}", "grades.csv", gradesHeader+"old,FA,X,B,3\nold,FA,X,F,3\n")
	assert.Equal(t, `{"student_id":"old","term":"FA","course":"X","grade":"B","credits":3}`, messages(t, f)[0])
}

func TestTheSameFilesAreNewOnceTheyCombineAnotherWay(t *testing.T) {
	digest := func(yaml string) string {
		d, err := open(t, yaml, files{"grades.csv": gradesHeader}).Digest(student.Grades)
		require.NoError(t, err)
		return d
	}
	assert.Equal(t, digest(""), digest("files: {repeats: last}"))
	assert.NotEqual(t, digest(""), digest("files: {repeats: best}"))
}
