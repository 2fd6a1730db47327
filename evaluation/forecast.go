package evaluation

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"termrisk/scoring"
	"termrisk/student"
)

// ForecastTerms is how far a forecast looks, unless asked otherwise.
const ForecastTerms = 4

// Forecast is what lies ahead for one term's roster.
type Forecast struct {
	// Terms names the roster's term and those after it. Past the calendar's end they read "2025-SP+1".
	Terms []string
	// Roster is everyone who started the term, as on the past rosters that it learns from.
	Roster []*student.Row
	Paths  []Path   // of each student, as far as their first exit
	Flows  [][]Flow // of each student, in each term
	// NoFinishes says why graduations cannot be forecast, if so. Flows then has only the first term's departures.
	NoFinishes error

	projection      *projection
	past            []*pastRoster
	anyoneGraduates bool
}

// Fitter gives a model that has learnt from a table no further than a term.
type Fitter func(table *student.Table, through int) (*scoring.Model, error)

// NewForecast looks ahead from a term or, for student.NoTerm, from the newest settled one in which anyone is
// still enrolled. It uses no record that is dated after that term, and only the outcomes of earlier ones.
func NewForecast(table *student.Table, term, horizon int, fit Fitter) (*Forecast, error) {
	if _, err := Usable(table); err != nil {
		return nil, err
	}
	if term == student.NoTerm {
		term = newestRoster(table)
	}
	table = table.Until(term)
	calendar := table.Rules.Calendar
	f := &Forecast{
		Terms:           termNames(calendar, term, horizon),
		Roster:          table.Select(func(row *student.Row) bool { return row.Term == term }),
		anyoneGraduates: !table.Rules.NoGraduates,
	}
	known := table.ToFit(term - 1)
	switch {
	case len(f.Roster) == 0:
		return nil, fmt.Errorf("the roster is empty: nobody is enrolled in %s by the records dated up to then. If time holds export dates, remove it", f.Terms[0])
	case len(known) == 0:
		return nil, errors.New("no earlier term has known outcomes to learn from")
	case f.anyoneGraduates && !slices.ContainsFunc(known, func(row *student.Row) bool { return row.Outcome == student.Graduated }):
		f.NoFinishes = fmt.Errorf("nobody had graduated before %s, so nothing says when students finish (if nobody ever does, set graduates: false)", f.Terms[0])
	}
	model, err := fit(table, term-1)
	if err != nil {
		return nil, err
	}
	f.projection = newProjection(calendar, known, model.Hazards(known), horizon)
	f.past = pastRosters(table, known, term, f.projection, model)
	flows := learnFlows(f.projection, f.past, calendar.Terms[term].Starts)
	for i, hazard := range model.Hazards(f.Roster) {
		f.Paths = append(f.Paths, f.projection.path(f.Roster[i], hazard))
		f.Flows = append(f.Flows, flows.flows(f.Roster[i], hazard))
	}
	if f.NoFinishes == nil && f.anyoneGraduates && flows.outrunsThePast(f.Roster, f.Flows) {
		f.NoFinishes = fmt.Errorf("too few students had been followed from entry to graduation before %s, so nothing says when today's will finish", f.Terms[0])
	}
	if f.NoFinishes != nil {
		f.forgetWhatRestsOnFinishing()
	}
	return f, nil
}

func (f *Forecast) forgetWhatRestsOnFinishing() {
	unknown := math.NaN()
	for _, flows := range f.Flows {
		hazard := flows[0].Departs
		for ahead := range flows {
			flows[ahead] = Flow{unknown, unknown, unknown, unknown, unknown}
		}
		flows[0].Departs = hazard
	}
}

// newestRoster passes over a last term whose students have all gone, as at the end of a course's records.
func newestRoster(table *student.Table) int {
	newest := table.FirstTerm
	for i := range table.Rows {
		if row := &table.Rows[i]; row.OnRoster && row.Term <= table.LastSettled {
			newest = max(newest, row.Term)
		}
	}
	return newest
}

func termNames(calendar *student.Calendar, term, count int) (names []string) {
	for ; term < len(calendar.Terms) && len(names) < count; term = calendar.Next(term) {
		names = append(names, calendar.Terms[term].ID)
	}
	for declared := len(names); len(names) < count; {
		names = append(names, fmt.Sprintf("%s+%d", names[declared-1], len(names)-declared+1))
	}
	return names
}

// Likeliest is the position of the term in which the student is likeliest to depart.
func (p Path) Likeliest() int { return floats.MaxIdx(p.Departs) }
