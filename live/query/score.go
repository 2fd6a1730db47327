package query

import (
	"bytes"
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
	// Advisor sees what risk.scores shows: no private attribute, and no facts.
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

// storedScore is an entry of the score history, with its chunk.
type storedScore struct {
	*history.Entry
	chunk *history.Chunk
}

func (s storedScore) isErased(view *journal.View) bool {
	return view.IsErasedAt([]byte(s.Student), s.chunk.Time.UnixNano())
}

// repeats reports whether a scorer that took over stored the same again.
func (s storedScore) repeats(before storedScore) bool {
	return before.Entry != nil && s.chunk.Run == before.chunk.Run && s.Flag == before.Flag && s.Index == before.Index && bytes.Equal(s.Packed, before.Packed)
}

// recompute works a published score out again.
func (r *Reader) recompute(view *journal.View, stored storedScore, audience Audience) (s Score, err error) {
	run := view.RunOf(stored.chunk.Run)
	if run == nil {
		return s, fmt.Errorf("the history names a run that %s lacks; was the topic deleted?", r.cfg.Topics.Journal)
	}
	s = Score{
		Student: stored.Student, Term: run.Term, Time: stored.chunk.Time.UTC(), Boundary: stored.chunk.Boundary,
		Flagged: stored.Flag.IsRaised(), Model: run.Model, Reasons: []Reason{},
	}
	if len(stored.Packed) == 0 {
		s.Reproduced = !s.Flagged
		return s, nil
	}
	if s.row, err = stored.chunk.Row(stored.Entry, r.rules); err != nil {
		return s, err
	}
	if s.model, err = r.journal.LoadModel(view, run.Model); err != nil {
		return s, err
	}
	s.row.Moment = run.Moment(r.rules.Calendar)
	s.Index = known(stored.Index)
	s.Group = s.row.Group
	s.Hazard = new(stored.Hazard)
	s.Covariates = r.covariates(s.row, audience)

	score := scoring.ScoreOf(s.row, stored.Hazard)
	if threshold := run.Thresholds.For(score); threshold != nil {
		s.Threshold = new(threshold.Hazard)
	}
	verdict := run.Thresholds.Judge(score)
	scorer := s.model.NewScorer()
	s.Reproduced = scorer.Hazard(s.row) == stored.Hazard && verdict.Flagged == s.Flagged
	s.Reasons = reasonsOf(scorer, s.row, verdict)
	return s, nil
}

func reasonsOf(scorer *scoring.Scorer, row *student.Row, verdict scoring.Verdict) []Reason {
	reasons := []Reason{}
	for _, reason := range scorer.Reasons(row, verdict.WonOnTie) {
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
		if audience == Registrar || !a.Private() {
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
