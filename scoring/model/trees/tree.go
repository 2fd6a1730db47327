// Package trees grows decision trees on histograms, and makes of them single trees, forests, survival
// forests and gradient boosting. Its features are the columns and then term_index.
package trees

import (
	"errors"
	"fmt"

	"termrisk/scoring/model"
)

// Tree is a binary tree whose root is node 0. A row goes from a node to its Child, or to the node
// after that if the Feature is above the Value. A leaf has no Child, and its Value is the answer.
type Tree struct {
	Feature []int32   `json:"feature"`
	Value   []float32 `json:"value"`
	Child   []int32   `json:"child"`
}

func newTree() Tree { return Tree{make([]int32, 1), make([]float32, 1), make([]int32, 1)} }

// branch gives a leaf two children, and returns the first.
func (t *Tree) branch(node, feature int, threshold float32) int {
	child := len(t.Child)
	t.Feature[node], t.Value[node], t.Child[node] = int32(feature), threshold, int32(child)
	t.Feature, t.Value, t.Child = append(t.Feature, 0, 0), append(t.Value, 0, 0), append(t.Child, 0, 0)
	return child
}

func (t *Tree) answer(features []float32) float64 {
	node := int32(0)
	for t.Child[node] != 0 {
		node = t.Child[node] + int32(one(features[t.Feature[node]] > t.Value[node]))
	}
	return float64(t.Value[node])
}

// one compiles to an instruction without a branch, which no processor could predict here.
func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (t *Tree) check(features int) error {
	size := len(t.Child)
	if size == 0 || len(t.Feature) != size || len(t.Value) != size {
		return errors.New("its lists differ in length")
	}
	for node, child := range t.Child {
		// Children come after their parent, so every walk ends.
		if child != 0 && (int(child) <= node || int(child) >= size-1 || t.Feature[node] < 0 || int(t.Feature[node]) >= features) {
			return fmt.Errorf("node %d leads nowhere", node)
		}
	}
	return nil
}

// Sum is trees whose answers add up.
type Sum struct {
	Trees []Tree `json:"trees"`
}

func appendFeatures(features []float32, index int, x []float64) []float32 {
	for _, value := range x {
		features = append(features, float32(value))
	}
	return append(features, float32(index))
}

// Score implements model.Scorer.
func (s *Sum) Score(index int, x []float64) (sum float64) {
	features := appendFeatures(make([]float32, 0, model.UsualColumns), index, x)
	for i := range s.Trees {
		sum += s.Trees[i].answer(features)
	}
	return sum
}

// Check implements model.Scorer.
func (s *Sum) Check(columns int) error {
	if len(s.Trees) == 0 {
		return errors.New("it has no trees")
	}
	for i := range s.Trees {
		if err := s.Trees[i].check(columns + 1); err != nil {
			return fmt.Errorf("tree %d: %w", i+1, err)
		}
	}
	return nil
}
