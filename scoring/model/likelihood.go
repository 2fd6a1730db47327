package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Likelihood is one row's log likelihood, or its negated loss, given a score and a target. It also
// returns the derivative by the score and the negated second derivative.
type Likelihood func(score, target float64) (value, slope, weight float64)

// Bernoulli is the Likelihood of the logistic hazard: the score is the log odds of the event.
func Bernoulli(logit, event float64) (value, slope, weight float64) {
	value, divisor, slope, weight := bernoulli(logit, event)
	return value - math.Log(divisor), slope, weight
}

// BernoulliRows is Bernoulli for up to a thousand rows, at the cost of one logarithm. It returns the
// sum of their values.
func BernoulliRows(logits, events, slopes, weights []float64) (sum float64) {
	product := 1.0
	for i, logit := range logits {
		value, divisor, slope, weight := bernoulli(logit, events[i])
		sum += value
		product *= divisor
		slopes[i] = slope
		weights[i] = weight
	}
	return sum - math.Log(product)
}

// bernoulli leaves the log of a divisor, which is between 1 and 2, to be taken from the value.
func bernoulli(logit, event float64) (value, divisor, slope, weight float64) {
	small := math.Exp(-math.Abs(logit))
	likelier := 1 / (1 + small)
	rarer := small * likelier
	if logit > 0 {
		return (event - 1) * logit, 1 + small, event*rarer - (1-event)*likelier, likelier * rarer
	}
	return event * logit, 1 + small, event*likelier - (1-event)*rarer, likelier * rarer
}

// Grouped is the Likelihood of proportional hazards seen only term by term: the score is the log
// rate, and the event has the chance WithinTerm.
func Grouped(logRate, event float64) (value, slope, weight float64) {
	rate := math.Exp(min(max(logRate, -700), 700))
	if event == 0 {
		return -rate, -rate, rate
	}
	hazard := -math.Expm1(-rate)
	slope = rate * math.Exp(-rate) / hazard
	return math.Log(hazard), slope, slope * (rate/hazard - 1)
}

// Poisson is the Likelihood of the piecewise exponential model with terms of length one. A weighted
// event is a target above 1.
func Poisson(logRate, events float64) (value, slope, weight float64) {
	rate := math.Exp(logRate)
	return events*logRate - rate, events - rate, rate
}

// SquaredHinge is the Likelihood of a support vector classifier.
func SquaredHinge(score, event float64) (value, slope, weight float64) {
	side := 2*event - 1
	if short := 1 - side*score; short > 0 {
		return -short * short, 2 * side * short, 2
	}
	return 0, 0, 0
}

// Squared returns the Likelihood of a regression that forgives errors up to a tolerance: least
// squares at 0, and support vector regression above it.
func Squared(tolerance float64) Likelihood {
	return func(score, target float64) (value, slope, weight float64) {
		if excess := math.Abs(target-score) - tolerance; excess >= 0 {
			return -excess * excess, math.Copysign(2*excess, target-score), 2
		}
		return 0, 0, 0
	}
}

// Softmax turns scores into probabilities in place, beside one more outcome whose score is 0. It
// returns the log of what it divided by.
func Softmax(scores []float64) (logTotal float64) {
	top := max(slices.Max(scores), 0)
	total := math.Exp(-top)
	for k, score := range scores {
		scores[k] = math.Exp(score - top)
		total += scores[k]
	}
	for k := range scores {
		scores[k] /= total
	}
	return top + math.Log(total)
}

// MultiTask is the log likelihood of multi-task logistic regression (Yu and others, 2011) for one
// row. Score k is the log odds of departing k terms from now, against outlasting them all. It
// replaces the scores by the derivatives.
func MultiTask(scores []float64, future Future) (value float64) {
	logTotal := Softmax(scores)
	if future.Departs {
		value = math.Log(Probability(scores[future.Terms-1]))
		floats.Scale(-1, scores)
		scores[future.Terms-1]++
		return value
	}
	survival := Probability(math.Exp(-logTotal) + floats.Sum(scores[future.Terms:]))
	floats.Scale(-1, scores[:future.Terms])
	floats.Scale(1/survival-1, scores[future.Terms:])
	return math.Log(survival)
}
