package student

import (
	"math"
	"slices"
)

// A row that is followed by a running leave is censored, but not at random: where many leaves end in leaving,
// the rows that remain of recent terms have too few departures. It matters once that hides this many, and this share.
const (
	hiddenDeparturesThatMatter = 10
	hiddenShareThatMatters     = 0.05
)

// ToFit returns the rows to fit on, up to and with a term. They are the uncensored ones and, where it matters, those that are
// followed by a running leave. Of these, as many count as departures as past leaves give reason to expect.
func (t *Table) ToFit(through int) []*Row {
	return t.toFit(t.Select(func(row *Row) bool { return row.Term <= through }))
}

func (s *Settlement) toFit(rows []*Row) []*Row {
	chanceOf := s.chancesOnLeave(rows)
	var hidden hiddenDepartures
	for _, row := range rows {
		hidden.add(row, chanceOf)
	}
	if hidden.matter() {
		fillIn(rows, chanceOf)
	}
	return slices.DeleteFunc(rows, func(row *Row) bool { return row.Outcome == Censored })
}

// fillIn makes a departure of a row each time that the chances add up to another whole student.
func fillIn(rows []*Row, chanceOf func(*Row) float64) {
	sum := 0.5
	for i, row := range rows {
		chance := chanceOf(row)
		if math.IsNaN(chance) {
			continue
		}
		filled := *row
		filled.Outcome = Stayed
		if sum += chance; sum >= 1 {
			filled.Outcome = Left
			sum--
		}
		rows[i] = &filled
	}
}

// ToTest returns the uncensored rows, less the terms in which running leaves hide enough departures to matter.
// A model would seem to expect too many there.
func (t *Table) ToTest() []*Row {
	rows := t.Select(func(*Row) bool { return true })
	chanceOf := t.chancesOnLeave(rows)
	hidden := make([]hiddenDepartures, len(t.Rules.Calendar.Terms))
	for _, row := range rows {
		hidden[row.Term].add(row, chanceOf)
	}
	return slices.DeleteFunc(rows, func(row *Row) bool { return row.Outcome == Censored || hidden[row.Term].matter() })
}

// hiddenDepartures sets the departures that running leaves are expected to end in beside those that are known.
type hiddenDepartures struct{ expected, known float64 }

func (h *hiddenDepartures) add(row *Row, chanceOf func(*Row) float64) {
	if row.Outcome.Departed() {
		h.known++
	} else if chance := chanceOf(row); !math.IsNaN(chance) {
		h.expected += chance
	}
}

func (h *hiddenDepartures) matter() bool {
	return h.expected >= hiddenDeparturesThatMatter && h.expected >= hiddenShareThatMatters*(h.expected+h.known)
}

// ChancesOnLeave gives the chance that a row which is followed by a running leave is a departure, or else NaN.
func (t *Table) ChancesOnLeave() func(*Row) float64 {
	return t.chancesOnLeave(t.Select(func(*Row) bool { return true }))
}

// chancesOnLeave gives a row's chance of being a departure if it is followed by a running leave, and some leave
// as long has ended. It gives NaN for any other. The chance is Aalen and Johansen's, over the lengths of leaves.
func (s *Settlement) chancesOnLeave(rows []*Row) func(*Row) float64 {
	lengths := s.countLeaves(rows)
	chances := make([]float64, len(lengths))
	var ends, departs float64 // the chances of a leave that has reached a length
	for length, at := range slices.Backward(lengths) {
		if at.reached > 0 {
			goesOn := 1 - at.ended/at.reached
			ends = at.ended/at.reached + goesOn*ends
			departs = at.departed/at.reached + goesOn*departs
		}
		chances[length] = departs / ends
	}
	return func(row *Row) float64 {
		if row.leaveTerms == 0 || row.leaveTerms >= len(chances) || !s.isRunningLeave(row) {
			return math.NaN()
		}
		return chances[row.leaveTerms]
	}
}

func (s *Settlement) isRunningLeave(row *Row) bool {
	return row.Outcome == Censored && row.dueBack > s.LastSettled && s.HasOutcomes(row.Term)
}

// leaveLength counts the leaves that have lasted some number of terms, and how those ended which lasted no longer.
type leaveLength struct{ reached, ended, departed float64 }

// countLeaves follows each leave only as far as terms are settled. Beyond that only some ways of ending show.
func (s *Settlement) countLeaves(rows []*Row) (lengths []leaveLength) {
	for _, row := range rows {
		if row.leaveTerms == 0 || row.Outcome == Censored && !s.isRunningLeave(row) {
			continue
		}
		followed := min(row.leaveTerms, s.calendar.Steps(row.Term, s.LastSettled)-1)
		for len(lengths) <= followed {
			lengths = append(lengths, leaveLength{})
		}
		for length := 1; length <= followed; length++ {
			lengths[length].reached++
		}
		if followed < row.leaveTerms {
			continue
		}
		lengths[followed].ended++
		if row.Outcome.Departed() {
			lengths[followed].departed++
		}
	}
	return lengths
}
