package evaluation

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"termrisk/student"
)

// Fold is rows to fit on and rows to predict. Both are uncensored and in table order.
type Fold struct{ Train, Test []*student.Row }

// Usable returns a table's uncensored rows, unless the data would mislead a fit.
func Usable(table *student.Table) ([]*student.Row, error) {
	if err := errors.Join(table.CheckGraduates(), table.CheckDates(math.MaxInt)); err != nil {
		return nil, err
	}
	rows := table.Uncensored(math.MaxInt)
	if len(rows) == 0 {
		return nil, errors.New("no row has a known outcome: a term's rows are censored until the next term has rows and is past its census")
	}
	return rows, nil
}

func filter(rows []*student.Row, keep func(*student.Row) bool) []*student.Row {
	var kept []*student.Row
	for _, row := range rows {
		if keep(row) {
			kept = append(kept, row)
		}
	}
	return kept
}

// departuresByTerm counts the departures in each term, and in all.
func departuresByTerm(calendar *student.Calendar, rows []*student.Row) (counts []int, total int) {
	counts = make([]int, len(calendar.Terms))
	for _, row := range rows {
		if row.Outcome.Departed() {
			counts[row.Term]++
			total++
		}
	}
	return counts, total
}

// DefaultThrough is the last term to fit on in a forward split that keeps about the latest 30% of
// departures for testing.
func DefaultThrough(table *student.Table) int {
	counts, total := departuresByTerm(table.Rules.Calendar, table.Uncensored(math.MaxInt))
	through := table.FirstTerm
	sum := 0
	for term, count := range counts {
		sum += count
		if count > 0 && 10*sum <= 7*total {
			through = term
		}
	}
	return through
}

// Forward fits on the rows up to and with a term, as fit --through does, and tests on all later ones.
func Forward(table *student.Table, through int) (Fold, error) {
	rows, err := Usable(table)
	if err != nil {
		return Fold{}, err
	}
	isLater := func(row *student.Row) bool { return row.Term > through }
	fold := Fold{Train: table.Uncensored(through), Test: filter(rows, isLater)}
	id := table.Rules.Calendar.Terms[through].ID
	if len(fold.Train) == 0 {
		return Fold{}, fmt.Errorf("no row up to %s has a known outcome, so there is nothing to fit on", id)
	}
	if len(fold.Test) == 0 {
		return Fold{}, fmt.Errorf("no row after %s has a known outcome, so there is nothing to test on", id)
	}
	return fold, nil
}

// ErrShortHistory says that a backtest has no room.
var ErrShortHistory = errors.New("the history is too short for a backtest")

// Refits is how many times a backtest fits, unless asked otherwise.
const Refits = 6

// Backtest replays history. Testing starts at the first boundary by which a quarter of all departures
// had settled. The terms from there on are cut into at most refits runs, each predicted by a fit
// on what had settled by its first boundary.
func Backtest(calendar *student.Calendar, rows []*student.Row, refits int) ([]Fold, error) {
	const enoughDepartures = 20
	counts, total := departuresByTerm(calendar, rows)
	hasRows := make([]bool, len(counts))
	for _, row := range rows {
		hasRows[row.Term] = true
	}
	var terms []int
	settled, next := 0, 0
	for term := range counts {
		for ; next < calendar.Previous(term); next++ {
			settled += counts[next]
		}
		if hasRows[term] && settled >= max(total/4, enoughDepartures) {
			terms = append(terms, term)
		}
	}
	if len(terms) == 0 {
		return nil, fmt.Errorf("%w: it needs a term with known outcomes by whose start %d departures had settled", ErrShortHistory, max(total/4, enoughDepartures))
	}
	folds := make([]Fold, min(refits, len(terms)))
	for i := range folds {
		first, last := terms[i*len(terms)/len(folds)], terms[(i+1)*len(terms)/len(folds)-1]
		isTested := func(row *student.Row) bool { return first <= row.Term && row.Term <= last }
		folds[i] = Fold{Train: settledBy(calendar, rows, first), Test: filter(rows, isTested)}
	}
	return folds, nil
}

// settledBy returns the rows with a known outcome when a term starts. The term just ended is not among
// them, as it waits for the new term's census, and a leave that was running still reads as stayed.
func settledBy(calendar *student.Calendar, rows []*student.Row, term int) []*student.Row {
	lastSettled := calendar.Previous(term)
	known := filter(rows, func(row *student.Row) bool { return row.Term < lastSettled })
	for i, row := range known {
		if row.Outcome != student.Stayed && row.OutcomeGiven(lastSettled) == student.Stayed {
			then := *row
			then.Outcome = student.Stayed
			known[i] = &then
		}
	}
	return known
}

// ByStudent deals students into folds, so that each is predicted by a fit on the others. Unlike a
// backtest it lets a fit see later terms, and so hides drift.
func ByStudent(rows []*student.Row, count int, seed uint64) []Fold {
	folds := make([]Fold, count)
	for _, row := range rows {
		own := int(xxh3.HashStringSeed(row.Student, seed) % uint64(count))
		for i := range folds {
			if i == own {
				folds[i].Test = append(folds[i].Test, row)
			} else {
				folds[i].Train = append(folds[i].Train, row)
			}
		}
	}
	return slices.DeleteFunc(folds, func(f Fold) bool { return len(f.Test) == 0 })
}
