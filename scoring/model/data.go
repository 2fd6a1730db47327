package model

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"termrisk/internal/parallel"
	"termrisk/student"
)

// SpanRows is a piece of parallel work: large enough to hide its overhead, small enough to share evenly.
const SpanRows = 512

// Data is uncensored rows, encoded. Nothing in X is missing.
type Data struct {
	Columns []Column
	X       []float64      // row after row
	Rows    []*student.Row // by student, then by term
	Indexes []int          // each row's term_index
	Events  []float64      // 1 where the row departed, and 0 otherwise
}

// NewData builds the data on all cores. Encode writes the columns of rows[i] into x.
func NewData(columns []Column, rows []*student.Row, encode func(x []float64, i int)) *Data {
	n := len(rows)
	d := &Data{
		Columns: columns,
		X:       make([]float64, n*len(columns)),
		Rows:    rows,
		Indexes: make([]int, n),
		Events:  make([]float64, n),
	}
	parallel.Spans(n, SpanRows, func(from, to int) {
		for i := from; i < to; i++ {
			encode(d.At(i), i)
			d.Indexes[i] = rows[i].Index
			if rows[i].Outcome.Departed() {
				d.Events[i] = 1
			}
		}
	})
	return d
}

// At returns the encoded row i.
func (d *Data) At(i int) []float64 { return d.X[i*len(d.Columns) : (i+1)*len(d.Columns)] }

// Rate is the share of the rows that departed.
func (d *Data) Rate() float64 { return Probability(floats.Sum(d.Events) / float64(len(d.Events))) }

// All lists every row.
func (d *Data) All() []int {
	rows := make([]int, len(d.Rows))
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// Where lists the rows that keep accepts.
func (d *Data) Where(keep func(i int) bool) (rows []int) {
	for i := range d.Rows {
		if keep(i) {
			rows = append(rows, i)
		}
	}
	return rows
}

// Subset copies the listed rows.
func (d *Data) Subset(rows []int) *Data {
	return NewData(d.Columns, Pick(d.Rows, rows), func(x []float64, k int) { copy(x, d.At(rows[k])) })
}

// Pick returns the values at the listed positions.
func Pick[T any](values []T, positions []int) []T {
	picked := make([]T, len(positions))
	for k, i := range positions {
		picked[k] = values[i]
	}
	return picked
}

// Sample draws at most size of the rows, and keeps them in order.
func Sample(rows []int, size int, random *rand.Rand) []int {
	sample := make([]int, 0, min(size, len(rows)))
	for k, row := range rows {
		if random.IntN(len(rows)-k) < size-len(sample) {
			sample = append(sample, row)
		}
	}
	return sample
}

// Scores scores every row, on all cores.
func (d *Data) Scores(score func(index int, x []float64) float64) []float64 {
	scores := make([]float64, len(d.Rows))
	parallel.Spans(len(scores), SpanRows, func(from, to int) {
		for i := from; i < to; i++ {
			scores[i] = score(d.Indexes[i], d.At(i))
		}
	})
	return scores
}

// Students numbers each row's student, from 0 upwards.
func (d *Data) Students() []int {
	students := make([]int, len(d.Rows))
	for i := 1; i < len(students); i++ {
		students[i] = students[i-1]
		if d.Rows[i].Student != d.Rows[i-1].Student {
			students[i]++
		}
	}
	return students
}

// Folds gives each row one of count folds. A student's rows stay together, and leavers are dealt evenly.
func (d *Data) Folds(count int, random *rand.Rand) []int {
	students := d.Students()
	leaver := make([]int, students[len(students)-1]+1)
	for i, s := range students {
		leaver[s] |= int(d.Events[i])
	}
	folds := make([]int, len(leaver))
	dealt := [2]int{}
	for _, s := range random.Perm(len(folds)) {
		folds[s] = dealt[leaver[s]] % count
		dealt[leaver[s]]++
	}
	return Pick(folds, students)
}

// Future is what became of a student from one row onwards.
type Future struct {
	Terms   int  // rows seen, this one included
	Departs bool // in the last of them; otherwise the student was censored after it
}

// Futures makes every row a landmark, and follows its student for at most horizon terms. It looks
// at no row outside the data, and treats graduation as censoring.
func (d *Data) Futures(horizon int) []Future {
	futures := make([]Future, len(d.Rows))
	for i, row := range slices.Backward(d.Rows) {
		futures[i] = Future{Terms: 1, Departs: d.Events[i] == 1}
		hasNextRow := i+1 < len(futures) && d.Rows[i+1].Student == row.Student
		if row.Outcome == student.Stayed && hasNextRow {
			next := futures[i+1]
			futures[i] = Future{Terms: min(next.Terms+1, horizon), Departs: next.Departs && next.Terms < horizon}
		}
	}
	return futures
}
