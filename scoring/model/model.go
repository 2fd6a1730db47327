// Package model is what every kind of model has in common: the data it is fitted to, the one
// question it answers, and the likelihoods. Each learner is a package below this one.
package model

import (
	"math"

	"termrisk/student"
)

// Model gives the hazard of a row. Its exported fields are its parameters, and go into the model
// file as JSON. It must be safe for concurrent use.
type Model interface {
	// Hazard is the chance of departing in this term. An index of 0 is an unknown term_index.
	Hazard(index int, x []float64) float64
	// Check fails if parameters read from a file could not score rows of this many columns.
	Check(columns int) error
}

// Column is one number of an encoded row.
type Column struct {
	Name   string
	Input  string // the covariate or attribute that it comes from
	Domain student.Domain
	// Indicator marks a missing indicator, and Binary any column that is otherwise 0 or 1.
	Indicator, Binary bool
}

// Data is uncensored rows, encoded. Nothing in X is missing.
type Data struct {
	Columns []Column
	X       []float64      // row after row
	Rows    []*student.Row // by student, then by term
}

// At returns the encoded row i.
func (d *Data) At(i int) []float64 { return d.X[i*len(d.Columns) : (i+1)*len(d.Columns)] }

// Event is 1 if row i departed, and 0 otherwise.
func (d *Data) Event(i int) float64 {
	if d.Rows[i].Outcome.Departed() {
		return 1
	}
	return 0
}

// Options is what every fit is given.
type Options struct {
	Seed uint64 // the same seed gives the same model on any number of cores
}

// Coefficient is one line of a readable model's summary, on the log-odds scale.
type Coefficient struct {
	Name               string
	Column             int // -1 for a baseline
	Estimate, StdError float64
}

// Readable is a Model that has coefficients to show.
type Readable interface {
	Coefficients(columns []Column) []Coefficient
}

// Noted is a Model with something to say about how it was fitted.
type Noted interface{ Notes() []string }

// Sigmoid turns log odds into a probability.
func Sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// Logit turns a probability into log odds, which it keeps finite.
func Logit(p float64) float64 {
	const edge = 1e-15
	p = min(max(p, edge), 1-edge)
	return math.Log(p / (1 - p))
}
