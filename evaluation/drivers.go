package evaluation

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"termrisk/internal/parallel"
	"termrisk/scoring"
	"termrisk/student"
)

// Importance is how far the held-out AUC falls when one input is shuffled.
type Importance struct {
	Inputs  []string
	Overall []float64 // by input
	Groups  []GroupImportance
}

// GroupImportance is the same within one group that has enough students and leavers.
type GroupImportance struct {
	Group    string
	Students int
	Falls    []float64
}

// Importance shuffles each input among students of the same term and term_index, so that nobody gets a
// record that could not be theirs, such as an entrant with last term's grades. A group's own figures
// shuffle within the group too. Everyone's must not, or an input that goes with the group would not move.
func (h *HeldOut) Importance(ctx context.Context) (*Importance, error) {
	importance := &Importance{}
	for _, input := range h.folds[len(h.folds)-1].model.Inputs {
		importance.Inputs = append(importance.Inputs, input.Name)
	}
	importance.Overall = h.falls(h.Sample, h.shuffled(ctx, importance.Inputs, func(*student.Row) string { return "" }))
	groups, _ := h.levels(Group) // as in the audit, or one could be subtracted from the other
	if shown, _ := HideSmall(groups, Part[string].outcomes); len(groups) > 1 && len(shown) > 0 {
		withinGroups := h.shuffled(ctx, importance.Inputs, GroupOf)
		for _, part := range shown {
			importance.Groups = append(importance.Groups, GroupImportance{part.Key, part.Students, h.falls(part.Sample, withinGroups)})
		}
	}
	return importance, ctx.Err()
}

func (h *HeldOut) falls(s *Sample, shuffled [][]float64) []float64 {
	whole := s.Value(s.AUC(h.Hazards))
	falls := make([]float64, len(shuffled))
	parallel.Each(len(shuffled), func(at int) { falls[at] = whole - s.Value(s.AUC(shuffled[at])) })
	return falls
}

// shuffled gives the hazards with each input in turn shuffled among rows that share a key.
func (h *HeldOut) shuffled(ctx context.Context, inputs []string, key func(*student.Row) string) [][]float64 {
	shuffled := make([][]float64, len(inputs))
	for i := range shuffled {
		shuffled[i] = slices.Clone(h.Hazards)
	}
	for _, f := range h.folds {
		data := f.model.Data(f.Test)
		permutation := stratifiedPermutation(f.Test, key, h.options.Fit.Seed)
		for at, input := range inputs {
			var columns []int
			for j, column := range data.Columns {
				if column.Input == input {
					columns = append(columns, j)
				}
			}
			if len(columns) == 0 {
				continue
			}
			parallel.Spans(len(f.Test), 512, func(from, to int) {
				x := make([]float64, len(data.Columns))
				for i := from; i < to && ctx.Err() == nil; i++ {
					copy(x, data.At(i))
					for _, j := range columns {
						x[j] = data.At(permutation[i])[j]
					}
					shuffled[at][f.places[i]] = f.model.Learnt.Hazard(f.Test[i].Index, x)
				}
			})
		}
	}
	return shuffled
}

// stratifiedPermutation pairs each row with a random one of the same term, term_index and key.
func stratifiedPermutation(rows []*student.Row, key func(*student.Row) string, seed uint64) []int {
	type stratum struct {
		term, index int
		key         string
	}
	random := rand.New(rand.NewPCG(seed, 0))
	seen := map[stratum][]int{}
	permutation := make([]int, len(rows))
	for i, row := range rows {
		own := stratum{row.Term, row.Index, key(row)}
		seen[own] = append(seen[own], i)
		permutation[i] = i
		other := seen[own][random.IntN(len(seen[own]))]
		permutation[i], permutation[other] = permutation[other], permutation[i]
	}
	return permutation
}

// DomainRisk is what each of student.Domains adds to the log odds, on average.
type DomainRisk struct{ Leavers, Stayers [len(student.Domains)]float64 }

// DomainRisk averages the explanations of held-out rows: up to 5,000 of each side, evenly spread.
func (h *HeldOut) DomainRisk() (risk DomainRisk) {
	const most = 5000
	sides := []*[len(student.Domains)]float64{&risk.Stayers, &risk.Leavers}
	parallel.Each(len(sides), func(side int) {
		size := h.Departures()
		if side == 0 {
			size = len(h.Rows) - size
		}
		seen := 0
		count := 0.0
		mean := sides[side]
		for _, f := range h.folds {
			scorer := f.model.NewScorer()
			for _, row := range f.Test {
				if row.Outcome.Departed() != (side == 1) {
					continue
				}
				seen++
				if seen%(size/most+1) == 0 {
					count++
					for d, effect := range scorer.Domains(row) {
						mean[d] += (effect - mean[d]) / count
					}
				}
			}
		}
	})
	return risk
}

// Correlations is Pearson's r between each pair of a model's numeric and yes-or-no inputs and
// departure, over the rows that have both. It is NaN where one is constant.
func Correlations(model *scoring.Model, rows []*student.Row) (names []string, r [][]float64) {
	var columns [][]float64
	for i := range model.Inputs {
		if input := &model.Inputs[i]; input.Type != student.Category && len(input.Means) > 0 && !singlesOut(input, rows) {
			names = append(names, input.Name)
			columns = append(columns, eachRow(func(row *student.Row) float64 { return input.Value(row).Number })(rows))
		}
	}
	names = append(names, "departed")
	columns = append(columns, eachRow(func(row *student.Row) float64 { return indicator(row.Outcome.Departed()) })(rows))
	for range columns {
		r = append(r, make([]float64, len(columns)))
	}
	parallel.Each(len(columns), func(a int) {
		xs, ys := make([]float64, 0, len(rows)), make([]float64, 0, len(rows))
		for b := range a + 1 {
			xs, ys = xs[:0], ys[:0]
			for i, x := range columns[a] {
				if y := columns[b][i]; !math.IsNaN(x) && !math.IsNaN(y) {
					xs = append(xs, x)
					ys = append(ys, y)
				}
			}
			r[a][b] = stat.Correlation(xs, ys, nil)
			r[b][a] = r[a][b]
		}
	})
	return names, r
}

// singlesOut reports whether an input is on record, or other than zero, for so few students that its
// correlation with departure would tell their outcomes.
func singlesOut(input *scoring.Input, rows []*student.Row) bool {
	students := map[string]bool{}
	for _, row := range rows {
		if value := input.Value(row); !value.Missing() && value.Number != 0 {
			students[row.Student] = true
		}
		if len(students) >= SmallestGroup {
			return false
		}
	}
	return true
}
