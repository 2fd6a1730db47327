package evaluation

import "termrisk/student"

// fate is what became of a row's student from that row on. Terms count from 1, the row's own, and
// terms on leave count too.
type fate struct {
	outcome  student.Outcome // the first exit, or Stayed
	exit     int32           // the term of that exit
	followed int32           // how many terms have known outcomes, whatever became of the student
}

func (f fate) departsWithin(terms int) bool { return f.outcome.Departed() && int(f.exit) <= terms }

// fatesOf follows each of the rows, which are uncensored and in table order.
func fatesOf(calendar *student.Calendar, rows []*student.Row) []fate {
	followed := make([]int32, len(calendar.Terms)+1)
	for _, row := range rows {
		followed[row.Term] = 1
	}
	for term := len(calendar.Terms) - 1; term >= 0; term-- {
		if followed[term] > 0 {
			followed[term] += followed[calendar.Next(term)]
		}
	}
	fates := make([]fate, len(rows))
	for i := len(rows) - 1; i >= 0; i-- {
		row := rows[i]
		fates[i] = fate{row.Outcome, 1, followed[row.Term]}
		if row.Outcome == student.Stayed && i+1 < len(rows) && rows[i+1].Student == row.Student {
			if exit := fates[i+1].exit + int32(calendar.Steps(row.Term, rows[i+1].Term)); exit <= fates[i].followed {
				fates[i].outcome, fates[i].exit = fates[i+1].outcome, exit
			}
		}
	}
	return fates
}
