package trees

import (
	"termrisk/internal/parallel"
	"termrisk/scoring/model"
)

// leafCounts is, for each term ahead, how many of a leaf's rows were followed that far, and how many departed then.
type leafCounts [horizon]struct{ atRisk, departed float32 }

// Later implements model.Follower. It is the forest's mean of each leaf's Nelson-Aalen steps. Leaves store only the
// first, so it sends the training rows down the trees again.
func (v *Vote) Later(training *model.Data) func(index int, x []float64) []float64 {
	counts := v.countLeaves(training)
	return func(index int, x []float64) []float64 {
		features := appendFeatures(make([]float32, 0, model.UsualColumns), index, x)
		var sums, trees [horizon]float64
		for t := range v.Trees {
			for ahead, count := range counts[t][v.Trees[t].leafOf(features)] {
				if count.atRisk > 0 {
					sums[ahead] += float64(count.departed / count.atRisk)
					trees[ahead]++
				}
			}
		}
		var hazards []float64
		for ahead := 1; ahead < horizon && trees[ahead] > 0; ahead++ {
			hazards = append(hazards, sums[ahead]/trees[ahead])
		}
		return hazards
	}
}

func (v *Vote) countLeaves(data *model.Data) [][]leafCounts {
	futures := data.Futures(horizon)
	width := len(data.Columns) + 1
	features := make([]float32, 0, len(futures)*width)
	for i := range futures {
		features = appendFeatures(features, data.Indexes[i], data.At(i))
	}
	counts := make([][]leafCounts, len(v.Trees))
	parallel.Each(len(v.Trees), func(t int) {
		counts[t] = make([]leafCounts, len(v.Trees[t].Child))
		for i, future := range futures {
			leaf := &counts[t][v.Trees[t].leafOf(features[i*width:])]
			for ahead := range future.Terms {
				leaf[ahead].atRisk++
			}
			leaf[future.Terms-1].departed += float32(indicator(future.Departs))
		}
	})
	return counts
}
