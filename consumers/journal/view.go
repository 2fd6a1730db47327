package journal

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/state/codec/ledger"
)

// View is the state of requests and decisions at one moment. It never changes.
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
	// Active is the model for the next boundary, and FlagModel the last that came from --model.
	Active, FlagModel string

	// Run is the latest run, which may not be complete, and Open the latest that is.
	Run, Open *Run
	OpenedAt  time.Time
	Runs      []*Run // oldest first
	Answers   map[string]*Answer
	// Overtaken is the requests that were held when another run completed.
	Overtaken map[string]bool
	// Pending is the requests to open a term that are untried or held.
	Pending []*Command

	Scorecards []*Scorecard // oldest first
	Expired    *Expiry      // the latest

	// Unjournalled is what the journal should say of the control topic and does not yet: erasures,
	// liftings, and that a rejected request stays so even if its term is declared later.
	Unjournalled []Entry
	erasedUntil  map[string]int64
	erasedIn     [ledger.Pages]bool
}

func newView(entries []Entry, commands []*Command, control, controlStart kafkaio.Offsets) *View {
	v := &View{
		Entries: entries, Control: control, ControlStart: controlStart,
		Models: map[string]*Model{}, Answers: map[string]*Answer{}, Overtaken: map[string]bool{}, erasedUntil: map[string]int64{},
	}
	journalled, started := map[string]*Command{}, map[string]bool{}
	for i := range entries {
		if e := &entries[i]; e.Erasure != nil {
			journalled[e.Erasure.ID()] = e.Erasure
		} else if e.Opened != nil && !started[e.Opened.Request] {
			v.Run, v.Runs, started[e.Opened.Request] = e.Opened, append(v.Runs, e.Opened), true
		} else {
			v.apply(e)
		}
	}

	v.Commands = slices.Collect(maps.Values(journalled))
	for _, c := range commands {
		if journalled[c.ID()] == nil {
			v.Commands = append(v.Commands, c)
		}
	}
	slices.SortFunc(v.Commands, func(a, b *Command) int {
		return cmp.Or(cmp.Compare(a.Order, b.Order), a.Partition.Compare(b.Partition), cmp.Compare(a.Offset, b.Offset))
	})
	for _, c := range v.Commands {
		switch answer := v.Answers[c.ID()]; {
		case c.Problem != nil:
			if c.Action == events.OpenTerm && answer == nil && !started[c.ID()] {
				v.Unjournalled = append(v.Unjournalled, Entry{Answered: &Answer{Request: c.ID()}})
			}
		case c.Action != events.OpenTerm:
			if v.applyErasure(c); journalled[c.ID()] == nil {
				v.Unjournalled = append(v.Unjournalled, Entry{Erasure: c})
			}
		case !started[c.ID()] && (answer == nil || answer.Held()):
			v.Pending = append(v.Pending, c)
		}
	}
	return v
}

func (v *View) apply(e *Entry) {
	switch {
	case e.Deployed != nil && v.Deployed == nil:
		v.Deployed, v.DeployedAt = e.Deployed, e.Time
		for _, p := range e.Deployed.Starts.Partitions() {
			v.Accepted = append(v.Accepted, Gap{p, 0, e.Deployed.Starts[p]})
		}
	case e.Model != nil:
		v.Models[e.Model.ID] = e.Model
	case e.Activated != nil:
		if v.Active = e.Activated.Model; e.Activated.ByFlag {
			v.FlagModel = v.Active
		}
	case e.Scorecard != nil && v.ScorecardOf(e.Scorecard.Run) == nil:
		v.Scorecards = append(v.Scorecards, e.Scorecard)
	case e.Expired != nil:
		v.Expired = e.Expired
	case e.Answered != nil:
		if before := v.Answers[e.Answered.Request]; before != nil && !before.Held() {
			return // a late word from a scorer that had been replaced
		}
		v.Answers[e.Answered.Request] = e.Answered
		if v.Run != nil && v.Run.Request == e.Answered.Request && !e.Answered.Held() {
			v.Open, v.OpenedAt = v.Run, e.Time
			for request, answer := range v.Answers {
				v.Overtaken[request] = answer.Held()
			}
		}
	}
	v.Accepted = append(v.Accepted, e.Accepted...)
}

const forever = math.MaxInt64

func (v *View) applyErasure(c *Command) {
	if c.Action == events.Erase {
		v.erasedUntil[c.Student], v.erasedIn[ledger.PageOf(c.Student)] = forever, true
	} else if v.Erased(c.Student) {
		v.erasedUntil[c.Student] = c.Time
	}
}

// Erased reports whether a student is erased now.
func (v *View) Erased(id string) bool { return v.erasedUntil[id] == forever }

// HasErasure reports whether a student of a page has been erased, lifted or not.
func (v *View) HasErasure(page int) bool { return v.erasedIn[page] }

// EverErased lists the students who have been erased, lifted or not.
func (v *View) EverErased() []string { return slices.Collect(maps.Keys(v.erasedUntil)) }

// Bars reports whether a record about a student, with this Kafka timestamp, must be dropped. Lifting
// an erasure admits new records only, or a rebuild would bring back what was erased.
func (v *View) Bars(id []byte, timestamp int64) bool {
	until, erased := v.erasedUntil[string(id)]
	return erased && timestamp < until
}

// Accepts reports whether an operator has accepted a gap, or it is from before the deployment.
func (v *View) Accepts(gap Gap) bool {
	for covered := true; covered && gap.From < gap.To; {
		covered = false
		for _, a := range v.Accepted {
			if a.Partition == gap.Partition && a.From <= gap.From && gap.From < a.To {
				gap.From, covered = a.To, true
			}
		}
	}
	return gap.From >= gap.To
}

// Completed returns the record of a term's latest completed run, or nil.
func (v *View) Completed(term string) *events.Run {
	for _, e := range slices.Backward(v.Entries) {
		if a := e.Answered; a != nil && a.Run != nil && !a.Held() && a.Run.Term == term {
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
