package evaluation

import (
	"math"
	"slices"

	"termrisk/scoring/model"
)

// requestCurveMetrics asks for the metrics of whole survival curves.
func (h *HeldOut) requestCurveMetrics(pending *batch, c predictions, card *Scorecard, follow *followUp) (points []CurvePoint) {
	risks := make([]float64, len(follow.first))
	for who, i := range follow.first {
		risks[who] = c.scores[i]
	}
	if c.hazards == nil {
		card.request(pending, "c_index", follow.over(follow.concordance(risks)))
		return nil
	}
	paths := h.paths(c, follow)
	curves := follow.curves(paths)
	if c.name != Random {
		for who := range risks {
			risks[who] = 1 - curves.of(who)[follow.horizon-1]
		}
	}
	predictedTerms := follow.predictedTerms(paths)
	if c.name == h.Kind {
		h.useTimeRegressions(follow, predictedTerms)
	}
	mae, early := follow.timing(predictedTerms)
	card.request(pending, "c_index", follow.over(follow.concordance(risks)))
	card.request(pending, "integrated_brier", follow.over(curves.integratedBrier))
	card.requestDistance(pending, "kaplan_meier_mae", follow.over(curves.distance(1)))
	card.requestDistance(pending, "kaplan_meier_rmse", follow.over(curves.distance(2)))
	card.request(pending, "term_mae", follow.over(mae))
	card.request(pending, "uper", follow.over(early), derived{"oper", func(uper float64) float64 { return 1 - uper }})

	everyone := slices.Repeat(Weights{1}, len(paths))
	observed, _ := follow.kaplanMeier(everyone)
	brier := curves.brier(everyone)
	for t, predicted := range curves.mean(everyone) {
		points = append(points, CurvePoint{Terms: t + 1, KaplanMeier: observed[t+1], Predicted: predicted, Brier: brier[t]})
	}
	return points
}

// paths projects each followed student's first hazard, by what that row's fold could have learnt.
func (h *HeldOut) paths(c predictions, follow *followUp) []Path {
	paths := make([]Path, len(follow.first))
	for i, f := range h.folds {
		var learnt *projection
		for _, place := range f.places {
			who, followed := slices.BinarySearch(follow.first, place)
			if !followed {
				continue
			}
			if learnt == nil {
				learnt = newProjection(h.Rules.Calendar, f.Train, c.byFold[i](f.Train), follow.horizon)
			}
			paths[who] = learnt.path(h.Rows[place], c.hazards[place])
		}
	}
	return paths
}

// useTimeRegressions replaces the predicted terms with the model's own, if it is a regression for the term of leaving.
func (h *HeldOut) useTimeRegressions(follow *followUp, predictedTerms []int) {
	for _, f := range h.folds {
		regression, ok := f.model.Learnt.(model.TimePredictor)
		if !ok {
			continue
		}
		x := make([]float64, len(f.model.Columns))
		for at, row := range f.Test {
			who, followed := slices.BinarySearch(follow.first, f.places[at])
			if !followed {
				continue
			}
			f.model.Encode(x, row)
			termsLeft := min(regression.TermsLeft(row.Index, x), float64(follow.followed[who]))
			predictedTerms[who] = int(math.Round(termsLeft))
		}
	}
}
