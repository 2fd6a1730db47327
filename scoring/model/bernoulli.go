package model

import "math"

// Bernoulli is the logistic hazard's log likelihood for one row, with its derivative by the log odds
// and its negated second derivative.
func Bernoulli(logit, event float64) (value, slope, weight float64) {
	small := math.Exp(-math.Abs(logit))
	likelier := 1 / (1 + small)
	rarer := small * likelier
	hazard, survival := rarer, likelier
	if logit > 0 {
		hazard, survival = likelier, rarer
	}
	return event*logit - max(logit, 0) - math.Log1p(small), event*survival - (1-event)*hazard, likelier * rarer
}
