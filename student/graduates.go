package student

import (
	"fmt"
	"slices"
)

// CheckGraduates fails if graduations seem to be missing, since graduates would count as leavers.
func (t *Table) CheckGraduates() error {
	if t.Rules.NoGraduates || slices.ContainsFunc(t.Rows, func(row Row) bool { return row.outcome == Graduated }) {
		return nil
	}
	sign := t.signOfGraduates()
	if sign == "" {
		return nil
	}
	return fmt.Errorf("%s and nobody has graduated, so graduates would count as leavers: "+
		"add enrolment records with the status graduated, or set graduates: false if nobody ever does", sign)
}

// tally counts rows with a known outcome.
type tally struct{ rows, departed float64 }

func (t tally) plus(other tally) tally {
	return tally{t.rows + other.rows, t.departed + other.departed}
}

func (t tally) rate() float64 { return t.departed / t.rows }

// isFarAbove reports whether so many more have left than of some others that it cannot be chance, or ordinary leaving.
func (t tally) isFarAbove(others tally) bool {
	const enough = 20
	return t.departed >= enough && others.rows >= enough && farAbove([]float64{others.rate()}, t.rate())
}

// signOfGraduates says what shows that some students must have finished, or gives the empty text.
func (t *Table) signOfGraduates() string {
	byIndex := t.tallyByIndex()
	var earlier tally
	for index := 1; index < len(byIndex); index++ {
		if at := byIndex[index]; at.isFarAbove(earlier) && at.rate() >= finishingShare(index) {
			return fmt.Sprintf("%.0f%% of students go after their term %d, against %.0f%% a term on average before that,", 100*at.rate(), index, 100*earlier.rate())
		}
		earlier = earlier.plus(byIndex[index])
	}
	if seniors := byIndex[0]; seniors.isFarAbove(earlier) {
		return fmt.Sprintf("the students who were already there in the first term go at %.0f%% a term, against %.0f%% of later entrants,",
			100*seniors.rate(), 100*earlier.rate())
	}
	if terms := t.termsWithRows(); t.isLongEnoughToFinish(terms) {
		return fmt.Sprintf("%d terms have rows", len(terms))
	}
	return ""
}

// finishingShare is the least share to go at one term_index that marks a programme's end. Many colleges lose a
// third of their students at the end of the first year.
func finishingShare(index int) float64 {
	if index <= 2 {
		return 0.5
	}
	return 0.3
}

func (t *Table) tallyByIndex() []tally {
	byIndex := []tally{{}}
	for i := range t.Rows {
		row := &t.Rows[i]
		if row.Outcome == Censored {
			continue
		}
		for row.Index >= len(byIndex) {
			byIndex = append(byIndex, tally{})
		}
		byIndex[row.Index].rows++
		comesBack := i+1 < len(t.Rows) && t.Rows[i+1].Student == row.Student // as from a placement year
		if row.Outcome == Left && !comesBack {
			byIndex[row.Index].departed++
		}
	}
	return byIndex
}

func (t *Table) termsWithRows() (terms []int) {
	for term := max(t.FirstTerm, t.droppedBefore, 0); term < len(t.rows); term++ {
		if t.rows[term] > 0 {
			terms = append(terms, term)
		}
	}
	return terms
}

// isLongEnoughToFinish is for colleges whose students finish at all stages, so that no one stage stands out.
func (t *Table) isLongEnoughToFinish(terms []int) bool {
	const leastTerms, leastYears = 8, 3
	if len(terms) < leastTerms || len(terms) == leastTerms && t.keepsItsFirstIntake(terms) {
		return false
	}
	first, last := t.Rules.Calendar.Terms[terms[0]], t.Rules.Calendar.Terms[terms[len(terms)-1]]
	return last.Starts.After(first.Starts.AddDate(leastYears, 0, 0))
}

// keepsItsFirstIntake reports whether most of the first term's students are still there in the last. A four-year
// college then has its first degrees just ahead of it.
func (t *Table) keepsItsFirstIntake(terms []int) bool {
	const enoughStudents = 10
	kept := 0
	for i := range t.Rows {
		if row := &t.Rows[i]; row.Term == terms[len(terms)-1] && row.Index == len(terms) {
			kept++
		}
	}
	return kept >= enoughStudents && 2*kept > t.rows[terms[0]]
}
