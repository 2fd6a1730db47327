package trees

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
)

// Vote is trees that each predict the share of a leaf's rows that departed.
type Vote struct{ Sum }

// Score implements model.Scorer: it is the log odds of the mean prediction.
func (v *Vote) Score(index int, x []float64) float64 {
	return softLogit(v.Sum.Score(index, x) / float64(len(v.Trees)))
}

// softLogit keeps a leaf without departures from being an outlier to the calibration.
func softLogit(share float64) float64 {
	const floor = 0.002
	return model.Logit(floor + (1-2*floor)*share)
}

// forest says how a forest differs from the others.
type forest struct {
	depth   int
	newRule func() rule
}

// Forest is a random forest of classification trees (Breiman, 2001).
func Forest(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	return forest{9, func() rule { return newGini(data) }}.fit(ctx, data, options)
}

// SurvivalForest is a random survival forest (Ishwaran and others, 2008) with every row as a landmark.
func SurvivalForest(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	futures := newFutures(data)
	return forest{10, func() rule { return logRank{futures} }}.fit(ctx, data, options)
}

// ConditionalForest is a survival forest that splits only on significant maximally selected rank
// statistics (Wright, Dankowski and Ziegler, 2017), so a feature gains nothing by having many values.
func ConditionalForest(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	futures := newFutures(data)
	return forest{10, func() rule { return &maxStat{futures: futures} }}.fit(ctx, data, options)
}

// Single is one classification tree on all rows and features, which stops where no split is significant.
func Single(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	return calibrated.CrossFit(ctx, data, options, func(data *model.Data) (*Vote, error) {
		p := newTreeBuilder(newBinned(data), data, 9, &significant{gini: newGini(data)})
		p.tries = len(p.features)
		rows := make([]int32, len(data.Rows))
		for i := range rows {
			rows[i] = int32(i)
		}
		tree := p.build(rows, options.Random(1))
		return &Vote{Sum{Trees: []Tree{tree}}}, ctx.Err()
	})
}

// fit grows each tree on a sample of students, and calibrates on the trees that left a student out.
func (f forest) fit(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	const size, sampled = 100, 0.632
	bins := newBinned(data)
	students := data.Students()
	vote := &Vote{Sum{make([]Tree, size)}}
	inBag := make([][]bool, size)
	err := parallel.Try(size, func() func(int) error {
		p := newTreeBuilder(bins, data, f.depth, f.newRule())
		rows := make([]int32, len(students)+1)
		return func(t int) error {
			random := options.Random(t)
			n := 0
			inBag[t] = make([]bool, students[len(students)-1]+1)
			for s := range inBag[t] {
				inBag[t][s] = random.Float64() < sampled
			}
			for i, s := range students {
				rows[n] = int32(i)
				n += indicator(inBag[t][s])
			}
			vote.Trees[t] = p.build(rows[:n], random)
			return ctx.Err()
		}
	})
	if err != nil {
		return nil, err
	}
	scores := vote.outOfBag(data, func(tree, i int) bool { return inBag[tree][students[i]] })
	return calibrated.Platt(ctx, data, vote, scores)
}

// outOfBag scores each row by the trees that did not see it.
func (v *Vote) outOfBag(data *model.Data, saw func(tree, i int) bool) []float64 {
	scores := make([]float64, len(data.Rows))
	width := len(data.Columns) + 1
	parallel.Spans(len(scores), model.SpanRows, func(from, to int) {
		features := make([]float32, 0, (to-from)*width)
		votes := make([]float64, to-from)
		for i := from; i < to; i++ {
			features = appendFeatures(features, data.Indexes[i], data.At(i))
		}
		for t := range v.Trees {
			for k := range votes {
				if !saw(t, from+k) {
					scores[from+k] += v.Trees[t].predict(features[k*width:])
					votes[k]++
				}
			}
		}
		for k, count := range votes {
			scores[from+k] = softLogit(scores[from+k] / max(count, 1))
		}
	})
	return scores
}

// treeBuilder grows trees depth first, one after another.
type treeBuilder struct {
	*binned
	rule
	events       []float64
	depth, tries int
	features     []int
	histograms   []histogram
	pairs        []gradientPair
	spare        []int32
	tree         Tree
}

func newTreeBuilder(bins *binned, data *model.Data, depth int, r rule) *treeBuilder {
	n, features := len(data.Rows), len(bins.columns)
	return &treeBuilder{
		binned: bins, rule: r, events: data.Events, depth: depth, tries: int(math.Ceil(math.Sqrt(float64(features)))),
		features: make([]int, features), histograms: make([]histogram, lanes), pairs: make([]gradientPair, n), spare: make([]int32, n),
	}
}

func (p *treeBuilder) build(rows []int32, random *rand.Rand) Tree {
	p.tree = newTree()
	p.features = random.Perm(len(p.features))
	p.grow(0, rows, 0, random)
	return p.tree
}

func (p *treeBuilder) grow(node int, rows []int32, depth int, random *rand.Rand) {
	if depth < p.depth && len(rows) >= 2*minLeafRows {
		if s := p.findSplit(rows, random); s.gain > 0 {
			child := p.tree.branch(node, s.feature, p.cuts[s.feature][s.bin])
			left := p.partition(rows, p.spare, s)
			p.grow(child, rows[:left], depth+1, random)
			p.grow(child+1, rows[left:], depth+1, random)
			return
		}
	}
	departures := 0.0
	for _, row := range rows {
		departures += p.events[row]
	}
	p.tree.Value[node] = float32(math.Round(1e5*departures/float64(max(len(rows), 1))) / 1e5)
}

// findSplit tries a few random features, and goes on to others until that many could be cut at all.
func (p *treeBuilder) findSplit(rows []int32, random *rand.Rand) (best split) {
	c, total := p.score(p.pairs, rows)
	random.Shuffle(len(p.features), func(i, j int) { p.features[i], p.features[j] = p.features[j], p.features[i] })
	tried := 0
	for batch := range slices.Chunk(p.features, lanes) {
		p.sum(p.histograms, batch, rows, p.pairs)
		for k, f := range batch {
			s := c.best(f, p.histograms[k][:len(p.cuts[f])], total)
			s.gain = p.merit(s)
			if s.gain > best.gain {
				best = s
			}
			tried += min(s.tried, 1)
			if tried == p.tries {
				return best
			}
		}
	}
	return best
}
