package evaluation

import (
	"math"
	"slices"

	"termrisk/scoring"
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

// paths follows each student by the model's own curve or, if it has none, by projecting their first hazard as that row's
// fold could have learnt to. No kind has a curve for graduation, so that is always projected.
func (h *HeldOut) paths(c predictions, follow *followUp) []Path {
	paths := make([]Path, len(follow.first))
	for i, f := range h.folds {
		var learnt *projection
		var own scoring.Curve
		for _, place := range f.places {
			who, followed := slices.BinarySearch(follow.first, place)
			if !followed {
				continue
			}
			if learnt == nil {
				learnt = newProjection(h.Rules.Calendar, f.Train, c.byFold[i](f.Train), follow.horizon)
				if c.name == h.Kind {
					own = f.model.OwnCurve(f.Train)
				}
			}
			hazards := c.hazards[place : place+1]
			if own != nil {
				hazards = own(h.Rows[place], follow.horizon)
			}
			paths[who] = learnt.pathAlong(h.Rows[place], hazards)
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
