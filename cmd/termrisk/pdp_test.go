package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pdpCollege makes files in the layout of the Postsecondary Data Partnership, and keeps what is true of them.
type pdpCollege struct {
	random           *rand.Rand
	cohorts, courses []string
	rows             map[string]pdpRow // by student and term
}

type pdpRow struct {
	index   int
	gpa     float64 // of the row before, or -1
	outcome string
}

// pdpTerm counts falls and springs from the fall of 2016.
type pdpTerm int

const pdpLastTerm pdpTerm = 12

func (t pdpTerm) year() string   { return fmt.Sprintf("%d-%d", 2016+t/2, 17+t/2) }
func (t pdpTerm) season() string { return []string{"FALL", "SPRING"}[t%2] }
func (t pdpTerm) starts() string {
	return fmt.Sprintf("%d%s", 2016+(t+1)/2, []string{"0822", "0112"}[t%2])
}

func newPDPCollege() *pdpCollege {
	c := &pdpCollege{random: rand.New(rand.NewPCG(3, 4)), rows: map[string]pdpRow{}}
	for entry := range pdpLastTerm + 1 {
		for i := range []int{110, 40}[entry%2] {
			c.addStudent(fmt.Sprintf("G%02d%03d", entry, i), entry)
		}
	}
	return c
}

func (c *pdpCollege) addStudent(id string, entry pdpTerm) {
	ability := c.random.IntN(3)
	var bachelors, associates, elsewhere int // years
	row := pdpRow{gpa: -1}
	for term := entry; term <= pdpLastTerm; term++ {
		row.index++
		years := int(term-entry)/2 + 1
		gpa := c.addCourses(id, entry, term, ability)
		luck := c.random.Float64()
		switch {
		case term == pdpLastTerm:
			row.outcome = ""
		case row.index == 8:
			row.outcome, bachelors = "graduated", years
			elsewhere = c.random.IntN(2) * (years + 1) // a graduate school is no transfer
		case row.index == 4 && luck > 0.8:
			row.outcome, associates = "graduated", years
		case row.index == 4 && luck > 0.7:
			row.outcome, associates = "stayed", years // and goes on after it
		case associates > 0 || luck > 0.3-0.07*gpa:
			row.outcome = "stayed"
		case c.random.IntN(3) == 0:
			row.outcome, elsewhere = "transferred", years+c.random.IntN(3)
		default:
			row.outcome = "left"
		}
		c.rows[id+" "+term.year()+"-"+term.season()] = row
		if row.outcome != "stayed" {
			break
		}
		row.gpa = gpa
	}
	c.cohorts = append(c.cohorts, fmt.Sprintf("%s,00999900,%s,%s,%s,%s,%s,%d,%d,%d,%d", id, entry.year(), entry.season(),
		[]string{"N", "UK", "C"}[ability], []string{"White", "Asian", "Unknown"}[c.random.IntN(3)], []string{"F", "M"}[c.random.IntN(2)],
		min(row.index/3, 1), bachelors, associates, elsewhere))
}

// addCourses returns the term's GPA, in which neither a withdrawal, an audit nor a summer course counts.
func (c *pdpCollege) addCourses(id string, entry, term pdpTerm, ability int) float64 {
	add := func(season, starts, course, grade string, credits int) {
		c.courses = append(c.courses, fmt.Sprintf("%s,00999900,%s,%s,%s,%s,%s,%s,%s,%d,0",
			id, entry.year(), entry.season(), term.year(), season, course, starts, grade, credits))
	}
	lecture, lab := ability+c.random.IntN(3), ability+c.random.IntN(3)
	add(term.season(), term.starts(), "BIO,101,01", strconv.Itoa(lecture), 3)
	add(term.season(), term.starts(), "BIO,101,L1", strconv.Itoa(lab), 1)
	add(term.season(), term.starts(), "ART,101,01", []string{"W", "A", "P", "I", "M"}[c.random.IntN(5)], 2)
	if term%2 == 1 && c.random.IntN(5) == 0 {
		add("SUMMER", term.starts()[:4]+"0601", "ENG,101,01", "2", 3)
	}
	return float64(3*lecture+lab) / 4
}

const (
	pdpCohortHeader = "Student GUID,Institution ID,Cohort,Cohort Term,Math Placement,Race,Gender,Retention,Years to Bachelors at cohort inst.," +
		"Years to Associates or Certificate at cohort inst.,Years of Last Enrollment at other institution"
	pdpCourseHeader = "Student GUID,Institution ID,Cohort,Cohort Term,Academic Year,Academic Term,Course Prefix,Course Number,Section ID," +
		"Course Begin Date,Grade,Number of Credits Attempted,Number of Credits Earned"
)

func TestPDPFilesGoFromInitToReportUnedited(t *testing.T) {
	college := newPDPCollege()
	d := draftOf(t, map[string]string{
		"AR_COHORT.csv": pdpCohortHeader + "\n" + strings.Join(college.cohorts, "\n"),
		"AR_COURSE.csv": pdpCourseHeader + "\n" + strings.Join(college.courses, "\n"),
	})
	assert.Equal(t, 1, strings.Count(d.text(), "TODO:"), "only the calendar is to be looked over")
	assert.Equal(t, []string{"math_placement"}, matches(`(?m)^  (\w+): \{.*domain`, d.text()))
	assert.NotContains(t, d.text(), "Retention")
	assert.NotContains(t, run(t, "check", "--data", d.dir).stdout, "Worth a look")

	got := map[string]pdpRow{}
	outcomes := map[string]int{}
	for _, row := range run(t, "table", "--data", d.dir).rows(t) {
		gpa := -1.0
		if row["gpa"] != "" {
			gpa = number(t, row["gpa"])
		}
		got[row["student_id"]+" "+row["term"]] = pdpRow{int(number(t, row["term_index"])), gpa, row["outcome"]}
		outcomes[row["outcome"]]++
	}
	require.Equal(t, college.rows, got)
	for _, outcome := range []string{"stayed", "left", "transferred", "graduated"} {
		assert.Greater(t, outcomes[outcome], 50, outcome)
	}

	path := filepath.Join(t.TempDir(), "report.html")
	run(t, "report", "--data", d.dir, "--out", path)
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(page), "Asian", "the fairness tables have race")
}

func TestSubmittedPDPFilesReadAsTheyWereSent(t *testing.T) {
	d := draftOf(t, map[string]string{
		"cohort.txt": "DCE01,1,999900,00,,,,,20240301,,,,,,\n" +
			"CH1,Cohort,Cohort Term,Cohort Term Begin Date,SSN,Student ID,Last Name,Street Line 1,Date of Birth,Race,HS Unweighted GPA\n" +
			"D1,2022-23,Fall,20220822,,K7,X,UK,20000101,W,3.5\nD1,2022-23,Fall,20220822,,K8,X,UK,20000101,B,\nT1,5,\n",
		"course.txt": "DCE02,1,999900,00,,,,,20240301,,,,,,\n" +
			"CH1,Cohort,Cohort Term,Academic Year,Term,Student ID,Semester/Session GPA,Course Prefix,Course Number,Section ID,Course Begin Date,Grade,Number of Credits Attempted\n" +
			"D1,2022-23,Fall,2022-23,Fall,K7,2.7,BIO,101,1,20220822,2.7,3\nD1,2022-23,Fall,2022-23,Fall,K7,2.7,ART,101,1,20220822,A,3\n" +
			"D1,2022-23,Fall,2022-23,Fall,K8,0,BIO,101,1,20220822,W,3\nD1,2022-23,Fall,2022-23,Spring,K7,4,BIO,102,1,20230109,4,3\nT1,7,\n",
	})
	assert.Contains(t, d.todos(), "no record says that a student graduated")
	assert.NotRegexp(t, `(?i)last.name|ssn|street|birth`, d.text())
	assert.Equal(t, []string{"stayed", "", "left"}, d.column("outcome"))
	assert.Equal(t, []string{"", "2.7", ""}, d.column("gpa"))
	assert.Equal(t, []string{"3.5", "3.5", ""}, d.column("hs_unweighted_gpa"))
}
