// Package modeltest makes data for the learners' tests from the [Cell]s of a contingency table, so
// that the right fit can be worked out by hand.
package modeltest

import (
	"strconv"

	"termrisk/scoring/model"
	"termrisk/student"
)

// Cell is first-term students who share their columns.
type Cell struct {
	X                 []float64
	Students, Leavers int
}

// Data has one row for each student of the cells.
func Data(cells ...Cell) *model.Data {
	var rows []*student.Row
	var xs [][]float64
	for _, cell := range cells {
		for i := range cell.Students {
			row := &student.Row{Student: strconv.Itoa(len(rows)), Index: 1, Outcome: student.Stayed}
			if i < cell.Leavers {
				row.Outcome = student.Left
			}
			rows = append(rows, row)
			xs = append(xs, cell.X)
		}
	}
	columns := make([]model.Column, len(cells[0].X))
	return model.NewData(columns, rows, func(x []float64, i int) { copy(x, xs[i]) })
}

// TwoByTwo is 100 students whose one column is 0, then 100 whose column is 1, with so many leavers each.
func TwoByTwo(leaversAtZero, leaversAtOne int) *model.Data {
	return Data(
		Cell{X: []float64{0}, Students: 100, Leavers: leaversAtZero},
		Cell{X: []float64{1}, Students: 100, Leavers: leaversAtOne},
	)
}
