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
type Fold struct {
	Train, Test []*student.Row
	replay      Replay // of the students whom a fit may see
}

// Replay returns the rows that a fit would have had at a term's start, as student.Table.KnownAt does.
type Replay func(term int) []*student.Row

// without leaves out the students of some rows.
func (replay Replay) without(rows []*student.Row) Replay {
	return func(term int) []*student.Row {
		leftOut := map[string]bool{}
		for _, row := range rows {
			leftOut[row.Student] = true
		}
		return filter(replay(term), func(row *student.Row) bool { return !leftOut[row.Student] })
	}
}

// Usable returns a table's rows that a model can be judged on, unless the data would mislead a fit.
func Usable(table *student.Table) ([]*student.Row, error) {
	if err := errors.Join(table.CheckGraduates(), table.CheckDates(math.MaxInt)); err != nil {
		return nil, err
	}
	rows := table.ToTest()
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
	counts, total := departuresByTerm(table.Rules.Calendar, table.ToTest())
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
	fold := Fold{Train: table.ToFit(through), Test: filter(rows, isLater), replay: table.KnownAt}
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
// on what was known at its first boundary.
func Backtest(calendar *student.Calendar, rows []*student.Row, replay Replay, refits int) ([]Fold, error) {
	terms, err := testedTerms(calendar, rows, replay)
	if err != nil {
		return nil, err
	}
	folds := make([]Fold, min(refits, len(terms)))
	for i := range folds {
		first, last := terms[i*len(terms)/len(folds)], terms[(i+1)*len(terms)/len(folds)-1]
		isTested := func(row *student.Row) bool { return first <= row.Term && row.Term <= last }
		folds[i] = Fold{Train: replay(first), Test: filter(rows, isTested), replay: replay}
	}
	return folds, nil
}

func testedTerms(calendar *student.Calendar, rows []*student.Row, replay Replay) ([]int, error) {
	const enoughDepartures = 20
	counts, total := departuresByTerm(calendar, rows)
	needed := max(total/4, enoughDepartures)
	hasRows := make([]bool, len(counts))
	for _, row := range rows {
		hasRows[row.Term] = true
	}
	// Today's outcomes rule out most terms, which spares replaying those.
	var terms []int
	settled, next := 0, 0
	for term := range counts {
		for ; next < calendar.Previous(term); next++ {
			settled += counts[next]
		}
		if hasRows[term] && settled >= needed {
			terms = append(terms, term)
		}
	}
	first := slices.IndexFunc(terms, func(term int) bool {
		_, known := departuresByTerm(calendar, replay(term))
		return known >= needed
	})
	if first >= 0 {
		return terms[first:], nil
	}
	err := fmt.Errorf("%w: it needs a term with known outcomes by whose start %d departures had settled", ErrShortHistory, needed)
	if len(terms) > 0 {
		err = fmt.Errorf("%w, and the enrolment records that show them are dated later. If time holds export dates, remove it", err)
	}
	return nil, err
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
