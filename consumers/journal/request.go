package journal

import (
	"slices"
	"strings"
	"time"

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

func (v *View) applyAnswer(answer *Answer, at time.Time) {
	if before := v.Answers[answer.Request]; before != nil && !before.IsHeld() {
		return
	}
	v.Answers[answer.Request] = answer
	if v.LatestRun != nil && v.LatestRun.Request == answer.Request && !answer.IsHeld() {
		v.CompletedRun, v.CompletedAt = v.LatestRun, at
		for request, other := range v.Answers {
			v.overtaken[request] = other.IsHeld()
		}
	}
}

func (v *View) applyRequest(c *Command) {
	id := c.ID()
	answer := v.Answers[id]
	if answer != nil && !answer.IsHeld() || v.RunOf(id) != nil {
		return
	}
	if c.Problem != nil {
		if answer == nil {
			v.Unjournalled = append(v.Unjournalled, Entry{Answered: &Answer{Request: id}})
		}
		return
	}
	request := &Request{Command: c, Moment: student.BoundaryOf(v.calendar.Find(c.Term))}
	if answer != nil {
		request.State = Held
		request.Record = answer.Run
		request.HeldBy = answer.heldBy()
	}
	if v.overtaken[id] {
		request.State = Overtaken
	}
	v.Pending = append(v.Pending, request)
}

// Withdrawal takes back the requests for a term that have not begun a run.
type Withdrawal struct {
	Term     string   `json:"term"`
	Requests []string `json:"requests"`
}

func (v *View) applyWithdrawal(w *Withdrawal, at time.Time) {
	v.withdrawnAt[w.Term] = at
	for _, request := range w.Requests {
		if v.RunOf(request) == nil {
			v.Answers[request] = &Answer{Request: request}
		}
	}
}

// IsPending reports whether a request has yet to begin a run, or be dropped or withdrawn.
func (v *View) IsPending(request string) bool {
	return slices.ContainsFunc(v.Pending, func(r *Request) bool { return r.ID() == request })
}

// OverrulesClock reports whether an operator has withdrawn a term, or gone back from it, since it started.
func (v *View) OverrulesClock(term student.Term) bool {
	return v.withdrawnAt[term.ID].After(term.Starts) || v.wentBackAt.After(term.Starts)
}

// EarliestScorable is the first term whose rows the pages must hold: the open one, or one that a request goes back to.
func (v *View) EarliestScorable() int {
	term := v.OpenTerm
	for _, request := range v.Pending {
		if request.Back {
			term = min(term, request.Moment.Term)
		}
	}
	return max(term, 0)
}
