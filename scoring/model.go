package scoring

import (
	"slices"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
	"termrisk/student"
)

// Model is a fitted model of any kind, bound to a college's rules. It is safe for concurrent use.
type Model struct {
	// ID names the kind and the exact content, such as logistic-3f9a0c1b2d4e.
	ID string
	Description
	Learnt  model.Model
	Columns []model.Column

	rules *student.Rules
	reasonInputs
}

// Description is what a model file says besides the learner's parameters.
type Description struct {
	Kind string `json:"kind"`
	// Configured and GradeTop record the configuration that the model was fitted under.
	Configured []string `json:"configured"`
	GradeTop   float64  `json:"grade_points_max"`
	Training   Training `json:"training"`
	Inputs     []Input  `json:"inputs"`
	Seasons    Seasons  `json:"seasons,omitzero"`
	// Averages is the mean encoded row at each term_index, which reasons are measured against.
	Averages [][]float64 `json:"averages"`
	// Cutoffs are there if the model was fitted under a policy that needs them.
	Cutoffs *Cutoffs `json:"cutoffs,omitempty"`
}

// Training summarises the rows that a model was fitted on.
type Training struct {
	Rows         int    `json:"rows"`
	Departures   int    `json:"departures"`
	UnknownIndex int    `json:"rows_of_unknown_index"`
	From         string `json:"from"`
	Through      string `json:"through"`
	// Coverage is the share of continuing students' rows that had each feed.
	Coverage map[string]float64 `json:"coverage"`
	// Loads is left out where it is empty, so that a file without it keeps its id.
	Loads UsualLoads `json:"loads,omitempty"`
}

func (m *Model) bind(rules *student.Rules) {
	m.rules, m.Columns = rules, nil
	for i := range m.Inputs {
		in := &m.Inputs[i]
		in.bind(rules)
		in.from = len(m.Columns)
		m.Columns = append(m.Columns, in.columns()...)
	}
	m.Seasons.bind(rules.Calendar)
	m.Columns = append(m.Columns, m.Seasons.columns()...)
	m.reasonInputs = sortInputs(m.Inputs, rules)
}

// Rules returns the rules that the model is bound to.
func (m *Model) Rules() *student.Rules { return m.rules }

// Encode writes a row's columns into x, which must have room for len(m.Columns).
func (m *Model) Encode(x []float64, row *student.Row) {
	for i := range m.Inputs {
		m.Inputs[i].encode(x, row)
	}
	m.Seasons.encode(x[:len(m.Columns)], row)
}

// Average is the encoded row of the average student at a row's term_index, in the row's own season.
func (m *Model) Average(row *student.Row) []float64 {
	x := slices.Clone(m.average(row.Index))
	m.Seasons.encode(x, row)
	return x
}

// Scorer scores rows one at a time without allocating. It is not safe for concurrent use.
type Scorer struct {
	*Model
	x, changed []float64
	found      []Reason
}

// NewScorer returns a scorer for one goroutine.
func (m *Model) NewScorer() *Scorer {
	return &Scorer{Model: m, x: make([]float64, len(m.Columns)), changed: make([]float64, len(m.Columns))}
}

// Hazard is the chance that the row's student departs in the row's term.
func (s *Scorer) Hazard(row *student.Row) float64 {
	s.Encode(s.x, row)
	return s.Learnt.Hazard(row.Index, s.x)
}

// spanRows is a piece of parallel work: large enough to hide its overhead, small enough to share evenly.
const spanRows = 512

// Hazards scores many rows, on all cores.
func (m *Model) Hazards(rows []*student.Row) []float64 {
	hazards := make([]float64, len(rows))
	parallel.Spans(len(rows), spanRows, func(from, to int) {
		scorer := m.NewScorer()
		for i := from; i < to; i++ {
			hazards[i] = scorer.Hazard(rows[i])
		}
	})
	return hazards
}
