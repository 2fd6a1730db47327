package source

import (
	"fmt"
	"slices"

	"termrisk/events"
	"termrisk/internal/tabular"
	"termrisk/student"
)

// A wide row has columns for each of several terms. The configuration writes its source out as one
// source a term, and each of those reads the row as any source would.

// parts lists the files that read each row: one for each term of a wide row, and otherwise this one.
func (f *File) parts() []*File {
	if f.terms != nil {
		return f.terms
	}
	return []*File{f}
}

// readTerms gives the records of all a wide row's terms, or of none if one has a problem.
func (r *RowReader) readTerms(row tabular.Row) ([]Reading, *events.Problem) {
	r.readings = r.readings[:0]
	for _, term := range r.terms {
		readings, problem := term.Read(row)
		if problem != nil {
			return nil, problem
		}
		r.readings = append(r.readings, readings...)
	}
	return r.readings, nil
}

// isBlank reports whether a wide row has nothing in the columns of this mapping's term.
func (m *mapping) isBlank(values [][]byte) bool {
	for _, input := range m.labelled {
		if value := values[input]; len(value) > 0 && !events.MayBeNull(value) || events.IsFailedFormula(value) {
			return false
		}
	}
	return len(m.labelled) > 0
}

// isOfItsTerm reports whether a problem is with one term of a wide row, and not with the row as a whole.
func (m *mapper) isOfItsTerm(problem *events.Problem) bool {
	isLabelled := func(input int) bool { return slices.Contains(m.labelled, input) }
	return slices.ContainsFunc(m.rules, func(r rule) bool {
		isPastCalendar := r.NthTerm > 1 && problem.Cause == student.UndeclaredTerm
		return m.Reader.Fields.Name(r.Field) == problem.Field && (isPastCalendar || slices.ContainsFunc(r.from, isLabelled))
	})
}

// nameTerm says in which of a wide row's terms a problem is.
func (m *mapper) nameTerm(problem *events.Problem) *events.Problem {
	if problem != nil && m.isOfItsTerm(problem) {
		problem.What += fmt.Sprintf(" (in the columns for %s)", m.Label)
	}
	return problem
}

// nthTerm counts required terms on from the student's first.
func (m *mapper) nthTerm(first []byte, nth int) ([]byte, *events.Problem) {
	calendar := m.config.Rules.Calendar
	term := calendar.TermOf(calendar.FindName(string(first)))
	if term == student.NoTerm {
		return first, nil // for the reader to refuse, as any undeclared term
	}
	for range nth - 1 {
		if term = calendar.Next(term); term == len(calendar.Terms) {
			return first, &events.Problem{Cause: student.UndeclaredTerm, What: "is not followed by enough terms in the configuration"}
		}
	}
	return m.keep(calendar.Terms[term].ID), nil
}
