package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// drafted is a folder in which init has run.
type drafted struct {
	t   *testing.T
	dir string
}

func draftOf(t *testing.T, files map[string]string) drafted {
	t.Helper()
	return draftIn(t, writeFolder(t, files))
}

func draftIn(t *testing.T, dir string) drafted {
	t.Helper()
	run(t, "init", "--data", dir)
	d := drafted{t, dir}
	require.NotContains(t, d.text(), "could not be tried")
	return d
}

func (d drafted) text() string {
	text, err := os.ReadFile(filepath.Join(d.dir, "termrisk.yaml"))
	require.NoError(d.t, err)
	return string(text)
}

func (d drafted) save(text string) {
	require.NoError(d.t, os.WriteFile(filepath.Join(d.dir, "termrisk.yaml"), []byte(text), 0o600))
}

func (d drafted) edit(old, replacement string) {
	d.t.Helper()
	require.Contains(d.t, d.text(), old)
	d.save(strings.Replace(d.text(), old, replacement, 1))
}

// todos gives the draft's questions, each on one line.
func (d drafted) todos() string {
	joined := regexp.MustCompile(`\n# (TODO: )?`).ReplaceAllStringFunc(d.text(), func(start string) string {
		if strings.Contains(start, "TODO") {
			return start
		}
		return " "
	})
	return strings.Join(matches(`TODO: (.*)`, joined), "\n")
}

func (d drafted) terms() []string { return matches(`(?m)^  - \{id: ([^,]*),`, d.text()) }

// dateTerms gives the undated terms first days, in the order of the draft.
func (d drafted) dateTerms() drafted {
	for day := time.Date(2015, 1, 10, 0, 0, 0, 0, time.UTC); strings.Contains(d.text(), "YYYY-MM-DD"); day = day.AddDate(0, 4, 0) {
		d.edit("YYYY-MM-DD", day.Format(time.DateOnly))
	}
	return d
}

// column gives one column of the table of rows.
func (d drafted) column(name string) (cells []string) {
	d.t.Helper()
	for _, row := range run(d.t, "table", "--data", d.dir).rows(d.t) {
		cells = append(cells, row[name])
	}
	return cells
}

func (d drafted) refusal() error { return try(d.t, "table", "--data", d.dir).err }

const twoTerms = "student_id,term,status\nK7,2022FA,enrolled\nK7,2023SP,enrolled\n"

func TestInitFindsTheCourseAndItsCredits(t *testing.T) {
	// A C of three credits and an A of one make 2.5. Unweighted they make 3, and one course alone 2 or 4.
	for name, text := range map[string]string{
		"extract_b.csv":   "Student No,Term Code,Subj,Crse Numb,Final Grade,Hours Earned,Hours Attempted\nK7,2022FA,BIO,110,C,9,3\nK7,2022FA,BIO,120,A,9,1\n",
		"grades.csv":      "student_id,term,Subject,Course,grade,Attempted Credits\nK7,2022FA,BIO,110,C,3\nK7,2022FA,CHM,110,A,1\n",
		"by_values.csv":   "StuNum,When,Course,Awarded Mark,Units\nK7,Fall 2022,BIO110,C,3\nK7,Fall 2022,BIO120,A,1\n",
		"dated.csv":       "Student,Term,Module,Date,Mark,ECTS\nK7,2022FA,B1,2022-12-01,C,3\nK7,2022FA,B2,2022-12-01,A,1\nK7,2022FA,B3,2022-12-01,W,0\n",
		"running.csv":     "Student,Term,Module,Grade,Units\nK7,2022FA,B1,C,3\nK7,2022FA,B2,A,1\nK7,2023SP,B3,,3\n",
		"marks_FA22.csv":  "Student,Module,Grade,Units\nK7,B1,C,3\nK7,B2,A,1\n",
		"year_apart.csv":  "Student,Acad Year,Season,Module,Grade,Units\nK7,2022-23,Fall,B1,C,3\nK7,2022-23,Fall,B2,A,1\n",
		"late_keys.jsonl": `{"student":"K7","term":"2023SP","course":"B9"}` + "\n" + `{"student":"K7","term":"2022FA","course":"B1","grade":"C","units":3}` + "\n" + `{"student":"K7","term":"2022FA","course":"B2","grade":"A","units":1}`,
	} {
		t.Run(name, func(t *testing.T) {
			d := draftOf(t, map[string]string{"enrolment.csv": twoTerms, name: text}).dateTerms()
			assert.Equal(t, []string{"", "2.5"}, d.column("gpa"), d.text())
		})
	}
}

func TestInitStopsAtCreditsThatAreInDoubt(t *testing.T) {
	for column, says := range map[string]string{
		"Credits Earned": "Credits earned would leave failed courses out",
		"Sem Hrs":        "The table has Sem Hrs",
		"Credits":        "Credits is empty or 0 for every F",
	} {
		d := draftOf(t, map[string]string{
			"enrolment.csv": twoTerms,
			"grades.csv":    "student_id,term,course,grade," + column + "\nK7,2022FA,B1,F,0\nK7,2022FA,B2,A,1\n",
		}).dateTerms()
		assert.Contains(t, d.todos(), says)
		assert.ErrorContains(t, d.refusal(), "credits needs a column")
	}
}

func TestInitJoinsTheYearAndOrdersTerms(t *testing.T) {
	for _, terms := range [][]string{
		{"Fall 2022", "Winter 2023", "Spring 2023", "Summer 2023", "Fall 2023"},
		{"2022FA", "2023SP", "2023SU", "2023FA"},
		{"FA22", "SP23", "FA23", "SP24"},
		{"22/FA", "23/SP", "23/FA"},
		{"202210", "202220", "202310"},
		{"2228", "2232", "2238"},
		{"S2 2022", "S1 2023", "S2 2023"},
		{"T8", "T9", "T10"},
		{"2022-23,Fall", "2022-23,Spring", "2022-23,Summer", "2023-24,Fall"},
		{"2022/2023,Autumn", "2022/2023,Spring", "2023/2024,Autumn"},
		{"2022,Spring", "2022,Fall", "2023,Spring"},
		{"2022-23,1", "2022-23,2", "2023-24,1"},
	} {
		text := ""
		var want []string
		for _, term := range terms {
			text = "K7," + term + ",enrolled\n" + text
			want = append(want, strings.Replace(term, ",", "-", 1))
		}
		header := "Student ID,Semester,Status\n"
		if strings.Contains(terms[0], ",") {
			header = "Student ID,Year,Semester,Status\n"
		}
		assert.Equal(t, want, draftOf(t, map[string]string{"list.csv": header + text}).terms())
	}
}

func TestInitLetsNoYearsFoldTogether(t *testing.T) {
	d := draftOf(t, map[string]string{"enrolment.csv": "student_id,Fiscal Yr,term,status\nK7,2022,FA,enrolled\nK7,2023,FA,enrolled\n"}).dateTerms()
	assert.Contains(t, d.todos(), "[Fiscal Yr, term]")
	assert.ErrorContains(t, d.refusal(), "term needs a column")
}

func TestInitDraftsTheCalendar(t *testing.T) {
	d := draftOf(t, map[string]string{
		"terms.csv": "Term,Start Date\n2022FA,2022-08-22\n2023SP,2023-01-09\n2023SU,2023-05-30\n2023FA,2023-08-21\n2024FA,2024-08-19\n",
		"enrolment.csv": "student_id,term,status\nK7,2022FA,enrolled\nK7,2023SP,enrolled\nK7,2023SU,enrolled\n" +
			"K7,2023FA-8W1,withdrawn\nK7,2023FA-8W2,enrolled\nK7,2023FA,enrolled\nK7,2024FA,enrolled\n",
	})
	assert.Contains(t, d.text(), "{id: 2023SU, starts: 2023-05-30, optional: true}")
	assert.Contains(t, d.text(), "{id: 2023FA, starts: 2023-08-21, sessions: [2023FA-8W1, 2023FA-8W2]}")
	assert.Contains(t, d.todos(), "no table has 2024-SPRING")
	assert.Equal(t, []string{"stayed", "stayed", "stayed", ""}, d.column("outcome"))
}

func TestInitGivesNoDatesThatContradictTheNames(t *testing.T) {
	d := draftOf(t, map[string]string{
		"enrolment.csv": "student_id,term,status,time\nK7,Autumn 2023,enrolled,2023-02-20\nK7,Spring 2023,enrolled,2023-07-24\n",
	})
	assert.ErrorContains(t, d.refusal(), "needs starts")
}

func TestInitReadsEachSheetOfAWorkbook(t *testing.T) {
	book := excelize.NewFile()
	for sheet, rows := range map[string][][]any{
		"Sheet1":    {{"Prepared by", "the registry"}, {"Pages", 3}},
		"Who":       {{"Student ID", "Term", "Status"}, {"K7", "Fall 2022", "Active"}, {"K7", "Spring 2023", "Active"}, {"K7", "Fall 2023", "Active"}},
		"Fall 2022": {{"Student ID", "Course", "Grade"}, {"K7", "B1", "B"}},
		"SP23":      {{"Student ID", "Course", "Grade"}, {"K7", "B2", "D"}},
	} {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		for i, row := range rows {
			cell, _ := excelize.CoordinatesToCellName(1, i+1)
			require.NoError(t, book.SetSheetRow(sheet, cell, &row))
		}
	}
	dir := t.TempDir()
	require.NoError(t, book.SaveAs(filepath.Join(dir, "grades.xlsx")))
	d := draftIn(t, dir).dateTerms()
	assert.Contains(t, d.todos(), `sheet "Sheet1" of grades.xlsx is not read`)
	assert.Equal(t, []string{"", "3", "1"}, d.column("gpa"))
}

func TestInitReadsASeriesOfFilesAsOneSource(t *testing.T) {
	d := draftOf(t, map[string]string{
		"roster-202210.csv": "Student,Term,Status\nK7,202210,Active\n",
		"roster-202220.csv": "Student,Term,Status\nK7,202220,Active\n",
	}).dateTerms()
	assert.Contains(t, d.text(), `file: "roster-*.csv"`)
	assert.Equal(t, []string{"202210", "202220"}, d.column("term"))
}

func TestInitAsksAboutWhatItsTrialFinds(t *testing.T) {
	d := draftOf(t, map[string]string{
		"enrolment.csv": twoTerms,
		"fees.csv":      "student_id,invoice,due_date,outstanding,Paid On\nK7,1,2022-09-01,lots,2022-10-01\n",
		"aid.parquet":   "PAR1",
		"blank.csv":     "",
	})
	for _, says := range []string{
		"fees.csv, line 2: outstanding", "nothing reads Paid On", "aid.parquet is not read", "blank.csv is not read", "every graduate",
	} {
		assert.Contains(t, d.todos(), says)
	}
	assert.NotContains(t, d.text(), "K7", "a configuration is passed around, so it names no student")

	d = draftOf(t, map[string]string{"enrolment.csv": twoTerms, "results.csv": "ID,Who,Term,Course,Grade,CH\n1,K7,2022FA,B1,A,3\n"})
	assert.Contains(t, d.todos(), "nothing reads CH")
	assert.Contains(t, d.todos(), "no grade in results.csv belongs to a student who is enrolled")
}

func TestInitDoesNotTakeAFinishedCourseForADegree(t *testing.T) {
	d := draftOf(t, map[string]string{"enrollments.csv": "user_id,term,course_id,status\nK7,2022FA,B1,completed\nK7,2023SP,B2,active\n"}).dateTerms()
	assert.ErrorContains(t, d.refusal(), `status "completed" is unknown`)

	d = draftOf(t, map[string]string{"taken.csv": "user_id,term,course_id,grade,Drop Flag\nK7,2022FA,B1,A,N\n"}).dateTerms()
	assert.Contains(t, d.todos(), "Drop Flag")
	assert.ErrorContains(t, d.refusal(), "needs status")
}

func TestInitModelsOnlyWhatAStudentTableKnewOnEntry(t *testing.T) {
	d := draftOf(t, map[string]string{
		"enrolment.csv": twoTerms,
		"people.csv": "Student ID,Last Name,SSN,Home Zip,Birth Year,Race,HS GPA,Major,Cum GPA\n" +
			"K7,X,000000001,1,2001,R1,3.25,Art,2.1\nK8,X,000000002,1,2001,R1,NA,Law,3.3\n",
	}).dateTerms()
	assert.Equal(t, []string{"hs_gpa"}, matches(`(?m)^  (\w+): \{.*domain`, d.text()))
	assert.Contains(t, d.text(), "\n  race: {type: category, audit_only: true}")
	assert.NotRegexp(t, `(?i)last.name|ssn|zip|birth`, d.text())
	assert.Equal(t, []string{"3.25", "3.25"}, d.column("hs_gpa"))
	assert.Contains(t, d.text(), "group: Major")
}

func TestInitDraftsTablesShapedLikeMIDFIELDs(t *testing.T) {
	d := draftOf(t, map[string]string{
		"student.csv": "mcid,institution,transfer,race,sex,home_zip,high_school,sat_math\nM1,I,First-Time in College,R1,Female,1,NA,600\nM2,I,First-Time in College,R2,Male,2,NA,NA\n",
		"term.csv": "mcid,institution,term,cip6,level,standing,hours_term,gpa_term\n" +
			"M1,I,19911,14,01,Good Standing,4,2.5\nM1,I,19913,14,01,Good Standing,3,3\nM2,I,19913,14,01,Good Standing,3,3\nM2,I,19921,14,01,Good Standing,3,3\n",
		"course.csv": "mcid,institution,term_course,course,abbrev,number,section,hours_course,grade\nM1,I,19911,NA,BIO,110,1,3,C\nM1,I,19911,NA,BIO,120,1,1,A\n",
		"degree.csv": "mcid,institution,term_degree,cip6,degree\nM1,I,19913,14,Bachelor\nM0,I,19903,14,Bachelor\n",
	}).dateTerms()
	d.edit("# status: {value: enrolled}", "status: {value: enrolled}")
	assert.Equal(t, []string{"stayed", "graduated", "stayed", ""}, d.column("outcome"), d.text())
	assert.Equal(t, []string{"", "2.5", "", ""}, d.column("gpa"))
	assert.Equal(t, []string{"600", "600", "", ""}, d.column("sat_math"))
}

func TestInitDraftsTablesShapedLikeOULADs(t *testing.T) {
	d := draftOf(t, map[string]string{
		"studentInfo.csv":         "code_module,code_presentation,id_student,gender,studied_credits,final_result\nXA,2016J,1,F,60,Pass\nXA,2017B,1,F,60,Withdrawn\n",
		"studentRegistration.csv": "code_module,code_presentation,id_student,date_registration,date_unregistration\nXA,2016J,1,-30,\nXA,2017B,1,-20,44\n",
		"studentAssessment.csv":   "id_assessment,id_student,date_submitted,is_banked,score\n1,1,18,0,70\n2,1,50,0,60\n",
	})
	assert.Equal(t, []string{"2016J", "2017B"}, d.terms())
	for _, says := range []string{"studentAssessment.csv is not read", "lookup", "nothing reads date_unregistration", "studied_credits", "give each its points"} {
		assert.Contains(t, d.todos(), says)
	}
}

func TestInitPointsFromAWideTableToItsSettings(t *testing.T) {
	const columns = "Course;Units 1st sem (grade);Units 2nd sem (grade);Target\n"
	d := draftOf(t, map[string]string{"data.csv": columns + "9;12.5;13;Graduate\n9;0;0;Dropout\n"})
	for _, says := range []string{"no column seems to be a student's id", "Wide rows", "no table says who was enrolled"} {
		assert.Contains(t, d.todos(), says)
	}
	d = draftOf(t, map[string]string{"data.csv": "ID;" + columns + "1;9;12.5;13;Graduate\n2;9;0;0;Dropout\n"})
	assert.Contains(t, d.todos(), "Wide rows")
	assert.Contains(t, d.todos(), "nothing reads Target")
	assert.ErrorContains(t, d.refusal(), "needs starts")

	d = draftOf(t, map[string]string{"data.csv": "ID,Term 1,State 1,Term 2,State 2\nK7,Fall 2022,Enrolled,Spring 2023,Enrolled\n"})
	assert.Contains(t, d.todos(), "each_term")
	assert.NotContains(t, d.text(), "feed: enrolment", "its first term alone would make everyone a leaver")
}
