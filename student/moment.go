package student

import (
	"cmp"
	"time"
)

// Moment is when students are scored: a term, and a week in it. Week 0 is the term's boundary, and
// the only one that a History keeps the versions for, or that a model scores.
type Moment struct {
	Term int
	Week int
}

// BoundaryOf returns the moment at which a term starts.
func BoundaryOf(term int) Moment { return Moment{Term: term} }

// IsBoundary reports whether the moment is its term's start.
func (m Moment) IsBoundary() bool { return m.Week == 0 }

// Compare orders moments in time.
func (m Moment) Compare(other Moment) int {
	return cmp.Or(cmp.Compare(m.Term, other.Term), cmp.Compare(m.Week, other.Week))
}

// TimeOf returns the midnight at which a moment falls.
func (c *Calendar) TimeOf(m Moment) time.Time {
	if m.IsBoundary() { // every row asks, and working out a date is slow
		return c.Terms[m.Term].Starts
	}
	return c.afterStart(m.Term, 0, 7*m.Week)
}
