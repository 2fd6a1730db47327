package source

import (
	"termrisk/events"
	"termrisk/student"
)

// termYearsLater moves a term on by the number of years that the record gives.
func (m *mapper) termYearsLater(r *rule, id []byte) ([]byte, *events.Problem) {
	const maxYears = 100
	calendar := m.config.Rules.Calendar
	term := calendar.TermOf(calendar.FindName(string(id)))
	if term == student.NoTerm {
		return id, nil // for the reader to refuse, as any undeclared term
	}
	years, ok := student.ParseNumber(string(m.values[r.years]))
	if !ok || years < 1 || years > maxYears || years != float64(int(years)) {
		return m.values[r.years], &events.Problem{
			Cause: student.OutOfRange,
			What:  "needs a whole number of years from 1 to 100 in " + r.YearsLater + "; to skip such records, list the value under unless",
		}
	}
	return m.keep(calendar.Terms[calendar.YearsLater(term, int(years))].ID), nil
}
