package evaluation

import (
	"math"
	"slices"

	"termrisk/scoring/model"
)

// judgeCurves asks for the metrics of whole survival curves.
func (h *HeldOut) judgeCurves(asked *requests, c contender, card *Scorecard, follow *followUp) (points []CurvePoint) {
	risks := make([]float64, len(follow.first))
	for who, i := range follow.first {
		risks[who] = c.scores[i]
	}
	if c.hazards == nil {
		card.ask(asked, "c_index", follow.over(follow.concordance(risks)))
		return nil
	}
	paths := h.paths(c, follow)
	curves := follow.curves(paths)
	for who := 0; c.name != Random && who < len(risks); who++ {
		risks[who] = 1 - curves.of(who)[follow.horizon-1]
	}
	guesses := follow.guesses(paths)
	if c.name == h.Kind {
		h.askTimers(follow, guesses)
	}
	mae, early := follow.timing(guesses)
	card.ask(asked, "c_index", follow.over(follow.concordance(risks)))
	card.ask(asked, "integrated_brier", follow.over(curves.integratedBrier))
	card.askDistance(asked, "kaplan_meier_mae", follow.over(curves.distance(1)))
	card.askDistance(asked, "kaplan_meier_rmse", follow.over(curves.distance(2)))
	card.ask(asked, "term_mae", follow.over(mae))
	card.ask(asked, "uper", follow.over(early), derived{"oper", func(uper float64) float64 { return 1 - uper }})

	everyone := slices.Repeat(Weights{1}, len(paths))
	observed, _ := follow.kaplanMeier(everyone)
	brier := curves.brier(everyone)
	for t, predicted := range curves.mean(everyone) {
		points = append(points, CurvePoint{t + 1, observed[t+1], predicted, brier[t]})
	}
	return points
}

// paths projects each followed student's first hazard, by what that row's fold could have learnt.
func (h *HeldOut) paths(c contender, follow *followUp) []Path {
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

// askTimers replaces the guesses with the model's own, if it is a regression for the term of leaving.
func (h *HeldOut) askTimers(follow *followUp, guesses []int) {
	for _, f := range h.folds {
		timer, isTimer := f.model.Learnt.(model.Timer)
		x := make([]float64, len(f.model.Columns))
		for at := 0; isTimer && at < len(f.Test); at++ {
			if who, followed := slices.BinarySearch(follow.first, f.places[at]); followed {
				f.model.Encode(x, f.Test[at])
				guesses[who] = int(math.Round(min(timer.TermsLeft(f.Test[at].Index, x), float64(follow.followed[who]))))
			}
		}
	}
}
