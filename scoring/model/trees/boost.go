package trees

import (
	"context"
	"math"
	"runtime"

	"gonum.org/v1/gonum/floats"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
)

// Boosting is gradient boosting of the logistic hazard.
type Boosting struct {
	Depth int
	Rate  float64
	// Features is the share of features that each tree may use.
	Features float64
	// MinWeight is the least summed weight in a leaf, which is about its expected departures.
	MinWeight float64
	// Ridge is the penalty on a leaf's prediction.
	Ridge float64
}

// DefaultBoosting is small, slow steps, which suit the weak signals of student records.
var DefaultBoosting = Boosting{Depth: 4, Rate: 0.08, Features: 0.6, MinWeight: 10, Ridge: 10}

// Boosted finds the number of trees on held-out students, and then fits that many to everyone.
func Boosted(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	folds := data.Folds(5, options.Random(0))
	grower := NewGrower(data)
	tuned, err := grower.Tune(ctx, DefaultBoosting, func(i int) bool { return folds[i] == 0 }, options)
	if err != nil {
		return nil, err
	}
	sum, err := grower.Boost(ctx, DefaultBoosting, len(tuned.Trees), options)
	if err != nil {
		return nil, err
	}
	return calibrated.Offset(ctx, data, sum, false)
}

// Grower is binned data, ready for any number of fits.
type Grower struct {
	*binned
	data  *model.Data
	level float32   // the first tree's one leaf
	start []float64 // each row's log odds before that
}

// NewGrower bins the data.
func NewGrower(data *model.Data) *Grower {
	return &Grower{newBinned(data), data, float32(model.Logit(data.Rate())), make([]float64, len(data.Rows))}
}

// From returns a Grower whose trees only add to the given log odds of each row.
func (g *Grower) From(logOdds []float64) *Grower { return &Grower{g.binned, g.data, 0, logOdds} }

// Boost grows the given number of trees on all rows. The sum is the log odds.
func (g *Grower) Boost(ctx context.Context, settings Boosting, trees int, options model.Options) (*Sum, error) {
	b := g.newBooster(settings, g.data.All(), options)
	for len(b.Trees) < trees && ctx.Err() == nil {
		b.grow()
	}
	return &b.Sum, ctx.Err()
}

// Tune grows trees on the rows that are not held out, until the others have stopped gaining, and
// returns the trees up to the best.
func (g *Grower) Tune(ctx context.Context, settings Boosting, heldOut func(i int) bool, options model.Options) (*Sum, error) {
	const maxTrees, stride, patience = 1000, 10, 30
	b := g.newBooster(settings, g.data.Where(func(i int) bool { return !heldOut(i) }), options)
	rows := g.data.Where(heldOut)
	scores, values := model.Pick(g.start, rows), make([]float64, len(rows))
	best := 1
	bestValue := math.Inf(-1)
	for scored := 0; scored < min(maxTrees, best+patience) && ctx.Err() == nil; scored = len(b.Trees) {
		for range stride {
			b.grow()
		}
		latest := Sum{b.Trees[scored:]}
		parallel.Spans(len(rows), model.SpanRows, func(from, to int) {
			for k := from; k < to; k++ {
				scores[k] += latest.Score(g.data.Indexes[rows[k]], g.data.At(rows[k]))
				values[k], _, _ = model.Bernoulli(scores[k], g.data.Events[rows[k]])
			}
		})
		if value := floats.Sum(values); value > bestValue {
			best = len(b.Trees)
			bestValue = value
		}
	}
	return &Sum{b.Trees[:best]}, ctx.Err()
}

// booster is one fit in progress. Each core keeps a chunk of the rows, and trees grow a level at a time.
type booster struct {
	Sum
	*Grower
	Boosting
	criterion
	rowChunks []*rowChunk
	choose    func(n int) []int
}

func (g *Grower) newBooster(settings Boosting, rows []int, options model.Options) *booster {
	const minChunkRows = 4096
	n := float64(len(rows))
	b := &booster{
		Grower:    g,
		Boosting:  settings,
		criterion: criterion{units: unitsFor(n, n/4), minWeight: settings.MinWeight, ridge: settings.Ridge},
		choose:    options.Random(1).Perm,
	}
	b.Trees = []Tree{newTree()}
	b.Trees[0].Value[0] = g.level
	b.rowChunks = make([]*rowChunk, max(1, min(runtime.GOMAXPROCS(0), len(rows)/minChunkRows)))
	parallel.Each(len(b.rowChunks), func(k int) {
		from := k * len(rows) / len(b.rowChunks)
		to := (k + 1) * len(rows) / len(b.rowChunks)
		b.rowChunks[k] = newRowChunk(g, rows[from:to])
	})
	return b
}

// growingNode is a node of the tree being grown.
type growingNode struct {
	node       int
	total      gradientPair
	histograms []histogram // by chosen feature
	split      split
	child      int
	smaller    int // 0 if the left child has less weight, and otherwise 1
}

func (b *booster) grow() {
	count := int(math.Ceil(b.Features * float64(len(b.columns))))
	features := b.choose(len(b.columns))[:count]
	tree := newTree()
	parallel.Each(len(b.rowChunks), func(k int) { b.rowChunks[k].startTree(b.units, features) })
	root := &growingNode{histograms: b.merge(0, features)}
	for _, sum := range root.histograms[0] {
		root.total += sum
	}
	level := []*growingNode{root}
	for depth := 1; len(level) > 0; depth++ {
		var branched []*growingNode
		for _, leaf := range level {
			if b.branch(&tree, leaf, features) {
				branched = append(branched, leaf)
			}
		}
		level = branched
		last := depth == b.Depth || len(level) == 0
		parallel.Each(len(b.rowChunks), func(k int) {
			if last {
				b.rowChunks[k].finish(&tree, level)
			} else {
				b.rowChunks[k].divide(level, features)
			}
		})
		if last {
			break
		}
		level = b.children(level, features)
	}
	b.Trees = append(b.Trees, tree)
}

// branch gives a leaf its best split, if it has one, and the new leaves their predictions.
func (b *booster) branch(tree *Tree, leaf *growingNode, features []int) bool {
	for k, f := range features {
		if s := b.best(f, leaf.histograms[k][:len(b.cuts[f])], leaf.total); s.gain > leaf.split.gain {
			leaf.split = s
		}
	}
	if leaf.split.gain == 0 {
		return false
	}
	leaf.child = tree.branch(leaf.node, leaf.split.feature, b.cuts[leaf.split.feature][leaf.split.bin])
	var weights [2]float64
	for side, total := range [2]gradientPair{leaf.split.left, leaf.total - leaf.split.left} {
		var slope float64
		slope, weights[side] = b.unpack(total)
		tree.Value[leaf.child+side] = float32(b.Rate * slope / (weights[side] + b.Ridge))
	}
	leaf.smaller = indicator(weights[1] < weights[0])
	return true
}

// children makes the next level. Only the smaller child's rows were counted: the other's histograms
// are what that leaves of the parent's.
func (b *booster) children(parents []*growingNode, features []int) (level []*growingNode) {
	for _, parent := range parents {
		var histograms [2][]histogram
		counted := b.merge(parent.child+parent.smaller, features)
		for k, f := range features {
			for bin, sum := range counted[k][:len(b.cuts[f])+1] {
				parent.histograms[k][bin] -= sum
			}
		}
		histograms[parent.smaller] = counted
		histograms[1-parent.smaller] = parent.histograms
		level = append(level, &growingNode{node: parent.child, total: parent.split.left, histograms: histograms[0]},
			&growingNode{node: parent.child + 1, total: parent.total - parent.split.left, histograms: histograms[1]})
	}
	return level
}

// merge adds every chunk's histograms of a node into the first chunk's.
func (b *booster) merge(node int, features []int) []histogram {
	sums := b.rowChunks[0].histograms[node]
	for _, s := range b.rowChunks[1:] {
		for k, f := range features {
			for bin, sum := range s.histograms[node][k][:len(b.cuts[f])+1] {
				sums[k][bin] += sum
			}
		}
	}
	return sums
}
