package trees

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
	"termrisk/scoring/model/internal/modeltest"
)

// crossed has two columns whose effects do not add up, so a fit needs two levels of splits.
var crossed = []modeltest.Cell{
	{X: []float64{0, 0}, Students: 4000, Leavers: 400},
	{X: []float64{0, 1}, Students: 4000, Leavers: 1200},
	{X: []float64{1, 0}, Students: 4000, Leavers: 2800},
	{X: []float64{1, 1}, Students: 4000, Leavers: 2000},
}

func rateOf(cell modeltest.Cell) float64 { return float64(cell.Leavers) / float64(cell.Students) }

func TestOneTreesLeavesAreTheSharesThatLeft(t *testing.T) {
	m, err := Single(t.Context(), modeltest.TwoByTwo(10, 40), model.Options{})
	require.NoError(t, err)
	assert.Equal(t, []Tree{stump(0, 0.5, 0.1, 0.4)}, m.Scorer.(*Vote).Trees)
}

func TestABoostedTreeTakesOneShrunkenNewtonStep(t *testing.T) {
	settings := Boosting{Depth: 1, Rate: 0.5, Features: 1, MinWeight: 1, Ridge: 1.25}
	sum, err := NewGrower(modeltest.TwoByTwo(10, 40)).Boost(t.Context(), settings, 2, model.Options{})
	require.NoError(t, err)
	// By hand: at the pooled rate of a quarter, each side's residuals sum to ∓15 and its weights to
	// 100 × 0.25 × 0.75. The step is 0.5 × 15 / (18.75 + 1.25).
	const step = 0.375
	assert.InDelta(t, math.Log(1.0/3)-step, sum.Score(1, []float64{0}), 1e-5)
	assert.InDelta(t, math.Log(1.0/3)+step, sum.Score(1, []float64{1}), 1e-5)
}

func TestBoostingConvergesOnEachCellsRate(t *testing.T) {
	settings := Boosting{Depth: 2, Rate: 0.5, Features: 1, MinWeight: 1}
	sum, err := NewGrower(modeltest.Data(crossed...)).Boost(t.Context(), settings, 30, model.Options{})
	require.NoError(t, err)
	for _, cell := range crossed {
		assert.InDelta(t, rateOf(cell), model.Sigmoid(sum.Score(1, cell.X)), 1e-4, "at %v", cell.X)
	}
}

func TestTuningStopsWhenTheHeldOutRowsOnlyLose(t *testing.T) {
	data := modeltest.Data(
		modeltest.Cell{X: []float64{0}, Students: 100, Leavers: 10},
		modeltest.Cell{X: []float64{1}, Students: 100, Leavers: 40},
		modeltest.Cell{X: []float64{0}, Students: 100, Leavers: 40},
		modeltest.Cell{X: []float64{1}, Students: 100, Leavers: 10},
	)
	settings := Boosting{Depth: 1, Rate: 0.05, Features: 1, MinWeight: 1}
	sum, err := NewGrower(data).Tune(t.Context(), settings, func(i int) bool { return i >= 200 }, model.Options{})
	require.NoError(t, err)
	assert.Len(t, sum.Trees, 11, "the pooled rate, and the ten trees before the first look")
}

func TestEveryEnsembleFindsEachCellsRate(t *testing.T) {
	for name, fit := range map[string]func(context.Context, *model.Data, model.Options) (*calibrated.Model, error){
		"boosted": Boosted, "forest": Forest, "survival": SurvivalForest, "conditional": ConditionalForest,
	} {
		m, err := fit(t.Context(), modeltest.Data(crossed...), model.Options{})
		require.NoError(t, err, name)
		for _, cell := range crossed {
			assert.InDelta(t, rateOf(cell), m.Hazard(1, cell.X), 0.04, "%s at %v", name, cell.X)
		}
	}
}

func TestOutOfBagScoresUseOnlyTheTreesThatDidNotSeeTheRow(t *testing.T) {
	vote := Vote{Sum{Trees: []Tree{stump(0, 0.5, 0.25, 0.25), stump(0, 0.5, 0.75, 0.75)}}}
	data := modeltest.Data(modeltest.Cell{X: []float64{0}, Students: 3})
	scores := vote.outOfBag(data, func(tree, row int) bool { return tree == row })
	assert.Equal(t, []float64{softLogit(0.75), softLogit(0.25), softLogit(0.5)}, scores)
}
