package live

import (
	"fmt"
	"math"
	"time"

	"termrisk/consumers/journal"
	"termrisk/scoring"
	"termrisk/state/codec/history"
	"termrisk/student"
)

// Audience decides how much of a student is shown.
type Audience int

// The audiences.
const (
	// Advisor sees what risk.scores shows: no social or audit-only attribute, and no facts.
	Advisor Audience = iota
	// Registrar sees everything that is stored.
	Registrar
)

// Score is something that was published about a student.
type Score struct {
	Student string    `json:"student_id"`
	Term    string    `json:"term"`
	Time    time.Time `json:"time"`
	// Boundary is true for a run's own score, and false for a later one.
	Boundary bool   `json:"at_boundary"`
	Index    *int   `json:"term_index"`
	Group    string `json:"group"`
	// Hazard is nil when the student left the roster.
	Hazard     *float64       `json:"hazard"`
	Threshold  *float64       `json:"threshold"`
	Flagged    bool           `json:"flagged"`
	Reasons    []Reason       `json:"reasons"`
	Covariates map[string]any `json:"covariates"`
	Model      string         `json:"model"`
	// Reproduced is true if the stored row, model and thresholds give this very hazard and flag again.
	Reproduced bool `json:"reproduced"`
	// Change is what moved since the score before, if both were reproduced.
	Change *Split `json:"change,omitempty"`

	row   *student.Row
	model *scoring.Model
}

// Reason is one thing that raises a risk, as on risk.changes.
type Reason struct {
	Name     string  `json:"name"`
	Value    any     `json:"value"`
	Effect   float64 `json:"effect"`
	Sentence string  `json:"sentence"`
}

// published is an entry of the history, with its chunk.
type published struct {
	*history.Entry
	chunk *history.Chunk
}

// recompute works a published score out again.
func (r *Reader) recompute(view *journal.View, p published, audience Audience) (s Score, err error) {
	run := view.RunOf(p.chunk.Run)
	if run == nil {
		return s, fmt.Errorf("the history names a run that %s lacks; was the topic deleted?", r.Config.Topics.Journal)
	}
	s = Score{Student: p.Student, Term: run.Term, Time: p.chunk.Time.UTC(), Boundary: p.chunk.Boundary, Flagged: p.Flag.IsRaised(), Model: run.Model, Reasons: []Reason{}}
	if len(p.Packed) == 0 {
		s.Reproduced = !s.Flagged
		return s, nil
	}
	if s.row, err = p.chunk.Row(p.Entry, r.rules); err != nil {
		return s, err
	}
	if s.model, err = r.model(view, run.Model); err != nil {
		return s, err
	}
	s.row.Term = r.rules.Calendar.Find(run.Term)
	s.Index, s.Group, s.Hazard, s.Covariates = known(p.Index), s.row.Group, new(p.Hazard), r.covariates(s.row, audience)
	scorer, score := s.model.NewScorer(), scoring.ScoreOf(s.row, p.Hazard)
	if threshold := run.Thresholds.For(score); threshold != nil {
		s.Threshold = new(threshold.Hazard)
	}
	verdict := run.Thresholds.Judge(score)
	s.Reproduced = scorer.Hazard(s.row) == p.Hazard && verdict.Flagged == s.Flagged
	s.Reasons = reasonsOf(scorer, s.row, verdict)
	return s, nil
}

func reasonsOf(scorer *scoring.Scorer, row *student.Row, verdict scoring.Verdict) []Reason {
	reasons := []Reason{}
	for _, reason := range scorer.Explain(row, verdict.WonOnTie).Reasons {
		reasons = append(reasons, Reason{reason.Name, plain(reason.Type, reason.Value), reason.Effect, reason.Sentence})
	}
	return reasons
}

// CovariateNames lists the covariates and attributes that an audience sees, in the configuration's order.
func (r *Reader) CovariateNames(audience Audience) (names []string) {
	for _, c := range r.rules.Covariates {
		names = append(names, c.String())
	}
	for _, a := range r.rules.Attributes {
		if audience == Registrar || !a.AuditOnly && a.Domain != student.Social {
			names = append(names, a.Name)
		}
	}
	return names
}

func (r *Reader) covariates(row *student.Row, audience Audience) map[string]any {
	values := map[string]any{}
	for _, name := range r.CovariateNames(audience) {
		if at := r.rules.FindAttribute(name); at >= 0 {
			values[name] = plain(r.rules.Attributes[at].Type, row.Attributes[at])
		} else if c, ok := student.FindCovariate(name); ok {
			values[name] = plain(student.Number, student.Value{Number: row.Covariates[c]})
		}
	}
	return values
}

// plain gives a value as JSON would hold it.
func plain(valueType student.ValueType, v student.Value) any {
	switch {
	case v.Text != "":
		return v.Text
	case math.IsNaN(v.Number):
		return nil
	case valueType == student.Boolean:
		return v.Number != 0
	}
	return v.Number
}

// known is nil for an unknown term_index.
func known(index int) *int {
	if index == 0 {
		return nil
	}
	return &index
}
