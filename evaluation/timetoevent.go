package evaluation

import "termrisk/student"

// timeToEvent is what became of a row's student from that row on. Terms count from 1, the row's own, and
// terms on leave count too.
type timeToEvent struct {
	outcome  student.Outcome // the first exit, or Stayed
	exit     int32           // the term of that exit
	followed int32           // how many terms have known outcomes, whatever became of the student
}

func (f timeToEvent) departsWithin(terms int) bool {
	return f.outcome.Departed() && int(f.exit) <= terms
}

// timesToEvent follows each of the rows, which are uncensored and in table order.
func timesToEvent(calendar *student.Calendar, rows []*student.Row) []timeToEvent {
	followed := make([]int32, len(calendar.Terms)+1)
	for _, row := range rows {
		followed[row.Term] = 1
	}
	for term := len(calendar.Terms) - 1; term >= 0; term-- {
		if followed[term] > 0 {
			followed[term] += followed[calendar.Next(term)]
		}
	}
	times := make([]timeToEvent, len(rows))
	for i := len(rows) - 1; i >= 0; i-- {
		row := rows[i]
		times[i] = timeToEvent{outcome: row.Outcome, exit: 1, followed: followed[row.Term]}
		hasNextRow := i+1 < len(rows) && rows[i+1].Student == row.Student
		if row.Outcome != student.Stayed || !hasNextRow {
			continue
		}
		next := times[i+1]
		exit := next.exit + int32(calendar.Steps(row.Term, rows[i+1].Term))
		if exit <= times[i].followed {
			times[i].outcome = next.outcome
			times[i].exit = exit
		}
	}
	return times
}
