package blend

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
	"termrisk/scoring/model/linear"
	"termrisk/scoring/model/network"
	"termrisk/scoring/model/trees"
)

// candidate is a learner that is tried.
type candidate struct {
	name string
	fit  func(context.Context, *task) (Member, error)
	// recent ones forget the earlier half of the history, which pays where the causes of leaving change.
	recent bool
}

// candidates begins with the default model, which always gets some weight.
var candidates = []candidate{
	{name: "logistic", fit: logistic},
	{name: "lasso", fit: lasso},
	{name: "lasso on recent terms", fit: lasso, recent: true},
	{name: "logistic corrected by boosted trees", fit: corrected},
	{name: "logistic corrected by boosted trees on recent terms", fit: corrected, recent: true},
	{name: "boosted trees", fit: boosted},
	{name: "networks", fit: networks},
}

// task is one fit of a candidate: a trial, which has rows held out, or the final one.
type task struct {
	data, heldOut *model.Data
	trees         int // to grow in the final fit; a trial finds its own number
	options       model.Options

	logistic *linear.Model // once it has been fitted
}

func (c candidate) fitOn(ctx context.Context, t *task) (Member, error) {
	if c.recent {
		terms := departureTerms(t.data)
		from := terms[len(terms)/2]
		rows := t.data.Where(func(i int) bool { return t.data.Rows[i].Term >= from })
		t = &task{data: t.data.Subset(rows), heldOut: t.heldOut, trees: t.trees, options: t.options}
	}
	member, err := c.fit(ctx, t)
	member.Name = c.name
	return member, err
}

// logistic is the default model. The columns that it would not have are blanked, and so dropped.
func logistic(ctx context.Context, t *task) (_ Member, err error) {
	if t.logistic == nil {
		configured := model.NewData(t.data.Columns, t.data.Rows, func(x []float64, i int) {
			for j, value := range t.data.At(i) {
				if !t.data.Columns[j].Extra {
					x[j] = value
				}
			}
		})
		t.logistic, err = linear.Logistic(ctx, configured, t.options)
	}
	return Member{Linear: t.logistic}, err
}

func lasso(ctx context.Context, t *task) (Member, error) {
	m, err := linear.Lasso(ctx, t.data, t.options)
	return Member{Linear: m}, err
}

// networks averages a few perceptrons, which differ in their start and in whom they held out. A trial makes do with fewer.
func networks(ctx context.Context, t *task) (Member, error) {
	member := Member{Networks: make([]network.Single, 4)}
	if t.heldOut != nil {
		member.Networks = member.Networks[:2]
	}
	return member, parallel.Try(len(member.Networks), func() func(int) error {
		return func(k int) error {
			m, err := network.Perceptron(ctx, t.data, model.Options{Seed: t.options.Random(k).Uint64()})
			if err == nil {
				member.Networks[k] = *m.Scorer.(*network.Single)
			}
			return err
		}
	})
}

// corrected grows shallow trees on what the default model gets wrong.
func corrected(ctx context.Context, t *task) (Member, error) {
	const depth = 2
	member, err := logistic(ctx, t)
	if err != nil {
		return member, err
	}
	member.Trees, err = t.boost(ctx, depth, member.Linear.Score)
	return member, err
}

// boosted grows deeper trees from nothing.
func boosted(ctx context.Context, t *task) (Member, error) {
	const depth = 5
	if _, err := logistic(ctx, t); err != nil {
		return Member{}, err
	}
	level := model.Logit(t.data.Rate())
	sum, err := t.boost(ctx, depth, func(int, []float64) float64 { return level })
	return Member{Trees: sum}, err
}

// boost grows trees on top of a score. Each term starts at its own level, so that the trees do not learn
// to tell good years from bad by whatever else has changed with them.
func (t *task) boost(ctx context.Context, depth int, base func(index int, x []float64) float64) (*trees.Sum, error) {
	settings := trees.DefaultBoosting
	settings.Depth = depth
	settings.Rate = 0.3 / float64(depth)
	settings.Features = 0.4
	start := func(data *model.Data) []float64 {
		return floats.AddTo(make([]float64, len(data.Rows)), data.Scores(base), termShifts(data, data.Scores(t.logistic.Hazard)))
	}
	if t.heldOut == nil {
		return trees.NewGrower(t.data).From(start(t.data)).Boost(ctx, settings, t.trees, t.options)
	}
	both := model.NewData(t.data.Columns, slices.Concat(t.data.Rows, t.heldOut.Rows), func([]float64, int) {})
	copy(both.X[copy(both.X, t.data.X):], t.heldOut.X)
	isHeldOut := func(i int) bool { return i >= len(t.data.Rows) }
	return trees.NewGrower(both).From(start(both)).Tune(ctx, settings, isHeldOut, t.options)
}

// termShifts gives each row the log of its term's departures over those expected. One more of each keeps
// a term that was expected to have none at the usual level.
func termShifts(data *model.Data, hazards []float64) []float64 {
	shifts := make([]float64, len(hazards))
	for _, rows := range rowsByTerm(data) {
		observed, expected := floats.Sum(model.Pick(data.Events, rows)), floats.Sum(model.Pick(hazards, rows))
		shift := math.Log((observed + 1) / (expected + 1))
		for _, i := range rows {
			shifts[i] = shift
		}
	}
	return shifts
}
