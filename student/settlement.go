package student

import (
	"slices"
	"time"
)

// TermCounts is all that settling needs to know of a college's rows, so that none need be kept.
type TermCounts struct {
	calendar *Calendar
	rows     []int
	// firstBeforeExpiry is as for FirstTerm.
	firstBeforeExpiry int
	// departures counts, for each term, the rows that would be departures if every term were settled.
	// They are kept by Period.dueBack, since a leave is no departure while it is still running.
	departures []map[int]int
}

// NewTermCounts returns the counts of a college without students.
func NewTermCounts(calendar *Calendar) *TermCounts {
	c := &TermCounts{calendar: calendar, rows: make([]int, len(calendar.Terms)), firstBeforeExpiry: NoTerm}
	for range calendar.Terms {
		c.departures = append(c.departures, map[int]int{})
	}
	return c
}

// Add counts one row.
func (c *TermCounts) Add(p *Period) {
	c.rows[p.Term]++
	if p.outcome.Departed() {
		c.departures[p.Term][p.dueBack]++
	}
}

// Settlement says which terms are settled, which means that their rosters are final. A row's outcome
// is known only once the term after it is settled.
type Settlement struct {
	// FirstTerm is the data's first term and LastSettled the newest settled one, or NoTerm.
	FirstTerm, LastSettled int
	// HalfRegistered is the first of the newest terms that was left unsettled for its small roster, or NoTerm.
	HalfRegistered int

	calendar *Calendar
	rows     []int  // by term
	settled  []bool // by term, and one more for the end of the calendar
}

// Settle settles each term that has rows and is past its census, unless it looks half registered.
func (c *TermCounts) Settle(today time.Time) Settlement {
	s := Settlement{calendar: c.calendar, rows: c.rows, settled: make([]bool, len(c.rows)+1)}
	s.FirstTerm = FirstTerm(c.rows, c.firstBeforeExpiry)
	for term, rows := range c.rows {
		s.settled[term] = rows > 0 && today.After(c.calendar.Census(term))
	}
	s.findLastSettled()
	s.HalfRegistered = c.halfRegistered(&s)
	if s.HalfRegistered != NoTerm {
		clear(s.settled[s.HalfRegistered:])
		s.findLastSettled()
	}
	return s
}

func (s *Settlement) findLastSettled() {
	s.LastSettled = NoTerm
	for term, settled := range s.settled {
		if settled {
			s.LastSettled = term
		}
	}
}

// HasOutcomes reports whether it is known how a term's rows ended.
func (s *Settlement) HasOutcomes(term int) bool { return s.settled[s.calendar.Next(term)] }

// Outcome returns how a row ended, or Censored.
func (s *Settlement) Outcome(p *Period) Outcome {
	if !s.HasOutcomes(p.Term) {
		return Censored
	}
	return p.OutcomeGiven(s.LastSettled)
}

// complete gives what a row's own facts cannot: its term_index and its outcome.
func (s *Settlement) complete(p *Period) (index int, outcome Outcome) {
	index = p.IndexGiven(s.FirstTerm)
	if p.Term < s.FirstTerm && s.rows[p.Term] < rowsOfAnIntake {
		return index, Censored // strays are no sample of their term
	}
	return index, s.Outcome(p)
}

// halfRegistered finds the first of the newest terms whose registration seems unfinished, or NoTerm.
// An export taken then lacks most of the term's students, and they would all seem to have left.
func (c *TermCounts) halfRegistered(s *Settlement) int {
	if s.LastSettled == NoTerm {
		return NoTerm
	}
	before := c.calendar.Previous(s.LastSettled)
	if before <= s.FirstTerm {
		return NoTerm
	}
	rates := c.departureRates(s)
	clear(rates[:s.FirstTerm]) // one stray who never came back is a rate of 100%

	// A few early registrations for the term after must not make that one the yardstick.
	const enoughRows = 100
	earlier := c.calendar.Previous(before)
	if earlier > s.FirstTerm && c.rows[earlier] >= enoughRows && farAbove(rates[:earlier], min(rates[earlier], rates[before])) {
		return before
	}
	if farAbove(rates[:before], rates[before]) {
		return s.LastSettled
	}
	return NoTerm
}

func (c *TermCounts) departureRates(s *Settlement) []float64 {
	rates := make([]float64, len(c.rows))
	for term := range rates {
		departed := 0
		for dueBack, count := range c.departures[term] {
			if s.HasOutcomes(term) && dueBack <= s.LastSettled {
				departed += count
			}
		}
		rates[term] = float64(departed) / float64(max(c.rows[term], 1))
	}
	return rates
}

// farAbove reports whether a departure rate is too high, beside those of earlier terms, to be real.
func farAbove(earlierRates []float64, rate float64) bool {
	usual := slices.Max(earlierRates)
	return rate > 2*usual && rate > usual+0.10
}
