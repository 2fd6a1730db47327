package blend

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
)

// heldOutTerm is one calendar term's rows in one split.
type heldOutTerm struct {
	events []float64
	scores [][]float64 // by candidate; nil for one that could not be fitted
}

func byTerm(heldOut *model.Data, scores [][]float64) (terms []heldOutTerm) {
	for _, rows := range rowsByTerm(heldOut) {
		term := heldOutTerm{model.Pick(heldOut.Events, rows), make([][]float64, len(scores))}
		for k := range scores {
			if scores[k] != nil {
				term.scores[k] = model.Pick(scores[k], rows)
			}
		}
		terms = append(terms, term)
	}
	return terms
}

func rowsByTerm(data *model.Data) (terms [][]int) {
	for i, row := range data.Rows {
		for row.Term >= len(terms) {
			terms = append(terms, nil)
		}
		terms[row.Term] = append(terms[row.Term], i)
	}
	return slices.DeleteFunc(terms, func(rows []int) bool { return len(rows) == 0 })
}

// selectWeights is Caruana and others' (2004) selection. It starts with the first candidate, and adds,
// again and again, whichever most improves the mean of those added so far. It may also add nothing, which
// shrinks the mean: where effects fade, a candidate would otherwise win only by saying little.
func selectWeights(terms []heldOutTerm, candidates int) []float64 {
	const headStart, picks = 3, 20
	counts := make([]float64, candidates+1)
	counts[0] = headStart
	values := make([]float64, len(counts))
	for range picks - headStart {
		parallel.Each(len(counts), func(k int) {
			tried := slices.Clone(counts)
			tried[k]++
			floats.Scale(1/floats.Sum(tried), tried)
			values[k] = likelihood(terms, tried[:candidates])
		})
		counts[floats.MaxIdx(values)]++
	}
	weights := counts[:candidates]
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

// likelihood judges a weighted sum of the candidates. Flags go by rank within a term, so each term is
// first moved to its own rate of departure, and a drift in that rate is no fault.
func likelihood(terms []heldOutTerm, weights []float64) (sum float64) {
	for _, term := range terms {
		mean := make([]float64, len(term.events))
		for k, weight := range weights {
			if weight == 0 {
				continue
			}
			if term.scores[k] == nil {
				return math.Inf(-1)
			}
			floats.AddScaled(mean, weight, term.scores[k])
		}
		sum += atBestLevel(mean, term.events)
	}
	return sum
}

// atBestLevel is the log likelihood of the events, once the scores are moved together to fit their rate.
func atBestLevel(scores, events []float64) (value float64) {
	const maxSteps, tolerance = 20, 1e-3
	rate := (floats.Sum(events) + 0.5) / float64(len(events)+1)
	shift := model.Logit(rate) - floats.Sum(scores)/float64(len(scores))
	for range maxSteps {
		var slope, weight float64
		value = 0
		for i, score := range scores {
			v, s, w := model.Bernoulli(score+shift, events[i])
			value += v
			slope += s
			weight += w
		}
		step := min(max(slope/(weight+tolerance), -1), 1)
		shift += step
		if math.Abs(step) < tolerance {
			break
		}
	}
	return value
}
