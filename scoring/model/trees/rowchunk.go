package trees

import (
	"math"

	"termrisk/scoring/model"
)

// rowChunk is the rows that one core boosts.
type rowChunk struct {
	binned
	events []float64
	// odds is kept in place of the log odds, so that a tree costs an exponential per leaf and not per row.
	odds  []float64
	pairs []gradientPair

	order, spare []int32
	rows         map[int][]int32 // of each leaf of the tree being grown; parts of order
	histograms   map[int][]histogram
}

func newRowChunk(g *Grower, rows []int) *rowChunk {
	n := len(rows)
	s := &rowChunk{
		binned: binned{cuts: g.cuts}, events: model.Pick(g.data.Events, rows),
		odds: make([]float64, n), pairs: make([]gradientPair, n),
		order: make([]int32, n), spare: make([]int32, n), rows: map[int][]int32{}, histograms: map[int][]histogram{},
	}
	for k, i := range rows {
		s.odds[k] = math.Exp(g.start[i] + float64(g.level))
	}
	for _, column := range g.columns {
		s.columns = append(s.columns, model.Pick(column, rows))
	}
	return s
}

// startTree takes the Bernoulli likelihood's derivatives, and counts the root.
func (s *rowChunk) startTree(u units, features []int) {
	for i, odds := range s.odds {
		survival := 1 / (1 + odds)
		s.pairs[i] = u.pack(s.events[i]-1+survival, survival*(1-survival))
		s.order[i] = int32(i)
	}
	clear(s.rows)
	s.rows[0] = s.order
	s.count(0, features)
}

func (s *rowChunk) count(node int, features []int) {
	if s.histograms[node] == nil {
		s.histograms[node] = make([]histogram, len(features))
	}
	s.sum(s.histograms[node], features, s.rows[node], s.pairs)
}

// divide splits the leaves, and counts the smaller child of each.
func (s *rowChunk) divide(level []*growingNode, features []int) {
	for _, leaf := range level {
		rows := s.rows[leaf.node]
		left := s.partition(rows, s.spare, leaf.split)
		delete(s.rows, leaf.node)
		s.rows[leaf.child], s.rows[leaf.child+1] = rows[:left], rows[left:]
		s.count(leaf.child+leaf.smaller, features)
	}
}

// finish adds the tree's predictions to the rows' odds, given the splits of its last level.
func (s *rowChunk) finish(tree *Tree, level []*growingNode) {
	factor := func(node int) float64 { return math.Exp(float64(tree.Value[node])) }
	for _, leaf := range level {
		column := s.columns[leaf.split.feature]
		factors := [2]float64{factor(leaf.child), factor(leaf.child + 1)}
		for _, row := range s.rows[leaf.node] {
			s.odds[row] *= factors[indicator(int(column[row]) > leaf.split.bin)]
		}
		delete(s.rows, leaf.node)
	}
	for node, rows := range s.rows {
		factor := factor(node)
		for _, row := range rows {
			s.odds[row] *= factor
		}
	}
}
