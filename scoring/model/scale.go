package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Scale is the mean and standard deviation of each column.
type Scale struct {
	Means   []float64 `json:"means"`
	Spreads []float64 `json:"spreads"`
}

// Moments measures the columns over some rows.
func Moments(data *Data, rows []int) Scale {
	n := float64(len(rows))
	s := Scale{make([]float64, len(data.Columns)), make([]float64, len(data.Columns))}
	first := data.At(rows[0]) // sums about a value of the column keep their precision
	for _, i := range rows {
		for j, x := range data.At(i) {
			x -= first[j]
			s.Means[j] += x
			s.Spreads[j] += x * x
		}
	}
	for j := range s.Means {
		shift := s.Means[j] / n
		s.Means[j] = first[j] + shift
		s.Spreads[j] = math.Sqrt(max(s.Spreads[j]/n-shift*shift, 0))
	}
	return s
}

// NewScale measures the data's columns. A constant one gets a spread of 1.
func NewScale(data *Data) Scale {
	s := Moments(data, data.All())
	for j, spread := range s.Spreads {
		s.Spreads[j] = cmp.Or(spread, 1)
	}
	return s
}

// NewDistanceScale is NewScale for learners that a rare yes-or-no column would throw off, were it
// stretched to a standard deviation of one. Such a column gets the spread of an even one.
func NewDistanceScale(data *Data) Scale {
	s := NewScale(data)
	for j, column := range data.Columns {
		if column.Binary {
			s.Spreads[j] = 0.5
		}
	}
	return s
}

// Standard is the value x of column j in standard deviations from the mean, with outliers drawn in.
func (s *Scale) Standard(j int, x float64) float64 {
	const farthest = 6
	return min(max((x-s.Means[j])/s.Spreads[j], -farthest), farthest)
}

// Append adds the Standard of each column of x to z.
func (s *Scale) Append(z, x []float64) []float64 {
	for j := range x {
		z = append(z, s.Standard(j, x[j]))
	}
	return z
}

// Check fails unless the scale suits this many columns.
func (s *Scale) Check(columns int) error {
	if len(s.Means) != columns || len(s.Spreads) != columns || slices.ContainsFunc(s.Spreads, func(x float64) bool { return x <= 0 }) {
		return fmt.Errorf("its scale does not fit its %d columns", columns)
	}
	return nil
}

// UsualColumns is a width that few rows pass, so scratch space of this size can stay on the stack.
const UsualColumns = 96

// AppendWithIndex adds a row to features, and then its term_index.
func AppendWithIndex(features []float64, index int, x []float64) []float64 {
	return append(append(features, x...), float64(index))
}

// WithIndex returns the data with term_index as one more column.
func (d *Data) WithIndex() *Data {
	columns := append(slices.Clone(d.Columns), Column{Name: "term_index"})
	return NewData(columns, d.Rows, func(x []float64, i int) { AppendWithIndex(x[:0], d.Indexes[i], d.At(i)) })
}
