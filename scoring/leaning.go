package scoring

import (
	"cmp"
	"math"

	"termrisk/internal/parallel"
	"termrisk/student"
)

// Leaning says which values of an attribute went with leaving in training, taking the attribute alone.
// A model cannot say that: beside a like input, it may count a high test score as a risk.
type Leaning struct {
	// Side is 1 if leavers had clearly more of a number or a boolean, -1 if less, and otherwise 0.
	Side int `json:"side,omitempty"`
	// Levels are the values of a category whose students clearly left more often than the rest.
	Levels []string `json:"levels,omitempty"`
	// Spread is a number's standard deviation. Signed is true if it can be below zero, as a standard score can.
	Spread float64 `json:"spread,omitempty"`
	Signed bool    `json:"signed,omitempty"`
}

// learnLeanings needs the inputs' encodings.
func learnLeanings(inputs []Input, rows []*student.Row) {
	parallel.Each(len(inputs), func(i int) {
		switch in := &inputs[i]; {
		case in.attribute < 0 || len(in.Means) == 0:
		case in.Type == student.Category:
			in.Leaning = in.leaningOfLevels(rows)
		default:
			in.Leaning = in.leaningOfNumber(rows)
		}
	})
}

func (in *Input) leaningOfNumber(rows []*student.Row) *Leaning {
	var all association
	signed := false
	for _, row := range rows {
		if v := in.Value(row); !v.Missing() {
			all.add(v.Number-in.Means[0], row)
			signed = signed || v.Number < 0
		}
	}
	return &Leaning{Side: all.side(), Spread: math.Sqrt(all.squares / all.rows), Signed: signed}
}

func (in *Input) leaningOfLevels(rows []*student.Row) *Leaning {
	var all association
	ofLevel := map[string]*association{}
	for _, level := range in.Levels {
		ofLevel[level] = &association{}
	}
	for _, row := range rows {
		if v := in.Value(row); !v.Missing() {
			all.add(0, row)
			ofLevel[v.Text].add(1, row)
		}
	}
	leaning := &Leaning{}
	for _, level := range in.Levels {
		own := ofLevel[level]
		own.rows, own.leavers = all.rows, all.leavers // the other levels' rows count as zeros
		if own.side() > 0 {
			leaning.Levels = append(leaning.Levels, level)
		}
	}
	return leaning
}

// association has the sums that correlate a number with departing.
type association struct{ rows, leavers, sum, leaversSum, squares float64 }

func (a *association) add(x float64, row *student.Row) {
	a.rows++
	a.sum += x
	a.squares += x * x
	if row.Outcome.Departed() {
		a.leavers++
		a.leaversSum += x
	}
}

// side is the sign of the correlation, or 0 if that is within two standard errors of none.
func (a *association) side() int {
	rate := a.leavers / a.rows
	excess := a.leaversSum - rate*a.sum
	variance := rate * (1 - rate) * (a.squares - a.sum*a.sum/a.rows)
	if variance > 0 && excess*excess > 4*variance {
		return cmp.Compare(excess, 0)
	}
	return 0
}
