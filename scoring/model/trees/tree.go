// Package trees grows decision trees on histograms, and makes of them single trees, forests, survival
// forests and gradient boosting. Its features are the columns and then term_index.
//
// Each feature is first cut into bins. A histogram sums the rows' gradient pairs by bin, and a
// criterion finds the best split in it. A treeBuilder grows a forest's [Tree] under a rule, and a
// [Grower] boosts. A [Sum] adds its trees' predictions up, and a [Vote] averages them.
package trees

import (
	"errors"
	"fmt"

	"termrisk/scoring/model"
)

// Tree is a binary tree whose root is node 0. A row goes from a node to its Child, or to the node
// after that if the Feature is above the Value. A leaf has no Child, and its Value is the prediction.
type Tree struct {
	Feature []int32   `json:"feature"`
	Value   []float32 `json:"value"`
	Child   []int32   `json:"child"`
}

func newTree() Tree { return Tree{make([]int32, 1), make([]float32, 1), make([]int32, 1)} }

// branch gives a leaf two children, and returns the first.
func (t *Tree) branch(node, feature int, threshold float32) int {
	child := len(t.Child)
	t.Feature[node] = int32(feature)
	t.Value[node] = threshold
	t.Child[node] = int32(child)
	t.Feature = append(t.Feature, 0, 0)
	t.Value = append(t.Value, 0, 0)
	t.Child = append(t.Child, 0, 0)
	return child
}

func (t *Tree) predict(features []float32) float64 { return float64(t.Value[t.leafOf(features)]) }

func (t *Tree) leafOf(features []float32) (node int32) {
	for t.Child[node] != 0 {
		node = t.Child[node] + int32(indicator(features[t.Feature[node]] > t.Value[node]))
	}
	return node
}

// indicator compiles to an instruction without a branch, which no processor could predict here.
func indicator(condition bool) int {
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
		childrenExist := int(child) > node && int(child) < size-1
		featureExists := t.Feature[node] >= 0 && int(t.Feature[node]) < features
		if isLeaf := child == 0; !isLeaf && (!childrenExist || !featureExists) {
			return fmt.Errorf("node %d leads nowhere", node)
		}
	}
	return nil
}

// Sum is trees whose predictions add up.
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
		sum += s.Trees[i].predict(features)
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
