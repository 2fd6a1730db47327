package network

import (
	"math"

	"termrisk/scoring/model"
)

// rowwise is the loss of a likelihood of one score per row: the sum of the outputs and an offset.
func rowwise(likelihood model.Likelihood, offsets, targets []float64) loss {
	return func(rows []int, outputs []float32) (sum float64) {
		for i, row := range rows {
			score := offsets[row]
			for at := i; at < len(outputs); at += len(rows) {
				score += float64(outputs[at])
			}
			value, slope, _ := likelihood(score, targets[row])
			for at := i; at < len(outputs); at += len(rows) {
				outputs[at] = float32(slope)
			}
			sum += value
		}
		return sum
	}
}

// partial is Cox's partial likelihood, with the risk sets that a batch has.
func partial(data *model.Data) loss {
	riskSet, indexes := model.EveryIndex(data)
	return func(rows []int, outputs []float32) (sum float64) {
		var risks [batchRows]float64
		sets := make([]model.RiskSet, len(indexes))
		ties := make([]model.Efron, len(indexes))
		for i, row := range rows {
			risks[i] = math.Exp(float64(outputs[i]))
			sets[riskSet.Of(data.Indexes[row])].Add(float64(outputs[i]), risks[i], data.Events[row])
		}
		for k := range sets {
			ties[k] = sets[k].Efron()
			sum += ties[k].Value
		}
		for i, row := range rows {
			tie := &ties[riskSet.Of(data.Indexes[row])]
			outputs[i] = float32(data.Events[row] - tie.Expected(risks[i], data.Events[row]))
		}
		return sum
	}
}

// horizon is how many terms ahead MTLR follows each row, and so how many outputs it has.
const horizon = 4

func multiTask(data *model.Data) loss {
	futures := data.Futures(horizon)
	return func(rows []int, outputs []float32) (sum float64) {
		var scores [horizon]float64
		for i, row := range rows {
			for k := range scores {
				scores[k] = float64(outputs[k*len(rows)+i])
			}
			sum += model.MultiTask(scores[:], futures[row])
			for k, slope := range scores {
				outputs[k*len(rows)+i] = float32(slope)
			}
		}
		return sum
	}
}
