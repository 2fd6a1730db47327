package dataset_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"termrisk/student"
)

// workbook builds a file, a sheet at a time.
type workbook struct {
	*excelize.File
	t     *testing.T
	sheet string
}

type cells = []any

var markColumns = cells{"student_id", "term", "course", "grade", "credits"}

func newWorkbook(t *testing.T, rows ...cells) *workbook {
	return (&workbook{File: excelize.NewFile(), t: t}).add("Sheet1", rows...)
}

func (w *workbook) add(sheet string, rows ...cells) *workbook {
	w.sheet = sheet
	_, err := w.NewSheet(sheet)
	require.NoError(w.t, err)
	for i, row := range rows {
		require.NoError(w.t, w.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
	return w
}

func (w *workbook) style(cell string, style excelize.Style) *workbook {
	id, err := w.NewStyle(&style)
	require.NoError(w.t, err)
	require.NoError(w.t, w.SetCellStyle(w.sheet, cell, cell, id))
	return w
}

func (w *workbook) format(cell, code string) *workbook {
	return w.style(cell, excelize.Style{CustomNumFmt: &code})
}

func (w *workbook) merge(first, last string) *workbook {
	require.NoError(w.t, w.MergeCell(w.sheet, first, last))
	return w
}

func (w *workbook) formula(cell, formula string) *workbook {
	require.NoError(w.t, w.SetCellFormula(w.sheet, cell, formula))
	return w
}

func (w *workbook) as(name string) files {
	saved, err := w.WriteToBuffer()
	require.NoError(w.t, err)
	return files{name: saved.String()}
}

func TestAFormatThatIsPartOfTheValueIsRead(t *testing.T) {
	const builtInPercent = 9
	marks := newWorkbook(t, markColumns, cells{"S", "FA", "X", 0.57, 1}, cells{"S", "FA", "Y", 0.625, 1}).
		style("D2", excelize.Style{NumFmt: builtInPercent}).format("D3", "0.0%")
	assert.InDelta(t, 59.75, spring(t, student.GPA, "grades: {preset: uk}", marks.as("grades.xlsx")), 0)

	due := time.Date(2024, 10, 15, 0, 0, 0, 0, time.UTC)
	bills := newWorkbook(t, cells{"student_id", "invoice", "due_date", "outstanding", "deleted"}, cells{42, 7, due, 80.5, false}).
		format("A2", `"S"00000`).format("B2", "00-000").format("C2", "[$-409]d-mmm;@").format("D2", `0.00" Cr"`)
	assert.JSONEq(t, `{"student_id":"S00042","invoice":"00-007","due_date":"2024-10-15","outstanding":-80.5,"deleted":false}`,
		messages(t, open(t, "", bills.as("fees.xlsx")))[0])
}

func TestACellMergedDownStandsInEachOfItsRows(t *testing.T) {
	marks := newWorkbook(t, markColumns, cells{"S", "FA", "X", "A", 1}, cells{nil, nil, "Y", "C", 3}, cells{}, cells{nil, "SP", "X", "F", 1}).
		merge("A2", "A5").merge("B2", "B4")
	assert.InDelta(t, 2.5, spring(t, student.GPA, "", marks.as("grades.xlsx")), 0)

	marks.add("Sheet1", markColumns, cells{"S"}, cells{}, cells{}, cells{}, cells{nil, "SP", "Y", "F", 1})
	assert.ErrorContains(t, refusal(t, "", marks.as("grades.xlsx")), "row 6: student_id is missing", "under the merged cell")
}

func TestAHeaderMayHaveTwoRows(t *testing.T) {
	marks := newWorkbook(t, cells{"Autumn results"}, cells{"student_id", "term", "course", "Outcome"}, cells{nil, nil, nil, "credits", "grade"}, cells{"S", "FA", "X", 5, "B"}).
		merge("A1", "E1").merge("A2", "A3").merge("B2", "B3").merge("C2", "C3").merge("D2", "E2")
	asCSV := files{"grades.csv": "Autumn results,,,,\nstudent_id,term,course,Outcome,\n,,,credits,grade\nS,FA,X,5,B\n"}
	assert.InDelta(t, 5, spring(t, student.Credits, "", marks.as("grades.xlsx")), 0)
	assert.InDelta(t, 5, spring(t, student.Credits, "", asCSV), 0)

	unread := newWorkbook(t, cells{"student_id", "term", "course", "grade", "Room"}, cells{nil, nil, nil, nil, "Building", "Floor"}, cells{"S", "FA", "X", "B"}).
		merge("A1", "A2").merge("B1", "B2").merge("C1", "C2").merge("D1", "D2").merge("E1", "F1")
	assert.InDelta(t, 3, spring(t, student.GPA, "", unread.as("grades.xlsx")), 0)
}

func TestAFormulaWithNoStoredValueIsWorkedOut(t *testing.T) {
	marks := newWorkbook(t, markColumns, cells{"S", "FA", "X", "A", nil, 2, 3}).formula("E2", "SUM(F2:G2)").formula("H2", "NOSUCHFUNCTION()")
	assert.InDelta(t, 5, spring(t, student.Credits, "", marks.as("grades.xlsx")), 0)

	marks.formula("E2", "NOSUCHFUNCTION()")
	assert.ErrorContains(t, refusal(t, "", marks.as("grades.xlsx")), `row 2: credits "#CALC!" is a formula that failed or has no value`)

	zeroed := newWorkbook(t, markColumns, cells{"S", "FA", "X", "A", 0}).formula("E2", "2*3")
	require.NoError(t, zeroed.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
	assert.InDelta(t, 6, spring(t, student.Credits, "", zeroed.as("grades.xlsx")), 0)
}

func TestEverySheetThatHasTheColumnsIsRead(t *testing.T) {
	classes := func() *workbook {
		return newWorkbook(t, markColumns, cells{"S", "FA", "X", "A", 1}).
			add("Advisors", cells{"student_id", "term", "advisor"}, cells{"S", "FA", "7"}).
			add("Evening", cells{"Evening classes"}, cells{"Grade", "Room", "Credits", "Course", "Term", "Student ID"}, cells{"C", 12, 3, "Y", "FA", "S"})
	}
	book := classes()
	require.NoError(t, book.SetRowVisible("Evening", 3, false))
	require.NoError(t, book.AddChartSheet("Chart", &excelize.Chart{Type: excelize.Col, Series: []excelize.ChartSeries{{Values: "Sheet1!$E$2:$E$2"}}}))
	assert.InDelta(t, 2.5, spring(t, student.GPA, "", book.as("grades.xlsx")), 0)
	assert.InDelta(t, 2, spring(t, student.GPA, "sources: [{feed: grades, file: g.xlsx, sheet: evening}]", book.as("g.xlsx")), 0)

	book.add("Late", markColumns, cells{"S", "FA", "Z", "?", 1})
	assert.ErrorContains(t, refusal(t, "", book.as("grades.xlsx")), `sheet "Late", row 2: grade "?"`)

	const oneTerm = "sources: [{feed: grades, file: g.xlsx, fields: {student_id: student_id, term: {value: FA}, course: course, grade: grade}}]"
	assert.ErrorContains(t, refusal(t, oneTerm, classes().as("g.xlsx")), "both have the columns, and the source gives one term")

	book = classes().add("Late", markColumns[:4], cells{"S", "FA", "Z", "B"})
	assert.ErrorContains(t, refusal(t, "", book.as("grades.xlsx")), `"Sheet1" and "Late" both have the columns, but they differ in the column credits`)

	book = classes()
	require.NoError(t, book.SetSheetVisible("Evening", false))
	assert.ErrorContains(t, refusal(t, "", book.as("grades.xlsx")), `both have the columns, but "Evening" is hidden`)
}
