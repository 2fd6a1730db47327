package starter

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"termrisk/student"
)

// term is one line of the drafted calendar.
type term struct {
	id       string
	name     termName
	sessions []string
	stated   time.Time // its first day, by a column that says so
	earliest time.Time // of the other dates in its records
	enrolled int       // records
	optional bool
}

func (t *term) starts() time.Time { return cmp.Or(t.stated, t.earliest) }

// findTerms drafts the calendar from every term that a source names.
func (d *draft) findTerms(ctx context.Context) error {
	// Classes, then registration, say most about when a term starts.
	best := []student.Feed{student.Grades, student.Fees, student.Enrolment, student.Attendance}
	sources := slices.Clone(d.sources)
	slices.SortStableFunc(sources, func(a, b *source) int { return slices.Index(best, b.feed) - slices.Index(best, a.feed) })
	for _, s := range sources {
		f := s.field("term")
		if f == nil || f.isGap() || f.isByDate() {
			continue
		}
		sightings, err := sight(ctx, s.table, f, s.table.named(startNames), s.dateColumns())
		if err != nil {
			return err
		}
		for _, seen := range sightings {
			t := d.note(seen, s.isRoster())
			f.respell(seen.id, t.id)
		}
	}
	if err := d.readCalendars(ctx); err != nil {
		return err
	}
	d.foldSessions()
	d.orderTerms()
	d.findOptionalTerms()
	d.doubtMissingTerms()
	return nil
}

// term finds a term by any spelling of its name, or gives nil.
func (d *draft) term(id string) *term {
	name := readTermName(id)
	for _, t := range d.terms {
		if strings.EqualFold(t.id, id) || name.hasSeasonAndYear() && name.compare(t.name) == 0 {
			return t
		}
	}
	return nil
}

func (d *draft) note(seen *sighting, isEnrolment bool) *term {
	t := d.term(seen.id)
	if t == nil {
		t = &term{id: seen.id, name: readTermName(seen.id)}
		d.terms = append(d.terms, t)
	}
	t.stated = cmp.Or(t.stated, seen.start())
	t.earliest = cmp.Or(t.earliest, seen.earliest)
	if isEnrolment {
		t.enrolled += seen.rows
	}
	return t
}

// isCalendar reports whether a table lists the terms themselves, with their first days.
func (t *table) isCalendar() bool {
	return !t.hasStudents() && t.hasTerm() && t.named(calendarStartNames) != nil
}

// readCalendars dates the terms by the college's own list of them.
func (d *draft) readCalendars(ctx context.Context) error {
	for _, calendar := range d.calendars {
		id := &field{columns: calendar.columnsOf("term")}
		sightings, err := sight(ctx, calendar, id, calendar.named(calendarStartNames), nil)
		if err != nil {
			return err
		}
		for _, seen := range sightings {
			if t := d.term(seen.id); t != nil {
				t.stated = cmp.Or(seen.start(), t.stated)
			}
		}
	}
	return nil
}

// foldSessions makes one term of the ids that share a season and a year, such as 2024FA-8W1 and 2024FA-8W2.
func (d *draft) foldSessions() {
	slices.SortStableFunc(d.terms, func(a, b *term) int { return a.name.compare(b.name) })
	var terms []*term
	for _, t := range d.terms {
		if last := len(terms) - 1; last >= 0 && t.name.isWithin(terms[last].name) {
			terms[last].addSession(t)
		} else {
			terms = append(terms, t)
		}
	}
	d.terms = terms
}

func (t *term) addSession(session *term) {
	if len(t.name.rest) > 0 { // it is a session itself, and the whole has no name yet
		t.sessions = []string{t.id}
		t.id, t.name.rest = t.name.String(), nil
	}
	t.sessions = append(t.sessions, session.id)
	t.stated = cmp.Or(t.stated, session.stated)
	t.earliest = cmp.Or(t.earliest, session.earliest)
	t.enrolled += session.enrolled
}

// orderTerms keeps the order of the names unless the dates know better. Where the two disagree, it drops
// the dates, so that the college must give them and a wrong order cannot load.
func (d *draft) orderTerms() {
	all := func(passes func(*term) bool) bool {
		return !slices.ContainsFunc(d.terms, func(t *term) bool { return !passes(t) })
	}
	areStated := all(func(t *term) bool { return !t.stated.IsZero() })
	areDated := all(func(t *term) bool { return !t.starts().IsZero() })
	areNamedInOrder := all(func(t *term) bool { return isOfOneYear(t.id) })
	if areStated || areDated && !areNamedInOrder {
		slices.SortStableFunc(d.terms, func(a, b *term) int { return a.starts().Compare(b.starts()) })
	}
	var previous string
	for _, t := range d.terms {
		if t.starts().IsZero() {
			continue
		}
		day := t.starts().Format(time.DateOnly)
		if day <= previous {
			d.dropDates()
			return
		}
		previous = day
	}
}

func (d *draft) dropDates() {
	for _, t := range d.terms {
		t.stated, t.earliest = time.Time{}, time.Time{}
	}
}

// doubtMissingTerms asks about a fall or spring that no table has, as the terms around it would count as neighbours.
func (d *draft) doubtMissingTerms() {
	used := slices.DeleteFunc(slices.Clone(d.terms), func(t *term) bool { return t.enrolled == 0 || !t.name.hasSeasonAndYear() })
	if len(used) == 0 || !d.hasSeason(fall) || !d.hasSeason(spring) {
		return
	}
	first, last := used[0].name, used[len(used)-1].name
	var missing []string
	for year := first.year; year <= last.year; year++ {
		for _, name := range []termName{{year: year, season: spring}, {year: year, season: fall}} {
			isListed := slices.ContainsFunc(d.terms, func(t *term) bool { return t.name.isWithin(name) })
			if first.compare(name) < 0 && name.compare(last) < 0 && !isListed {
				missing = append(missing, name.String())
			}
		}
	}
	if len(missing) > 0 {
		d.ask("no table has %s. Add the records, or the terms on either side will count as one after the other.", strings.Join(missing, ", "))
	}
}

func (d *draft) hasSeason(s season) bool {
	return slices.ContainsFunc(d.terms, func(t *term) bool { return t.name.season == s })
}

// firstTerm is the position of the first required term in which anyone is enrolled, or -1.
func (d *draft) firstTerm() int {
	return slices.IndexFunc(d.terms, func(t *term) bool { return t.enrolled > 0 && !t.optional })
}
