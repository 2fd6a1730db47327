package scoring

import (
	"cmp"
	"math"
	"slices"

	"termrisk/student"
)

const (
	maxReasons = 3
	// noticeable is the least effect that is worth an advisor's time, about 5% on the odds.
	noticeable = 0.05
	negligible = 1e-9
)

// Reason is something in a student's record that raises their risk.
type Reason struct {
	Name  string
	Type  student.ValueType
	Value student.Value // missing for an absence and for a tie
	// Effect is what it adds to the log odds, against the usual record at this term_index.
	Effect   float64
	Sentence string

	actionable bool
}

// Reasons says what raises a row's risk, in at least one sentence. It is blind to private attributes:
// two rows that differ only in those have the same reasons, to the last digit.
func (s *Scorer) Reasons(row *student.Row, wonOnTie bool) []Reason {
	limit := maxReasons
	if wonOnTie {
		limit--
	}
	s.found = s.examine(row).findings(s.found[:0])
	reasons := choose(s.found, limit)
	// That a student is new explains why their record is thin, so it is said wherever there is room.
	if len(reasons) == 0 || !row.Continuing && len(reasons) < limit && !slices.ContainsFunc(reasons, isStage) {
		reasons = append(reasons, stage(row, 0))
	}
	if wonOnTie {
		reasons = append(reasons, Reason{Name: "tie", Value: student.NoValue(), Sentence: tieSentence})
	}
	return reasons
}

// choose puts what someone can act on first, and otherwise goes by effect. The strongest is always kept.
func choose(found []Reason, limit int) []Reason {
	slices.SortStableFunc(found, func(a, b Reason) int { return cmp.Compare(b.Effect, a.Effect) })
	if len(found) == 0 {
		return nil
	}
	rest := slices.DeleteFunc(found[1:], func(r Reason) bool { return r.Effect < noticeable })
	slices.SortStableFunc(rest, actionableFirst)
	chosen := slices.Clone(found[:min(1+len(rest), limit)])
	slices.SortStableFunc(chosen, actionableFirst)
	return chosen
}

func actionableFirst(a, b Reason) int {
	switch {
	case a.actionable == b.actionable:
		return 0
	case a.actionable:
		return -1
	}
	return 1
}

const stageName = "term_index"

func isStage(r Reason) bool { return r.Name == stageName }

// stage is the reason that speaks of the term_index. It is true of anyone, so it also stands where there is no other.
func stage(row *student.Row, effect float64) Reason {
	value := student.Value{Number: float64(row.Index)}
	if row.Index == 0 {
		value.Number = math.NaN()
	}
	return Reason{Name: stageName, Type: student.Number, Value: value, Effect: effect, Sentence: stageSentence(row)}
}
