// Package model is what every kind of model has in common. A learner, which is a package below this
// one, is given [Data]: rows encoded as [Column]s. It returns a [Model], which answers one question,
// a row's hazard, or a [Scorer], whose score must first be calibrated. [Baselines] says which term
// indexes share an intercept, and a [Likelihood] is what a fit maximises.
package model

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"termrisk/student"
)

// Model gives the hazard of a row. Its exported fields are its parameters, and go into the model
// file as JSON. It must be safe for concurrent use.
type Model interface {
	// Hazard is the chance of departing in this term, strictly between 0 and 1. An index of 0 is an
	// unknown term_index.
	Hazard(index int, x []float64) float64
	// Check fails if parameters read from a file could not score rows of this many columns.
	Check(columns int) error
}

// Scorer is a Model whose answer is only a score, higher for more risk, until it is calibrated.
type Scorer interface {
	Score(index int, x []float64) float64
	Check(columns int) error
}

// Column is one number of an encoded row.
type Column struct {
	Name   string
	Input  string // the covariate or attribute that it comes from; empty for a Season
	Domain student.Domain
	// Indicator marks a missing indicator, and Binary any column that is otherwise 0 or 1.
	Indicator, Binary bool
	// Season marks a column that is part of the baseline: it says which time of year it is, and nothing of the student.
	Season bool
	// Extra marks the column of a covariate that the configuration does not list, which the default model goes without.
	Extra bool
}

// Options is what every fit is given.
type Options struct {
	Seed uint64 // the same seed gives the same model on any number of cores
}

// Random returns the generator for one piece of a fit. Pieces that run in parallel each take their own stream.
func (o Options) Random(stream int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], o.Seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(stream))
	mixer := rand.NewChaCha8(key) // PCG is quicker, but neighbouring seeds start it alike
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}

// Coefficient is one line of a readable model's summary.
type Coefficient struct {
	Name               string
	Column             int     // -1 for a baseline
	Estimate, StdError float64 // the error is NaN where a penalty leaves it without meaning
	// Proportional marks the log of a hazard ratio; any other estimate is on the log-odds scale.
	Proportional bool
	// Outcome is the exit that the coefficient is for, in a model that tells them apart.
	Outcome student.Outcome
	// OnlyAt names the term indexes that a slope is for, if it is not for all.
	OnlyAt string
}

// ShapeName names the Coefficient that says how a parametric baseline changes with term_index.
const ShapeName = "shape"

// Readable is a Model that has coefficients to show.
type Readable interface {
	Coefficients(columns []Column) []Coefficient
}

// Noted is a Model with something to say about how it was fitted.
type Noted interface{ Notes() []string }

// Structural is a Model that has one term of the log odds for each of student.Domains, which no other domain's inputs move.
type Structural interface {
	Domains(index int, x []float64) [len(student.Domains)]float64
}

// Follower is a Scorer that follows a row beyond its own term.
type Follower interface {
	// Later gives a row's hazards in as many of the next terms as the scorer looks ahead.
	Later(training *Data) func(index int, x []float64) []float64
}

// TimePredictor is a Model that predicts the term of leaving directly.
type TimePredictor interface {
	// TermsLeft is how many more terms a leaver has, this one included.
	TermsLeft(index int, x []float64) float64
}

// epsilon is how near a probability may come to 0 or 1.
const epsilon = 1e-15

// Probability keeps p strictly between 0 and 1, even if absurd parameters have made it NaN.
func Probability(p float64) float64 {
	if p > epsilon {
		return min(p, 1-epsilon)
	}
	return epsilon
}

// Sigmoid turns log odds into a probability.
func Sigmoid(logit float64) float64 { return Probability(1 / (1 + math.Exp(-logit))) }

// Logit turns a probability into log odds, which it keeps finite.
func Logit(p float64) float64 {
	p = Probability(p)
	return math.Log(p / (1 - p))
}

// WithinTerm turns the log of a rate per term into the chance of an event within one term.
func WithinTerm(logRate float64) float64 { return Probability(-math.Expm1(-math.Exp(logRate))) }
