package student

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"
)

// NoTerm stands for a term that does not exist, such as the one before the first.
const NoTerm = -1

// Term is one declared term. Its id is never parsed.
type Term struct {
	ID     string
	Starts time.Time // midnight in the college's time zone
	// Optional terms can be skipped without leaving: they have no boundary, row or term_index.
	Optional bool
	// OpensOnEvent keeps the service from opening the term by the clock.
	OpensOnEvent bool
	Sessions     []Session `hash:"omitempty"`
}

// LastSession returns the session that starts last or, if there is none, the term as one.
func (t *Term) LastSession() Session {
	if len(t.Sessions) == 0 {
		return Session{ID: t.ID, Starts: t.Starts}
	}
	return t.Sessions[len(t.Sessions)-1]
}

// Calendar is the declared terms in order. Elsewhere a term is its position in Terms.
type Calendar struct {
	Terms      []Term
	Zone       *time.Location
	CensusDays int

	ids      []string // by Name: the empty text, the terms, and then the sessions
	termsOf  []int    // likewise
	names    map[string]Name
	starts   []int64   // Unix nanoseconds
	ends     time.Time // of the last term
	ordinals []int     // required terms before each position
}

// NewCalendar indexes terms, which must have distinct ids, as their sessions must, and ascending starts.
func NewCalendar(terms []Term, zone *time.Location, censusDays int) *Calendar {
	c := &Calendar{Terms: terms, Zone: zone, CensusDays: censusDays, names: map[string]Name{}}
	c.addID("", NoTerm)
	required := 0
	for i, term := range terms {
		c.addID(term.ID, i)
		c.starts = append(c.starts, term.Starts.UnixNano())
		c.ordinals = append(c.ordinals, required)
		if !term.Optional {
			required++
		}
		// Starts drift from year to year, so an anniversary within a month is the last term's own.
		if anniversary := c.afterStart(i, 12, 0); c.ends.IsZero() && anniversary.After(c.afterStart(len(terms)-1, 1, 0)) {
			c.ends = anniversary
		}
	}
	for i, term := range terms {
		for _, session := range term.Sessions {
			c.addID(session.ID, i)
		}
	}
	return c
}

func (c *Calendar) addID(id string, term int) {
	c.names[id] = Name(len(c.ids))
	c.ids = append(c.ids, id)
	c.termsOf = append(c.termsOf, term)
}

// FindName returns the Name of the term or session with this id in any letter case, or 0.
func (c *Calendar) FindName(id string) Name {
	if name, ok := c.names[id]; ok {
		return name
	}
	return Name(max(0, slices.IndexFunc(c.ids, func(other string) bool { return strings.EqualFold(other, id) })))
}

// TermOf returns the position of the term that a term's or a session's Name counts towards, or NoTerm.
func (c *Calendar) TermOf(name Name) int {
	if int(name) >= len(c.termsOf) {
		return NoTerm
	}
	return c.termsOf[name]
}

// wholeTerm turns a session's Name into its term's, and leaves any other as it is.
func (c *Calendar) wholeTerm(name Name) Name {
	if int(name) >= len(c.termsOf) {
		return name
	}
	return TermName(c.termsOf[name])
}

// Find returns the position of the term with this id in any letter case, or NoTerm.
func (c *Calendar) Find(id string) int {
	if name := c.FindName(id); name == c.wholeTerm(name) {
		return c.TermOf(name)
	}
	return NoTerm
}

// FindRequired is Find for a term that must have a boundary.
func (c *Calendar) FindRequired(id string) (int, error) {
	name := c.FindName(id)
	term := c.TermOf(name)
	switch {
	case term == NoTerm:
		return NoTerm, fmt.Errorf("term %q is not declared under terms in the configuration", id)
	case name != TermName(term):
		return NoTerm, fmt.Errorf("%q is a session, so it has no boundary and no rows; name its term, %s", id, c.Terms[term].ID)
	case c.Terms[term].Optional:
		return NoTerm, fmt.Errorf("term %q is optional, so it has no boundary and no rows", id)
	}
	return term, nil
}

// Next returns the first required term after term, or len(Terms) if the calendar ends first.
func (c *Calendar) Next(term int) int {
	for term++; term < len(c.Terms) && c.Terms[term].Optional; {
		term++
	}
	return term
}

// Previous returns the last required term before term, or NoTerm.
func (c *Calendar) Previous(term int) int {
	for term--; term >= 0 && c.Terms[term].Optional; {
		term--
	}
	return term
}

// Steps counts the required terms from one up to, and without, another.
func (c *Calendar) Steps(from, to int) int { return c.ordinals[to] - c.ordinals[from] }

// Census is the moment after which a term's roster is final. Students may join until its last session starts.
func (c *Calendar) Census(term int) time.Time {
	return c.censusAfter(c.Terms[term].LastSession().Starts)
}

// firstCensus is that of the term's first session.
func (c *Calendar) firstCensus(term int) time.Time { return c.censusAfter(c.Terms[term].Starts) }

func (c *Calendar) censusAfter(start time.Time) time.Time {
	year, month, day := start.Date()
	return c.midnight(year, month, day+c.CensusDays)
}

// TermOn returns the term that a date falls in, or NoTerm. A term lasts until the next one starts.
// The last lasts until an earlier one's anniversary, so that dates in an undeclared term are refused.
func (c *Calendar) TermOn(year int, month time.Month, day int) int {
	date := c.midnight(year, month, day)
	if !date.Before(c.ends) {
		return NoTerm
	}
	return sort.Search(len(c.Terms), func(i int) bool { return c.Terms[i].Starts.After(date) }) - 1
}

// YearsLater returns the first term to start so many years after a term did, or the last if the calendar
// ends sooner. Starts drift from year to year, so one up to a month early counts.
func (c *Calendar) YearsLater(term, years int) int {
	due := c.afterStart(term, 12*years-1, 0)
	return sort.Search(len(c.Terms)-1, func(i int) bool { return c.Terms[i].Starts.After(due) })
}

// startsBetween reports whether a term starts at or after from and before to.
func (c *Calendar) startsBetween(from, to int64) bool {
	i, _ := slices.BinarySearch(c.starts, from)
	return i < len(c.starts) && c.starts[i] < to
}

// DayNumber counts days from 1970-01-01 to the date that t shows in its own zone.
func DayNumber(t time.Time) float64 {
	year, month, day := t.Date()
	return float64(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / 86400)
}
