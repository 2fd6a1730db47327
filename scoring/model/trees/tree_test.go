package trees

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

// stump predicts low up to and with a threshold of one feature, and high above it.
func stump(feature int32, threshold, low, high float32) Tree {
	return Tree{Feature: []int32{feature, 0, 0}, Value: []float32{threshold, low, high}, Child: []int32{1, 0, 0}}
}

func TestASumAddsTheLeavesThatARowReaches(t *testing.T) {
	const column, termIndex = 0, 1
	sum := Sum{Trees: []Tree{stump(column, 2.5, 1, 2), stump(termIndex, 3.5, 10, 20)}}
	assert.Equal(t, 11.0, sum.Score(3, []float64{2.5}), "a value at the threshold goes left")
	assert.Equal(t, 12.0, sum.Score(3, []float64{2.6}))
	assert.Equal(t, 21.0, sum.Score(4, []float64{2.5}))
}

func TestAVoteIsTheLogOddsOfTheMeanShare(t *testing.T) {
	vote := Vote{Sum{Trees: []Tree{stump(0, 0.5, 0, 0.25), stump(0, 0.5, 0, 0.75)}}}
	assert.InDelta(t, 0, vote.Score(1, []float64{1}), 1e-12, "the mean is a half")
	assert.InDelta(t, math.Log(0.002/0.998), vote.Score(1, []float64{0}), 1e-12, "leaves without departures stop at the floor")
}

func TestTreesThatCannotBeWalkedAreRefused(t *testing.T) {
	damaged := func(damage func(*Tree)) error {
		tree := stump(1, 0.5, 0, 1)
		damage(&tree)
		return (&Sum{Trees: []Tree{tree}}).Check(1)
	}
	assert.NoError(t, damaged(func(*Tree) {}), "term_index is the feature after the columns")
	assert.EqualError(t, damaged(func(tree *Tree) { tree.Feature[0] = 2 }), "tree 1: node 0 leads nowhere")
	assert.EqualError(t, damaged(func(tree *Tree) { tree.Feature[0] = -1 }), "tree 1: node 0 leads nowhere")
	assert.EqualError(t, damaged(func(tree *Tree) { tree.Child[0] = 2 }), "tree 1: node 0 leads nowhere")
	assert.EqualError(t, damaged(func(tree *Tree) { tree.Child[1] = 1 }), "tree 1: node 1 leads nowhere")
	assert.EqualError(t, damaged(func(tree *Tree) { tree.Value = nil }), "tree 1: its lists differ in length")
	assert.EqualError(t, (&Sum{}).Check(1), "it has no trees")
}
