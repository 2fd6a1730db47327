package scoring

import (
	"gonum.org/v1/gonum/floats"

	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
	"termrisk/student"
)

// Curve gives a row's hazards in some terms, from its own on, each given that the student is still there. It is for one goroutine.
type Curve func(row *student.Row, terms int) []float64

// OwnCurve returns the survival curve of a kind that has one, or nil. It needs the rows that the model was fitted on.
//
// A model that follows a row for only one term, or a few, is asked again for the terms after. The student then stands
// as far from the average student as they do now, since an entrant does not stay without grades.
func (m *Model) OwnCurve(training []*student.Row) Curve {
	if kind, err := FindKind(m.Kind); err != nil || !kind.survival {
		return nil
	}
	later := m.laterHazards(training)
	now, x := make([]float64, len(m.Columns)), make([]float64, len(m.Columns))
	return func(row *student.Row, terms int) (hazards []float64) {
		m.Encode(now, row)
		for len(hazards) < terms {
			index := m.moveOn(x, now, row.Index, len(hazards))
			hazards = append(hazards, m.Learnt.Hazard(index, x))
			hazards = append(hazards, later(index, x)...)
		}
		return hazards[:terms]
	}
}

func (m *Model) laterHazards(training []*student.Row) func(index int, x []float64) []float64 {
	if c, ok := m.Learnt.(*calibrated.Model); ok {
		if follower, ok := c.Scorer.(model.Follower); ok {
			return follower.Later(m.Data(training))
		}
	}
	return func(int, []float64) []float64 { return nil }
}

// moveOn sets x to an encoded row some terms on, and returns its term_index then.
func (m *Model) moveOn(x, now []float64, index, terms int) (later int) {
	copy(x, now)
	if terms == 0 || index == 0 {
		return index
	}
	average := m.average(index + terms)
	floats.Sub(x, m.average(index))
	floats.Add(x, average)
	for j, column := range m.Columns {
		if column.Season { // which is of the term, and does not go with the student
			x[j] = average[j]
		}
	}
	return index + terms
}
