package evaluation

import (
	"termrisk/student"
)

// absence is the time from a departure until the student is back, or until the records end.
type absence struct {
	terms int // counted from the term of leaving, so 1 is the very next term
	ended bool
}

// absences follows each of a table's departures as far as the newest settled term.
func absences(table *student.Table) map[*student.Row]absence {
	calendar := table.Rules.Calendar
	found := map[*student.Row]absence{}
	for i := range table.Rows {
		row := &table.Rows[i]
		if !row.Outcome.Departed() {
			continue
		}
		if next := nextRow(table, i); next != nil && next.Term <= table.LastSettled {
			found[row] = absence{terms: calendar.Steps(row.Term, next.Term), ended: true}
		} else {
			found[row] = absence{terms: max(calendar.Steps(row.Term, table.LastSettled), 0)}
		}
	}
	return found
}

// nextRow is the same student's row after table.Rows[i], or nil.
func nextRow(table *student.Table, i int) *student.Row {
	if i+1 == len(table.Rows) || table.Rows[i+1].Student != table.Rows[i].Student {
		return nil
	}
	return &table.Rows[i+1]
}

// returns tells stopping out from leaving for good. A recent leaver has had no time to come back, so they
// count as a return by the chance that earlier leavers like them came back after as long away.
type returns struct {
	absences map[*student.Row]absence
	// onLeave is the chance that a running leave ends in leaving, or NaN.
	onLeave func(*student.Row) float64
	// staysAway is Kaplan-Meier's chance of never coming back, by the terms away so far.
	staysAway        map[leaverKind][]float64
	followedTwoYears bool // some leaver has been
}

// leaverKind parts those who leave from those who transfer, and newcomers from those near their degree.
type leaverKind struct {
	outcome student.Outcome
	index   int
}

func kindOfLeaver(row *student.Row) leaverKind {
	return leaverKind{row.Outcome, min(row.Index, indexCap)}
}

// returnCounts is, for each number of terms away, how many could have been seen to come back then, and how many did.
type returnCounts []struct{ away, back float64 }

func (c returnCounts) add(a absence) {
	for terms := 1; terms <= a.terms; terms++ {
		c[terms].away++
	}
	c[a.terms].back += indicator(a.ended)
}

func newReturns(table *student.Table) *returns {
	r := &returns{absences: absences(table), onLeave: table.ChancesOnLeave(), staysAway: map[leaverKind][]float64{}}
	terms := table.Rules.Calendar.Terms
	longest := 0
	for row, a := range r.absences {
		longest = max(longest, a.terms)
		r.followedTwoYears = r.followedTwoYears || terms[table.LastSettled].Starts.Sub(terms[row.Term].Starts) > 2*oneYear-slippage
	}
	byKind := map[leaverKind]returnCounts{}
	byOutcome := map[student.Outcome]returnCounts{
		student.Left:        make(returnCounts, longest+1),
		student.Transferred: make(returnCounts, longest+1),
	}
	for row, a := range r.absences {
		kind := kindOfLeaver(row)
		if byKind[kind] == nil {
			byKind[kind] = make(returnCounts, longest+1)
		}
		byKind[kind].add(a)
		byOutcome[row.Outcome].add(a)
	}
	for kind, counts := range byKind {
		r.staysAway[kind] = counts.staysAway(byOutcome[kind.outcome])
	}
	return r
}

// staysAway leans on the pooled counts where few of this kind have been followed for so long.
func (c returnCounts) staysAway(pooled returnCounts) []float64 {
	const borrowedLeavers = 10
	chances := make([]float64, len(c))
	chances[len(c)-1] = 1
	for terms := len(c) - 1; terms > 0; terms-- {
		usual := pooled[terms].back / max(pooled[terms].away, 1)
		hazard := (c[terms].back + borrowedLeavers*usual) / (c[terms].away + borrowedLeavers)
		chances[terms-1] = (1 - hazard) * chances[terms]
	}
	return chances
}

// forGood is the chance that a row's departure is the student's last.
func (r *returns) forGood(row *student.Row) float64 {
	a := r.absences[row]
	if a.ended {
		return 0
	}
	return r.staysAway[kindOfLeaver(row)][a.terms]
}
