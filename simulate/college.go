// Package simulate invents a college whose true hazard is known, after the one described in "Time to
// departure: discrete-time hazard models for student attrition". The same options give the same bytes.
//
// [Write] follows each student of a college from term to term. The true hazard is a baseline plus
// [Effects], and a shock that no record shows. The records are the four feeds and the true hazards,
// which [ReadTruth] reads back.
package simulate

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Options describes a college. Only Students is required.
type Options struct {
	Students int // over all intakes
	Seed     uint64
	// Intakes is how many yearly cohorts there are: 8 by default. The last four are still studying.
	Intakes int
	// Meetings is how often each of a student's four courses takes attendance in a term: 5 by default.
	Meetings int
	// Totals records a term's attendance as one total, which makes the folder a third of the size.
	Totals bool
	// NoShock leaves out the part of the hazard that no record shows, so that a fit can recover Effects.
	NoShock bool
}

// MaxStudents is the largest college that is simulated.
const MaxStudents = 2_000_000

const (
	// DegreeTerms is how many terms of study a degree takes.
	DegreeTerms = 8
	// The records end in the spring of lastYear, just after that term's census.
	lastYear   = 2025
	exportDay  = 15
	termDays   = 112
	courseLoad = 4
)

// day counts from 1970-01-01.
type day int

func dayOf(year int, month time.Month, date int) day {
	return day(time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix() / 86400)
}

func (d day) String() string { return time.Unix(int64(d)*86400, 0).UTC().Format(time.DateOnly) }

type term struct {
	id     string
	starts day
}

type college struct {
	Options
	terms    []term // goes on past the records, until everyone has finished
	recorded int    // how many of the terms have records
	exported day    // nothing later is recorded
}

func newCollege(o Options) (*college, error) {
	const maxIntakes, maxMeetings = 50, 100
	o.Intakes, o.Meetings = cmp.Or(o.Intakes, 8), cmp.Or(o.Meetings, 5)
	switch {
	case o.Students < 1 || o.Students > MaxStudents:
		return nil, fmt.Errorf("students must be from 1 to %d", MaxStudents)
	case o.Intakes < 1 || o.Intakes > maxIntakes:
		return nil, fmt.Errorf("intakes must be from 1 to %d", maxIntakes)
	case o.Meetings < 1 || o.Meetings > maxMeetings:
		return nil, fmt.Errorf("meetings must be from 1 to %d", maxMeetings)
	}
	c := &college{Options: o, recorded: 2 * o.Intakes}
	for year := lastYear - o.Intakes; year < lastYear+DegreeTerms*longestGap; year++ {
		c.terms = append(c.terms,
			term{fmt.Sprintf("%d-FA", year), dayOf(year, time.August, 26)},
			term{fmt.Sprintf("%d-SP", year+1), dayOf(year+1, time.January, 13)})
	}
	c.exported = c.terms[c.recorded-1].starts + exportDay
	return c, nil
}

// configuration is the folder's termrisk.yaml.
func (c *college) configuration() string {
	var yaml strings.Builder
	fmt.Fprintf(&yaml, "# A simulated college of %d students, from seed %d. Nobody in it is real.\nterms:\n", c.Students, c.Seed)
	for _, t := range c.terms[:c.recorded] {
		fmt.Fprintf(&yaml, "  - {id: %s, starts: %s}\n", t.id, t.starts)
	}
	yaml.WriteString(`grades:
  letters: us
attributes:
  entry_marks: {type: number, domain: academic} # school board marks, in standard deviations
  first_generation: {type: boolean, domain: social}
  commute_minutes: {type: number, domain: social}
  deferred_fees: {type: boolean, domain: economic}
  sex: {type: category, audit_only: true}
flags: {capacity: 15%}
`)
	return yaml.String()
}
