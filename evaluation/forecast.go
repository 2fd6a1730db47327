package evaluation

import (
	"errors"
	"fmt"
	"maps"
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
	Terms  []string
	Roster []*student.Row
	Paths  []Path
}

// NewForecast looks ahead from a term, or from the newest settled one for student.NoTerm. It learns
// only from the outcomes of earlier terms, and so does fit, which is called with the last of them.
func NewForecast(table *student.Table, term, horizon int, fit func(through int) (*scoring.Model, error)) (*Forecast, error) {
	if _, err := Usable(table); err != nil {
		return nil, err
	}
	if term == student.NoTerm {
		term = table.LastSettled
	}
	calendar := table.Rules.Calendar
	// In a past term whoever left is no longer on the roster, and leaving them out would use the outcome.
	f := &Forecast{Roster: table.Select(func(row *student.Row) bool {
		return row.Term == term && (row.OnRoster || row.Outcome != student.Censored)
	})}
	past := table.Uncensored(term - 1)
	if len(f.Roster) == 0 {
		return nil, fmt.Errorf("the roster is empty: nobody is enrolled in %s", calendar.Terms[term].ID)
	}
	if len(past) == 0 {
		return nil, errors.New("no earlier term has known outcomes to learn from")
	}
	model, err := fit(term - 1)
	if err != nil {
		return nil, err
	}
	projection := newProjection(calendar, past, model.Hazards(past), horizon)
	for i, hazard := range model.Hazards(f.Roster) {
		f.Paths = append(f.Paths, projection.path(f.Roster[i], hazard))
	}
	for ; term < len(calendar.Terms) && len(f.Terms) < horizon; term = calendar.Next(term) {
		f.Terms = append(f.Terms, calendar.Terms[term].ID)
	}
	for declared := len(f.Terms); len(f.Terms) < horizon; {
		f.Terms = append(f.Terms, fmt.Sprintf("%s+%d", f.Terms[declared-1], len(f.Terms)-declared+1))
	}
	return f, nil
}

// Likeliest is the position of the term in which the student is likeliest to depart.
func (p Path) Likeliest() int { return floats.MaxIdx(p.Departs) }

// Outlook is the expected numbers of one level of a field, in each of a forecast's terms.
type Outlook struct {
	Level    string
	Students int
	Path     // the sum of theirs
}

// Headcount is how many of the students are expected still to be students, on leave or not, after so many terms.
func (o Outlook) Headcount(terms int) float64 {
	return max(float64(o.Students)-floats.Sum(o.Departs[:terms])-floats.Sum(o.Finishes[:terms]), 0)
}

// Totals adds the forecast up for each level of a field, and for everyone.
func (f *Forecast) Totals(by Field) (levels []Outlook, everyone Outlook) {
	blank := func(level string) *Outlook {
		path := Path{Departs: make([]float64, len(f.Terms)), Finishes: make([]float64, len(f.Terms))}
		return &Outlook{Level: level, Path: path}
	}
	all := blank("")
	byLevel := map[string]*Outlook{}
	for i, row := range f.Roster {
		level := by.Level(row)
		if byLevel[level] == nil {
			byLevel[level] = blank(level)
		}
		for _, o := range []*Outlook{all, byLevel[level]} {
			o.Students++
			floats.Add(o.Departs, f.Paths[i].Departs)
			floats.Add(o.Finishes, f.Paths[i].Finishes)
		}
	}
	for _, level := range slices.Sorted(maps.Keys(byLevel)) {
		levels = append(levels, *byLevel[level])
	}
	return levels, *all
}
