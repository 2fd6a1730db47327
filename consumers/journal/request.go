package journal

import (
	"strings"

	"termrisk/events"
	"termrisk/scoring"
	"termrisk/student"
)

// RequestState is how far a request that is still pending has come.
type RequestState int

// The states.
const (
	Untried   RequestState = iota
	Held                   // it is tried again as circumstances change
	Overtaken              // it is held, and another run has completed since
)

// Request is a command to open a term that has neither started a run nor been dropped.
type Request struct {
	*Command
	Moment student.Moment
	State  RequestState
	// Record is what risk.runs last said of it, and HeldBy the rules that were named. An untried request has neither.
	Record *events.Run
	HeldBy []scoring.HoldRule
}

// Answer is the latest word on a request.
type Answer struct {
	Request string      `json:"request"`
	Run     *events.Run `json:"run,omitempty"` // nil if the request changed nothing
}

// IsHeld reports whether the request is still waiting to be tried again.
func (a *Answer) IsHeld() bool { return a.Run != nil && a.Run.Status == events.Held }

// IsCompleted reports whether the request's run has been published in full.
func (a *Answer) IsCompleted() bool { return a.Run != nil && !a.IsHeld() }

// The id of a held run is the only place where its rules are stored, as in REQUEST-held-RULE-RULE.
const heldInfix = "-held-"

// HeldRunID returns the id of the record that says why a request is held. Equal holds give equal ids.
func HeldRunID(request string, holds scoring.Holds) string {
	rules := make([]string, len(holds))
	for i, hold := range holds {
		rules[i] = string(hold.Rule)
	}
	return request + heldInfix + strings.Join(rules, "-")
}

func (a *Answer) heldBy() (rules []scoring.HoldRule) {
	for rule := range strings.SplitSeq(strings.TrimPrefix(a.Run.ID, a.Request+heldInfix), "-") {
		rules = append(rules, scoring.HoldRule(rule))
	}
	return rules
}
