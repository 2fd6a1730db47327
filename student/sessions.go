package student

import (
	"iter"
	"time"
)

// Session is a part of a term, such as its first eight weeks. A fact keeps the id that its record gave
// as its Term, so the facts of two sessions are never versions of one thing. A History lays them out
// under their term: the term's own first, and then each session's in order.
type Session struct {
	ID     string
	Starts time.Time // as declared, or else the start of whatever is before it
}

// bySession yields facts of one term and kind in runs: those of the term itself, and those of each session.
func bySession(facts []Fact) iter.Seq[[]Fact] {
	return func(yield func([]Fact) bool) {
		for len(facts) > 0 {
			n := 1
			for n < len(facts) && facts[n].Term == facts[0].Term {
				n++
			}
			if !yield(facts[:n]) {
				return
			}
			facts = facts[n:]
		}
	}
}

// isOwn reports whether a fact is about the whole term, and not one of its sessions.
func (t *termFacts) isOwn(f *Fact) bool { return f.Term == TermName(t.term) }

// findStatus makes one status of the term's own and its sessions', or gives nil. An exit or a leave
// from the whole term ends the enrolment or leave in each session, unless that is dated later.
func (t *termFacts) findStatus(known asOf) (leading *Fact) {
	var ended *Fact
	for status := range known.all(t.of(KindStatus)) {
		if t.isOwn(status) && status.Code != Enrolled {
			ended = status
		} else if ended != nil && status.Code.exit() == Censored && !status.isDatedAfter(ended) {
			continue
		}
		if leading == nil || status.outranks(leading) {
			leading = status
		}
	}
	return leading
}

// isDatedAfter leaves Kafka's timestamps out of it, since they say only what arrived first.
func (f *Fact) isDatedAfter(g *Fact) bool { return !f.Undated && !g.Undated && f.Time > g.Time }

// sessionRanks orders the statuses by how much a session's says about the term. Dropping it says least.
var sessionRanks = [...]int{Withdrawn: 1, OnLeave: 2, Enrolled: 3, TransferredOut: 4, Graduate: 5, Dead: 6}

// outranks reports whether a session's status stands for the term in place of an earlier session's.
func (f *Fact) outranks(earlier *Fact) bool {
	switch {
	case f.Code == earlier.Code: // the student was there until the last of two exits
		return f.Undated || f.isDatedAfter(earlier)
	case f.Code == Enrolled && earlier.Code == TransferredOut:
		return true
	}
	return sessionRanks[f.Code] > sessionRanks[earlier.Code]
}

// first returns the value of a thing that the term and each session may have once: the term's own, or else the earliest session's.
func (a asOf) first(facts []Fact) *Fact {
	for fact := range a.all(facts) {
		return fact
	}
	return nil
}

// atEnd is like first, but takes the latest session's.
func (t *termFacts) atEnd(kind Kind, known asOf) (last *Fact) {
	for last = range known.all(t.of(kind)) {
		if t.isOwn(last) {
			break
		}
	}
	return last
}
