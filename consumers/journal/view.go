package journal

import (
	"maps"
	"slices"
	"time"

	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/student"
)

// View is the state of requests and decisions at one time. It never changes.
type View struct {
	Entries []Entry
	// Commands is every control record still known, in order, the bad ones too.
	Commands []*Command
	// Control is how far the control topic has been read, and ControlStart where that reading began.
	Control, ControlStart kafkaio.Offsets

	Deployed   *Deployment
	DeployedAt time.Time
	Accepted   []Gap

	Models map[string]*Model
	// ActiveModel is for the next boundary, and StartupModel is the last that came from serve's --model.
	ActiveModel, StartupModel string

	Runs []*Run // oldest first
	// LatestRun may not be complete. CompletedRun is the latest that is.
	LatestRun, CompletedRun *Run
	CompletedAt             time.Time
	// OpenTerm is the term of LatestRun, or student.NoTerm.
	OpenTerm int
	Answers  map[string]*Answer // by request
	Pending  []*Request         // in order

	Scorecards []*Scorecard // oldest first
	Expired    *Expiry      // the latest
	Erasures

	// Unjournalled is what the journal should say of the control topic and does not yet: erasures,
	// liftings, and that a rejected request stays so even if its term is declared later.
	Unjournalled []Entry

	calendar           *student.Calendar
	overtaken          map[string]bool     // the requests that were held when another run completed
	journalledErasures map[string]*Command // by id
}

func newView(calendar *student.Calendar, entries []Entry, commands []*Command) *View {
	v := &View{
		Entries: entries, Models: map[string]*Model{}, OpenTerm: student.NoTerm, Answers: map[string]*Answer{},
		Erasures: Erasures{until: map[string]int64{}},
		calendar: calendar, overtaken: map[string]bool{}, journalledErasures: map[string]*Command{},
	}
	for i := range entries {
		v.applyEntry(&entries[i])
	}
	v.Commands = slices.Collect(maps.Values(v.journalledErasures)) // which outlast the control topic
	for _, c := range commands {
		if v.journalledErasures[c.ID()] == nil {
			v.Commands = append(v.Commands, c)
		}
	}
	slices.SortFunc(v.Commands, (*Command).compare)
	for _, c := range v.Commands {
		v.applyCommand(c)
	}
	return v
}

// applyEntry passes over repeats, which a scorer that was replaced may have left.
func (v *View) applyEntry(e *Entry) {
	switch {
	case e.Deployed != nil && v.Deployed == nil:
		v.Deployed, v.DeployedAt = e.Deployed, e.Time
		for _, p := range e.Deployed.Starts.Partitions() {
			v.Accepted = append(v.Accepted, Gap{Partition: p, To: e.Deployed.Starts[p]})
		}
	case e.Model != nil:
		v.Models[e.Model.ID] = e.Model
	case e.Activated != nil:
		v.ActiveModel = e.Activated.Model
		if e.Activated.ByFlag {
			v.StartupModel = e.Activated.Model
		}
	case e.Opened != nil && v.RunOf(e.Opened.Request) == nil:
		v.Runs = append(v.Runs, e.Opened)
		v.LatestRun = e.Opened
		v.OpenTerm = e.Opened.Moment(v.calendar).Term
	case e.Answered != nil:
		v.applyAnswer(e.Answered, e.Time)
	case e.Erasure != nil:
		v.journalledErasures[e.Erasure.ID()] = e.Erasure
	case e.Accepted != nil:
		v.Accepted = append(v.Accepted, e.Accepted...)
	case e.Scorecard != nil && v.ScorecardOf(e.Scorecard.Run) == nil:
		v.Scorecards = append(v.Scorecards, e.Scorecard)
	case e.Expired != nil:
		v.Expired = e.Expired
	}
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

func (v *View) applyCommand(c *Command) {
	if c.Action == events.OpenTerm {
		v.applyRequest(c)
		return
	}
	if c.Problem != nil {
		return
	}
	v.applyErasure(c)
	if v.journalledErasures[c.ID()] == nil {
		v.Unjournalled = append(v.Unjournalled, Entry{Erasure: c})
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

// RunInProgress reports whether the latest run has yet to complete.
func (v *View) RunInProgress() bool { return v.LatestRun != v.CompletedRun }

// CanMoveScore reports whether any of a student's facts could change their score in the open term.
func (v *View) CanMoveScore(facts []student.Fact) bool {
	if v.OpenTerm == student.NoTerm {
		return false
	}
	for i := range facts {
		if facts[i].CanMove(v.OpenTerm) {
			return true
		}
	}
	return false
}

// CompletedRecord returns the record of a term's latest completed run, or nil.
func (v *View) CompletedRecord(term string) *events.Run {
	for _, e := range slices.Backward(v.Entries) {
		if a := e.Answered; a != nil && a.IsCompleted() && a.Run.Term == term {
			return a.Run
		}
	}
	return nil
}

// RunOf returns the run that a request began, or nil.
func (v *View) RunOf(request string) *Run {
	if at := slices.IndexFunc(v.Runs, func(r *Run) bool { return r.Request == request }); at >= 0 {
		return v.Runs[at]
	}
	return nil
}

// ScorecardOf returns the scorecard of a request's run, or nil.
func (v *View) ScorecardOf(request string) *Scorecard {
	if at := slices.IndexFunc(v.Scorecards, func(s *Scorecard) bool { return s.Run == request }); at >= 0 {
		return v.Scorecards[at]
	}
	return nil
}
