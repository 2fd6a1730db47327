package dataset_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/student"
)

const billHeader = "student_id,invoice,due_date,outstanding,time\n"

// bill is an invoice of S that is known before the spring term.
func bill(invoice, due, outstanding string) string {
	return fmt.Sprintf("S,%s,%q,%q,2024-10-20\n", invoice, due, outstanding)
}

// spring is S's covariate at the start of the spring term.
func spring(t *testing.T, covariate student.Covariate, yaml string, given files) float64 {
	t.Helper()
	return row(t, open(t, yaml, given), "S", "SP").Covariates[covariate]
}

func refusal(t *testing.T, yaml string, given files) error {
	t.Helper()
	return open(t, yaml, given).Check(t.Context())
}

func TestAmountsAsLedgersPrintThem(t *testing.T) {
	for printed, want := range map[string]string{
		" £-   ": "0", "-": "0", "- €": "0", "–": "0", "1,200.40 DR": "1200.40", "75.00CR": "-75.00", "Cr. 75": "-75", "$75 CR": "-75",
		"Rs.640/-": "640", "R$ 1.640,10": "1640.10", "NZ$640": "640", "640 zł": "640", "kr 640,-": "640", "CHF 1'640.–": "1640",
		"EUR -640": "-640", "(GBP 640.50)": "-640.50", "<640>": "-640", "$.50": "0.50", "1.250.000": "1250000", "+640": "640",
	} {
		got := messages(t, open(t, "", files{"fees.csv": billHeader + bill("I", "2024-10-15", printed)}))[0]
		if want == "0.50" {
			want = `".50"`
		}
		assert.Contains(t, got, `"outstanding":`+want+"}", printed)
	}
	for _, printed := range []string{"-75 CR", "(75) DR", "75 C", "$5k", "5 lakh", "75 or so", "USD", "75%"} {
		assert.ErrorContains(t, refusal(t, "", files{"fees.csv": billHeader + bill("I", "2024-10-15", printed)}), "is not a number", printed)
	}
	for _, credits := range []string{"3 CR", "-"} {
		assert.ErrorContains(t, refusal(t, "", files{"grades.csv": "student_id,term,course,grade,credits\nS,FA,X,A," + credits}), "is not a number")
	}
}

func TestAPointBeforeThreeDigitsFollowsItsColumn(t *testing.T) {
	const floor = "fees: {floor: 50}\n"
	old := func(amount string) string { return billHeader + bill("old", "2024-10-15", amount) }
	arrears := func(yaml string, given files) float64 { return spring(t, student.MonthsInArrears, floor+yaml, given) }

	assert.InDelta(t, 3, arrears("", files{"fees.csv": old("2.400 €") + bill("new", "2024-12-14", "99,90 €")}), 0)
	assert.InDelta(t, 3, arrears("", files{"fees.csv": old("2.400") + bill("new", "2024-12-14", "99,90")}), 0)
	assert.InDelta(t, 1, arrears("", files{"fees.csv": old("2.400") + bill("new", "2024-12-14", "99.900")}), 0)
	assert.ErrorContains(t, refusal(t, "", files{"fees.csv": old("€2.400")}), "set files.decimal")

	const record = `{"student_id":"S","invoice":"I","due_date":"2024-10-15","time":"2024-10-20","outstanding":%s}`
	assert.InDelta(t, 3, arrears("files: {decimal: comma}", files{"fees.jsonl": fmt.Sprintf(record, `"2.400"`)}), 0)
	assert.InDelta(t, 0, arrears("files: {decimal: comma}", files{"fees.jsonl": fmt.Sprintf(record, `2.400`)}), 0)
}

func TestOnlyADebtNeedsADueDate(t *testing.T) {
	for _, due := range []string{"", "NULL", "0000-00-00", "1900-01-01", "12/31/9999"} {
		f := open(t, "fees: {apply_credits: true}", files{"fees.csv": billHeader +
			bill("first", "2024-10-15", "400") + bill("second", "2024-12-14", "400") + bill("refund", due, "-400") + bill("paid", due, "0")})
		assert.InDelta(t, 1, row(t, f, "S", "SP").Covariates[student.MonthsInArrears], 0, due)
	}
	assert.ErrorContains(t, refusal(t, "", files{"fees.csv": billHeader + bill("I", "", "400")}), "line 2: due_date is missing")
}

func TestDatesAsDatabasesPrintThem(t *testing.T) {
	const want = `"time":"2024-10-15T14:30:00Z","invoice":"I","due_date":"2024-10-15"`
	read := func(yaml, printed string) string {
		return messages(t, open(t, yaml, files{"fees.csv": billHeader + fmt.Sprintf("S,I,%q,1,%[1]q\n", printed)}))[0]
	}
	for _, printed := range []string{
		"15-OCT-24 02.30.00.000000000 PM", "15-OCT-24 10.30.00.000000 AM -04:00", "15OCT2024:14:30:00", "15OCT24:14:30:00",
		"2024-10-15-14.30.00.000000", "Oct 15 2024  2:30:00:000PM", "2024-10-15 14:30:00.0000000 +00:00", "20241015143000",
		"Tue, 15 Oct 2024 14:30:00 GMT", "Tuesday, October 15th, 2024 2:30 PM", "15.10.24 14:30:00,000000",
	} {
		assert.Contains(t, read("", printed), want, printed)
	}
	assert.Contains(t, read("timezone: Europe/Dublin", "15-OCT-24 03.30.00.000000 PM EUROPE/DUBLIN"), want)
	for _, printed := range []string{"15OCT2024", "15oct24", "2024-10-15Z", "15th Oct 2024"} {
		assert.Contains(t, read("", printed), `"due_date":"2024-10-15"`, printed)
	}
}

func TestADeclaredOrderHoldsForEveryDate(t *testing.T) {
	for _, due := range []string{"10.03.2024", "10-03-24", "10/03/24", "10 03 2024"} {
		given := files{"fees.csv": billHeader + bill("I", due, "1")}
		assert.Contains(t, messages(t, open(t, "files: {dates: month_first}", given))[0], "2024-10-03", due)
		assert.Contains(t, messages(t, open(t, "files: {dates: day_first}", given))[0], "2024-03-10", due)
	}
	assert.ErrorContains(t, refusal(t, "files: {dates: month_first}", files{"fees.csv": billHeader + bill("I", "23.10.2024", "1")}), "in another order")
	assert.ErrorContains(t, refusal(t, "", files{"fees.csv": billHeader + bill("I", "23-10-24", "1")}), "set files.dates")
}

func TestAColumnsLayoutCanBeDeclared(t *testing.T) {
	source := func(layout string) string {
		return "sources: [{feed: fees, file: b.csv, fields: {student_id: student_id, invoice: invoice, outstanding: outstanding, " +
			"due_date: {from: due_date, layout: '" + layout + "'}}}]"
	}
	for layout, due := range map[string]string{
		"YY/MM/DD": "24/10/03", "DDMMYYYY": "03102024", "mmddyy": "100324", "YYYY-DD-MM": "2024-03-10",
		"DY MON DD HH24:MI:SS YYYY": "Thu Oct 3 23:10:00 2024", "DD-MON-RR HH.MI.SS.FF AM TZH:TZM": "03-OCT-24 11.10.00.000 pm -07:00",
	} {
		assert.Contains(t, messages(t, open(t, source(layout), files{"b.csv": billHeader + bill("I", due, "1")}))[0], "2024-10-03", layout)
	}
	assert.ErrorContains(t, refusal(t, source("YY/MM/DD"), files{"b.csv": billHeader + bill("I", "2024-10-03", "1")}), "does not fit its layout, YY/MM/DD")
}

func TestAPlaceholderIsNoDate(t *testing.T) {
	for _, date := range []string{
		"1900-01-01", "1753-01-01", "01-JAN-1901", "1970-01-01", "1969-12-31 19:00:00", "0001-01-01", "0000-00-00", "0000-00-00 00:00:00",
		"0", "1/0/1900", "01-JAN-00", "31-DEC-99", "2099-12-31", "9999-12-31",
	} {
		assert.Regexp(t, `line 2: due_date ".*" is a placeholder`, refusal(t, "", files{"fees.csv": billHeader + bill("I", date, "400")}), date)
		assert.Regexp(t, `line 2: time ".*" is (a placeholder|out of range|over a day in the future)`,
			refusal(t, "", files{"grades.csv": "student_id,term,course,grade,time\nS,FA,X,A," + date}), date)
	}
	assert.InDelta(t, 365.3, spring(t, student.MonthsInArrears, "", files{"fees.csv": billHeader + bill("I", "1995-01-12", "400")}), 0.05, "an old debt")

	const emptied = `sources: [{feed: grades, file: g.csv, fields: {student_id: id, term: term, course: course, grade: grade,
  time: {from: changed, values: {1900-01-01: ""}, pass_through: true}}}]`
	assert.InDelta(t, 3, spring(t, student.GPA, emptied, files{"g.csv": "id,term,course,grade,changed\nS,FA,X,B,1900-01-01\n"}), 0)
}

func TestANullIsNoStudentAndNoCourse(t *testing.T) {
	for _, null := range []string{"#N/A", "NULL", `\N`, "NA", "nan", "None", "(null)"} {
		assert.ErrorContains(t, refusal(t, "", files{"enrolment.csv": "student_id,term,status\n" + null + ",FA,enrolled\n"}), "line 2: student_id is missing", null)
	}
	assert.ErrorContains(t, refusal(t, "", files{"grades.jsonl": `{"student_id":"S","term":"FA","course":"NULL","grade":"A"}`}), "course is missing")
	for _, cells := range []string{"#REF!,FA,X,A,3", "S,FA,#NAME?,A,3", "S,FA,X,#VALUE!,3", "S,FA,X,A,#DIV/0!"} {
		assert.ErrorContains(t, refusal(t, "", files{"grades.csv": "student_id,term,course,grade,credits\n" + cells}), "is a formula that failed", cells)
	}
	const joined = "sources: [{feed: grades, file: g.csv, fields: {student_id: id, term: term, course: [subject, number], grade: {first_of: [resit, grade]}}}]"
	const header = "id,term,subject,number,grade,resit\n"
	assert.InDelta(t, 3, spring(t, student.GPA, joined, files{"g.csv": header + "S,FA,NA,101,B,NULL\n"}), 0)
	assert.ErrorContains(t, refusal(t, joined, files{"g.csv": header + `S,FA,ART,\N,B,`}), "course is missing")
	assert.ErrorContains(t, refusal(t, joined, files{"g.csv": header + "S,FA,ART,#REF!,B,"}), "is a formula that failed")

	given := files{"g.csv": "student_id,term,course,grade,part\nS,FA,NULL,B,#REF!\n"}
	assert.ErrorContains(t, refusal(t, "sources: [{feed: grades, file: g.csv, key: grade}]", given), "course is missing")
	assert.ErrorContains(t, refusal(t, "sources: [{feed: grades, file: g.csv, where: {part: lab}}]", given), `part "#REF!" is a formula that failed`)
}

func TestANullCategoryIsEmptyAndNamibiaIsNot(t *testing.T) {
	for cell, want := range map[string]string{"NULL": "KE", `\N`: "KE", "#N/A": "KE", "N/A": "KE", "NA": "NA", "None": "None"} {
		f := open(t, "attributes: {country: {type: category, audit_only: true}}",
			files{"enrolment.csv": fmt.Sprintf("student_id,term,status,country,group\nS,FA,enrolled,KE,KE\nS,SP,enrolled,%s,%[1]s\n", cell)})
		r := row(t, f, "S", "SP")
		assert.Equal(t, []string{want, want}, []string{r.Attributes[0].Text, r.Group}, cell)
	}
}

func TestAGradeThatIsNotGivenYetIsNoGrade(t *testing.T) {
	const marks = "student_id,term,course,grade,credits\nS,FA,X,B,4\nS,FA,Y,%s,2\n"
	for _, none := range []string{"", "NULL", "N/A"} {
		assert.InDelta(t, 4, spring(t, student.Credits, "", files{"grades.csv": fmt.Sprintf(marks, none)}), 0, none)
	}
	for _, mark := range []string{"NA", "N/A"} {
		scale := "grades: {preset: us, letters: {" + mark + ": 0}}"
		assert.InDelta(t, 2, spring(t, student.GPA, scale, files{"grades.csv": fmt.Sprintf(marks, mark)}), 0, "a mark on the scale")
	}
	const record = `{"student_id":"S","term":"FA","course":"X","grade":"B"}` + "\n" + `{"student_id":"S","term":"FA","course":"Y"%s}`
	assert.InDelta(t, 1, spring(t, student.Credits, "", files{"grades.jsonl": fmt.Sprintf(record, `,"grade":null`)}), 0)
	assert.ErrorContains(t, refusal(t, "", files{"grades.jsonl": fmt.Sprintf(record, "")}), `grade is missing; to skip such records, give the source unless: {grade: ""}`)
}

func TestARowOfTotalsIsNoRecord(t *testing.T) {
	const marks = "student_id,term,course,grade,credits\nS,FA,ART1,B,4\nS,FA,%s,B,4\n"
	for _, label := range []string{"TOTAL:", "Sub-total", "Term Total", "Total for S", "Total 2024-FA", "Fall 2024 Total", "Semester GPA", "All courses", "** Totals **"} {
		assert.Regexp(t, "line 3: course .* is the label of a sum; if this is a row of totals", refusal(t, "", files{"grades.csv": fmt.Sprintf(marks, label)}), label)
	}
	for _, course := range []string{"Total Quality Management", "Calidad Total", "Manutenção Produtiva Total", "Totalitarianism", "SUM 101", "TOTAL-210", "Summer"} {
		assert.InDelta(t, 8, spring(t, student.Credits, "", files{"grades.csv": fmt.Sprintf(marks, course)}), 0, course)
	}
	for name, text := range map[string]string{
		"fees.csv":       billHeader + bill("I1", "2024-10-15", "40") + bill("Subtotal", "2024-10-15", "40"),
		"fees.tsv":       "student_id\tterm\tmonths_in_arrears\nS\tFA\t1\nGrand Total\tFA\t1\n",
		"attendance.csv": "student_id,term,course,attended,scheduled\nS,FA,ART1,3,4\nS,FA,Total,3,4\n",
	} {
		assert.ErrorContains(t, refusal(t, "", files{name: text}), "row of totals", name)
	}
	onlySums := strings.ReplaceAll(fmt.Sprintf(marks, "Term GPA"), "S,FA,ART1", "S,SP,Term GPA")
	assert.InDelta(t, 3, spring(t, student.GPA, "", files{"grades.csv": onlySums}), 0)
}

func TestAPercentSignTellsColumnsApart(t *testing.T) {
	rate := func(yaml, text string) float64 {
		return spring(t, student.AttendanceRate, yaml, files{"attendance.csv": text})
	}
	assert.InDelta(t, 0.25, rate("", "student_id,term,% Attended,Attended #,Scheduled\nS,FA,25,30,120\n"), 0)
	const percentages = `sources: [{feed: attendance, file: attendance.csv, fields: {student_id: student_id, term: term, attended: "Attended %", scheduled: {value: 100}}}]`
	assert.InDelta(t, 0.25, rate(percentages, "student_id,term,Attended,Attended (%)\nS,FA,30,25%\n"), 0)
	assert.ErrorContains(t, refusal(t, percentages, files{"attendance.csv": "student_id,term,Attended\nS,FA,30\n"}), "has no column Attended %")
	assert.ErrorContains(t, refusal(t, "", files{"attendance.csv": "student_id,term,Attended %,Scheduled\nS,FA,25,120\n"}), `"Attended %" holds percentages`)
	assert.InDelta(t, 62, spring(t, student.GPA, "grades: {preset: uk}", files{"grades.csv": "student_id,term,course,Grade (%)\nS,FA,X,62\n"}), 0)
}

func TestFirstOfPassesOverAnObjectThatItLooksInto(t *testing.T) {
	source := func(paths string) string {
		return "sources: [{feed: grades, file: g.jsonl, fields: {student_id: id, term: term, course: course, grade: {first_of: " + paths + "}}}]"
	}
	given := files{"g.jsonl": `{"id":"S","term":"FA","course":"X","mark":{"letter":"A"},"midterm":"F"}` + "\n" + `{"id":"S","term":"FA","course":"Y","mark":"C"}`}
	for _, paths := range []string{"[mark.letter, mark]", "[mark, mark.letter]"} {
		assert.InDelta(t, 3, spring(t, student.GPA, source(paths), given), 0, paths)
	}
	require.ErrorContains(t, refusal(t, source("[mark, midterm]"), given), "mark must be a single value")
}
