package student

import (
	"math"
	"slices"
)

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
			m.weigh(grade.Points, credits)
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

func (m *marks) weigh(points, credits float64) {
	m.points += float64(points * credits) // the conversion forbids a fused multiply-add
	m.graded += credits
}

// gpa is NaN when no credit has points.
func (m *marks) gpa() float64 { return tidy(m.points / m.graded) }

// cumulativeGPA is the GPA over every term before terms[at], optional ones too.
func (h *History) cumulativeGPA(at int, known moment) float64 {
	var all marks
	if h.rules.Scale.Retakes == AllAttempts {
		for i := range at {
			all.add(h.names, known, &h.terms[i])
		}
	} else {
		for _, a := range h.countedAttempts(at, known) {
			all.weigh(a.points, a.credits)
		}
	}
	return all.gpa()
}

type attempt struct {
	course          Name
	points, credits float64
}

// countedAttempts picks one attempt at each course before terms[at]. A mark without points, such as
// a W, replaces nothing.
func (h *History) countedAttempts(at int, known moment) []attempt {
	scale, counted := h.rules.Scale, make([]attempt, 0, 64)
	for i := range at {
		for fact := range known.all(h.terms[i].of[KindGrade]) {
			grade, err := h.names.Grade(fact.Text)
			if err != nil || math.IsNaN(grade.Points) {
				continue
			}
			this := attempt{fact.Subject, grade.Points, fact.Weight}
			switch j := slices.IndexFunc(counted, func(a attempt) bool { return a.course == this.course }); {
			case j < 0:
				counted = append(counted, this)
			case scale.Retakes == LatestAttempt, this.points == counted[j].points, (this.points > counted[j].points) != scale.LowIsBest():
				counted[j] = this
			}
		}
	}
	return counted
}
