package source

import (
	"fmt"
	"slices"
	"time"

	"termrisk/config"
	"termrisk/events"
	"termrisk/student"
)

// facts reads the record that fill made. One whose grade is empty takes back an earlier grade if it has
// a time, and otherwise gives no fact.
func (m *mapper) facts(arrival events.Arrival, isChange bool) ([]student.Fact, *events.Problem) {
	facts, problem := m.Reader.Facts(m.Record, arrival)
	if problem == nil || !m.awaitsGrade(problem) {
		return facts, problem
	}
	at, _ := time.Parse(time.RFC3339, string(m.Record[student.FieldTime]))
	if at.IsZero() || m.Snapshot == config.FullSnapshots { // a snapshot takes back what it lacks
		return nil, nil
	}
	if m.Repeats() == student.Best && arrival.InFile && !isChange { // an ungraded resit is no better than the sitting
		return nil, nil
	}
	if arrival.InFile && !isChange { // a lab with no grade must lose to its lecture, which the same job may stamp a moment earlier
		m.Record[student.FieldTime] = m.keep(at.Add(-time.Minute).UTC().Format(time.RFC3339Nano))
	}
	m.Record[student.FieldDeleted] = yes
	return m.Reader.Facts(m.Record, arrival)
}

// awaitsGrade reports whether all that is wrong with a record is that its grade is empty.
// A message that has no such path at all is more likely mapped wrongly.
func (m *mapper) awaitsGrade(problem *events.Problem) bool {
	for _, r := range m.rules {
		if r.form == asGrade && problem.Cause == student.MissingField && problem.Field == m.Reader.Fields.Name(r.Field) {
			if slices.ContainsFunc(r.from, func(input int) bool { return m.kinds[input] != noValue }) {
				return true
			}
			problem.What += fmt.Sprintf(`; to skip such records, give the source unless: {%s: ""}`, r.From[0])
		}
	}
	return false
}
