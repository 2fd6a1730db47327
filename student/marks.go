package student

import "math"

// marks sums grades over one or more terms.
type marks struct {
	count, attempts, dfw int
	points, graded       float64 // credit-weighted points, and the credits that have points
	attempted, passed    float64 // credits
}

func (m *marks) add(names *Names, known moment, t *termFacts) {
	for fact := range known.all(t.of[KindGrade]) {
		grade, err := names.Grade(fact.Text)
		if err != nil {
			continue // stored under an earlier scale, and meaningless on this one
		}
		credits := fact.Weight
		m.count++
		if !math.IsNaN(grade.Points) {
			m.points += float64(grade.Points * credits) // the conversion forbids a fused multiply-add
			m.graded += credits
		}
		if !grade.Attempted {
			continue
		}
		m.attempts++
		m.attempted += credits
		if grade.Passed {
			m.passed += credits
		}
		if grade.Low || !grade.Passed {
			m.dfw++
		}
	}
}

// gpa is NaN when no credit has points.
func (m *marks) gpa() float64 { return tidy(m.points / m.graded) }

// cumulativeGPA is the GPA over every term before terms[at], optional ones too.
func (h *History) cumulativeGPA(at int, known moment) float64 {
	var all marks
	for i := range at {
		all.add(h.names, known, &h.terms[i])
	}
	return all.gpa()
}
