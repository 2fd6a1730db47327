package model

import "math"

// RiskSet sums the rows of one term_index for Cox's partial likelihood. A row's risk is the
// exponential of its score.
type RiskSet struct {
	Risk, EventRisk, Events, EventScores float64
}

// Add counts a row.
func (r *RiskSet) Add(score, risk, event float64) {
	r.Risk += risk
	r.EventRisk += event * risk
	r.Events += event
	r.EventScores += event * score
}

// Merge counts the rows of another part of the same risk set.
func (r *RiskSet) Merge(part RiskSet) {
	r.Risk += part.Risk
	r.EventRisk += part.EventRisk
	r.Events += part.Events
	r.EventScores += part.EventScores
}

// Efron is a risk set's log partial likelihood under Efron's rule for ties, with the sums that its
// derivatives are made of.
type Efron struct {
	Value float64
	// Squares[p] sums f^p / denominator² over the tied events, where f is the share already gone.
	Squares [3]float64

	all, gone float64
}

// Efron takes the tied events out of the risk set a fraction at a time.
func (r *RiskSet) Efron() Efron {
	e := Efron{Value: r.EventScores}
	for tie := range int(r.Events) {
		f := float64(tie) / r.Events
		inverse := 1 / (r.Risk - f*r.EventRisk)
		e.Value += math.Log(inverse)
		e.all += inverse
		e.gone += f * inverse
		e.Squares[0] += inverse * inverse
		e.Squares[1] += f * inverse * inverse
		e.Squares[2] += f * f * inverse * inverse
	}
	return e
}

// Expected is the events that a row is expected to have. The derivative by its score is its event less this.
func (e *Efron) Expected(risk, event float64) float64 { return risk * (e.all - event*e.gone) }
