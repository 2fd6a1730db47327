package export

import (
	"cmp"
	"slices"

	"termrisk/live/query"
	"termrisk/student"
)

// addEnrolment writes the enrolment facts of one term or session, those of one time in one row. Every row needs a
// status, so a field whose own status was superseded and dropped gets one that changes nothing.
func (s *sheets) addEnrolment(l *query.Loaded, stored []student.Fact) {
	standIn := student.Fact{Kind: student.KindStatus, Term: stored[0].Term, Code: student.OnLeave}
	hasStatus := false
	var facts []student.Fact
	for versions := range runs(stored, (*student.Fact).IsVersionOf) {
		facts = append(facts, inFileOrder(versions, standIn.Undated)...)
		if latest := facts[len(facts)-1]; latest.Kind == student.KindStatus && latest.Code != student.Retracted {
			standIn = latest
			hasStatus = true
		}
	}
	if periods := l.History.Periods(); len(periods) > 0 && hasStatus {
		first := &periods[0]
		if first.Term == l.Names.Term(standIn.Term) && s.retained.CouldHideIndex(first) {
			index := student.Fact{Kind: student.KindIndex, Term: standIn.Term, Time: standIn.Time, Undated: standIn.Undated, Value: float64(first.Count)}
			facts = append(facts, index)
		}
	}
	for _, row := range cutIntoRows(facts) {
		if row[0].Kind != student.KindStatus && row[0].Code != student.Retracted {
			row = append(row, standIn)
		}
		s.of[student.Enrolment].row(l.ID, l.Names, row...)
	}
}

// cutIntoRows orders facts by time, and puts together those that one row can say. Within one time the
// newest version of each fact must be in the last row, so rows are cut from the end.
func cutIntoRows(facts []student.Fact) (rows [][]student.Fact) {
	slices.SortStableFunc(facts, func(a, b student.Fact) int {
		return cmp.Or(cmp.Compare(timeInFile(&a), timeInFile(&b)), cmp.Compare(b.Kind, a.Kind))
	})
	for _, f := range slices.Backward(facts) {
		if last := len(rows) - 1; last >= 0 && fitsRow(&f, rows[last]) {
			rows[last] = append(rows[last], f)
		} else {
			rows = append(rows, []student.Fact{f})
		}
	}
	slices.Reverse(rows)
	return rows
}

func fitsRow(f *student.Fact, row []student.Fact) bool {
	sameTime := timeInFile(&row[0]) == timeInFile(f)
	sameSense := (row[0].Code == student.Retracted) == (f.Code == student.Retracted)
	return sameTime && sameSense && !slices.ContainsFunc(row, func(g student.Fact) bool { return f.IsVersionOf(&g) })
}

func timeInFile(f *student.Fact) int64 {
	if f.Undated {
		return student.Newest
	}
	return f.Time
}
