// Package report writes a college's evidence as one HTML page that needs no network and no script.
//
// [Write] first gathers the evidence: a backtest, life tables, a plan and a forecast. The page opens
// with a short answer and tiles of headline numbers. Each part after that answers one question with
// paragraphs, figures and grids, which are its tables. A caller adds a part of its own as a [Section].
package report

import "math"

// Section is a further part of the page, such as a comparison of models. All its text is shown as text.
type Section struct {
	Title      string
	Paragraphs []string
	Chart      *Intervals // optional
	Table      *Table     // optional
}

// Table is rows of ready-made cells. The first column names the row, and each row is as long as the header.
type Table struct {
	Caption string
	Header  []string
	Rows    [][]string
}

// Intervals is a chart of named values, each with its interval, from the top down.
type Intervals struct {
	Title, Axis string
	Rows        []Interval
}

// Interval is one line of an Intervals chart. Low and High may be NaN.
type Interval struct {
	Name             string
	Value, Low, High float64
	Highlight        bool
}

func (s Section) part() part {
	p := part{Title: s.Title, Paragraphs: s.Paragraphs}
	if s.Chart != nil {
		p.Figures = []figure{s.Chart.figure(math.NaN(), numberAxis(s.Chart.Axis))}
	}
	if s.Table != nil {
		t := grid{Caption: s.Table.Caption, Header: s.Table.Header}
		for _, row := range s.Table.Rows {
			t.add(row...)
		}
		p.Tables = []grid{t}
	}
	return p
}
