package blend

import (
	"cmp"
	"context"
	"slices"

	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
	"termrisk/scoring/model/linear"
)

// Fit tries every candidate on every split, weighs them, and fits those that got any weight again on all
// rows. A candidate that cannot be fitted is left out, so it fails only where they all do.
func Fit(ctx context.Context, data *model.Data, options model.Options) (*Model, error) {
	splits, forward := holdOut(data, options)
	trials := tryAll(ctx, data, splits, options)

	var members Members
	var failure error
	total := 0.0
	final := &task{data: data, options: options}
	for k, weight := range selectWeights(trials.terms, len(candidates)) {
		if weight == 0 {
			continue
		}
		final.trees = trials.trees(k, len(data.Rows))
		member, err := candidates[k].fitOn(ctx, final)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		member.Weight = weight
		total += weight
		members = append(members, member)
	}
	if err := ctx.Err(); err != nil || len(members) == 0 {
		return nil, cmp.Or(err, failure)
	}
	for i := range members {
		members[i].Weight /= total
	}
	calibration, err := level(ctx, data, &members)
	if err != nil {
		return nil, err
	}
	return &Model{calibrated.Model{Scorer: &members, Calibration: *calibration}, forward}, nil
}

// level fits one intercept. New baselines would reorder students, and the blend was chosen for its order.
func level(ctx context.Context, data *model.Data, members *Members) (*linear.Model, error) {
	oneIndex := &model.Data{Rows: data.Rows, Indexes: make([]int, len(data.Rows)), Events: data.Events}
	return linear.Offset(ctx, oneIndex, data.Scores(members.Score), false)
}

// split says which rows are held out.
type split func(row int) bool

// holdOut cuts the history where a half, two thirds and five sixths of the departures had happened, and
// holds out all that follows each cut. If no cut between terms comes near, it holds out a quarter of the students.
func holdOut(data *model.Data, options model.Options) (splits []split, forward bool) {
	terms := departureTerms(data)
	var cuts []int
	for sixths := 3; sixths <= 5; sixths++ {
		cut := terms[len(terms)*sixths/6]
		if before, _ := slices.BinarySearch(terms, cut); 3*before >= len(terms) {
			cuts = append(cuts, cut)
		}
	}
	for _, cut := range slices.Compact(cuts) {
		splits = append(splits, func(i int) bool { return data.Rows[i].Term >= cut })
	}
	if len(splits) > 0 {
		return splits, true
	}
	folds := data.Folds(4, options.Random(0))
	return []split{func(i int) bool { return folds[i] == 0 }}, false
}

// departureTerms lists the term of each departure, in order.
func departureTerms(data *model.Data) (terms []int) {
	for i, row := range data.Rows {
		if data.Events[i] == 1 {
			terms = append(terms, row.Term)
		}
	}
	slices.Sort(terms)
	return terms
}

// trials is what the candidates did on the splits.
type trials struct {
	terms []heldOutTerm
	// treesPerRow has, by candidate and then by split, how many trees it grew for each row that it had.
	treesPerRow [][]float64
}

func tryAll(ctx context.Context, data *model.Data, splits []split, options model.Options) *trials {
	t := &trials{treesPerRow: make([][]float64, len(candidates))}
	for _, isHeldOut := range splits {
		heldOut := data.Subset(data.Where(isHeldOut))
		trial := &task{data: data.Subset(data.Where(func(i int) bool { return !isHeldOut(i) })), heldOut: heldOut, options: options}
		scores := make([][]float64, len(candidates))
		for k, c := range candidates {
			member, err := c.fitOn(ctx, trial)
			if err != nil {
				continue
			}
			scores[k] = heldOut.Scores(member.score)
			if member.Trees != nil {
				t.treesPerRow[k] = append(t.treesPerRow[k], float64(len(member.Trees.Trees))/float64(len(trial.data.Rows)))
			}
		}
		t.terms = append(t.terms, byTerm(heldOut, scores)...)
	}
	return t
}

// trees is how many a candidate is to grow on so many rows, since more rows bear more trees.
func (t *trials) trees(candidate, rows int) int {
	rates := slices.Sorted(slices.Values(t.treesPerRow[candidate]))
	if len(rates) == 0 {
		return 0
	}
	return int(rates[len(rates)/2] * float64(rows))
}
