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
	// Instructions is how far the shards must follow the control topic and the journal, for their erasures
	// and discards. ControlStart is where the reading of the control topic began.
	Instructions, ControlStart kafkaio.Offsets
	// Positions has the leader epochs of what was read, for the shards to store beside their offsets.
	Positions map[kafkaio.Partition]kafkaio.Position

	Deployed   *Deployment
	DeployedAt time.Time
	Accepted   []Gap
	// Read is how far the state has been known to reach in each input partition, past and present.
	Read kafkaio.Offsets
	// FirstPublished is when each of the files that publish has sent was first sent, or sent as new, by digest.
	FirstPublished map[string]time.Time

	Claimants Claimants
	Brake     Brake
	Discards  []*Discard
	// LastDiscard is where the latest of them is in the journal.
	LastDiscard Place

	Models map[string]*Model
	// ActiveModel is for the next boundary, and StartupModel is the last that came from serve's --model.
	ActiveModel, StartupModel string

	Runs []*Run // oldest first
	// LatestRun may not be complete. CompletedRun is the latest that is.
	LatestRun, CompletedRun *Run
	CompletedAt             time.Time
	// OpenTerm is the term of LatestRun, or student.NoTerm.
	OpenTerm int
	// RequiredTerms is the calendar that LatestRun rests on, or nil if that has not been written down.
	RequiredTerms []string
	Answers       map[string]*Answer // by request
	Pending       []*Request         // in order

	Scorecards []*Scorecard // oldest first
	Expired    *Expiry      // the latest
	People

	// Unjournalled is what the journal should say of the control topic and does not yet: erasures,
	// liftings, and that a rejected request stays so even if its term is declared later.
	Unjournalled []Entry

	calendar           *student.Calendar
	overtaken          map[string]bool     // the requests that were held when another run completed
	journalledErasures map[string]*Command // by id
	peopleEntries      []*Entry
	withdrawnAt        map[string]time.Time // by term
	wentBackAt         time.Time
	partition          kafkaio.Partition // the journal's
	start              int64
	lostEntries        []Gap
}

// NewView works out where things stand after some entries and control records.
func NewView(calendar *student.Calendar, entries []Entry, commands []*Command) *View {
	v := &View{
		Entries: entries, Models: map[string]*Model{}, OpenTerm: student.NoTerm, Answers: map[string]*Answer{},
		Instructions: kafkaio.Offsets{}, ControlStart: kafkaio.Offsets{}, Read: kafkaio.Offsets{},
		FirstPublished: map[string]time.Time{}, People: newPeople(), withdrawnAt: map[string]time.Time{},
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
	var erasures []*Command // and liftings
	for _, c := range v.Commands {
		if c.Action == events.OpenTerm {
			v.applyRequest(c)
		} else if c.Problem == nil {
			erasures = append(erasures, c)
		}
	}
	for _, c := range erasures {
		if v.journalledErasures[c.ID()] == nil {
			v.Unjournalled = append(v.Unjournalled, Entry{Erasure: c})
		}
	}
	v.applyPeople(v.peopleEntries, erasures)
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
	case e.Opened != nil:
		v.applyRun(e.Opened, e.Time)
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
	case e.Claim != nil:
		v.Claimants.apply(e.Claim)
	case e.Brake != "":
		v.Brake.apply(e.Brake, e.Time)
	case e.Read != nil:
		maps.Copy(v.Read, e.Read)
	case e.Published != "":
		v.FirstPublished[e.Published] = e.Time
	case e.Calendar != nil && v.RequiredTerms == nil:
		v.RequiredTerms = e.Calendar
	case e.Withdrawn != nil:
		v.applyWithdrawal(e.Withdrawn, e.Time)
	default:
		v.applyInstruction(e)
	}
}

// applyInstruction takes the entries that the shards must act on.
func (v *View) applyInstruction(e *Entry) {
	switch {
	case e.Merged != nil, e.Erased != nil:
		v.peopleEntries = append(v.peopleEntries, e)
	case e.Discarded != nil:
		v.Discards = append(v.Discards, e.Discarded)
		v.LastDiscard = e.place
	default:
		return
	}
	v.Instructions[e.place.Partition] = e.place.Offset + 1
}

// WithInstructions adds the journal's part of Instructions to where the input and control topics end.
func (v *View) WithInstructions(ends kafkaio.Offsets) kafkaio.Offsets {
	all := maps.Clone(v.Instructions)
	maps.DeleteFunc(all, func(p kafkaio.Partition, _ int64) bool {
		_, isControl := v.ControlStart[p]
		return isControl
	})
	maps.Copy(all, ends)
	return all
}

// RunInProgress reports whether the latest run has yet to complete.
func (v *View) RunInProgress() bool { return v.LatestRun != v.CompletedRun }

// CanMoveScore reports whether any of a student's facts could change their score in the open term.
func (v *View) CanMoveScore(facts []student.Fact) bool {
	if v.OpenTerm == student.NoTerm {
		return false
	}
	for i := range facts {
		if facts[i].CanMove(v.calendar, v.OpenTerm) {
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
