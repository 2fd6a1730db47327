package simulate

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"termrisk/scoring/model"
)

// The inputs of the true hazard, as positions in Effects.
const (
	attendance = iota
	gpa
	gpaChange
	monthsInArrears
	termsAway
	entryMarks
	firstGeneration
	commuteMinutes
	deferredFees
	inputCount
)

// Effect is what one unit of an input adds to the log odds of leaving.
type Effect struct {
	Name  string // as in the person-period table
	Slope float64
	usual float64 // adds nothing, and neither does a missing value
}

// Effects is the true model. The slopes of attendance and gpa are the paper's; it gives no others.
var Effects = [inputCount]Effect{
	attendance:      {"attendance", -2.10, 0.78},
	gpa:             {"gpa", -0.38, 2.7},
	gpaChange:       {"gpa_change", -0.35, 0},
	monthsInArrears: {"months_in_arrears", 0.22, 0},
	termsAway:       {"terms_away", 0.10, 0},
	entryMarks:      {"entry_marks", -0.42, 0},
	firstGeneration: {"first_generation", 0.50, 0},
	commuteMinutes:  {"commute_minutes", 0.010, 35},
	deferredFees:    {"deferred_fees", 0.45, 0},
}

// baselines peak at the end of the first year, and rise again in the fifth term.
var baselines = [DegreeTerms]float64{-3.65, -3.5, -4.0, -4.35, -3.9, -4.55, -4.85, -5.05}

// shockSpread is the standard deviation of what, within a term, moves the log odds and no record shows.
const shockSpread = 0.7

// logOdds is of leaving in the student's nth term, counted from 0, before the shock.
func logOdds(nth int, inputs *[inputCount]float64) float64 {
	sum := baselines[nth]
	for i, x := range inputs {
		if !math.IsNaN(x) {
			sum += Effects[i].Slope * (x - Effects[i].usual)
		}
	}
	return sum
}

var hermite = func() (rule struct{ nodes, weights [12]float64 }) {
	quad.Hermite{}.FixedLocations(rule.nodes[:], rule.weights[:], math.Inf(-1), math.Inf(1))
	return rule
}()

// trueHazard is the chance of leaving for someone who knows everything but the shock.
func trueHazard(logOdds, spread float64) float64 {
	sum := 0.0
	for i, node := range hermite.nodes {
		sum += hermite.weights[i] * model.Sigmoid(logOdds+math.Sqrt2*spread*node)
	}
	return sum / math.SqrtPi
}
