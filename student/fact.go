package student

import (
	"math"
	"time"
)

// Kind says what a fact is about. Each feed declares its own. The numbers are stored, so one is never
// changed or used again.
type Kind uint8

// KindErasure belongs to no feed. It drops every fact of the student that arrived before it.
const KindErasure Kind = 9

// maxKinds is as many as the stored form has room for.
const maxKinds = 15

type declaredKind struct {
	kindSpec
	feed Feed
}

// kinds has the kinds of all feeds, each at its Kind.
var kinds = func() (all [maxKinds]declaredKind) {
	for feed, spec := range feeds {
		for kind, declared := range spec.kinds {
			if declared != nil {
				all[kind] = declaredKind{*declared, Feed(feed)}
			}
		}
	}
	return all
}()

// Feed is the feed that gives facts of this kind. An erasure counts as Enrolment's.
func (k Kind) Feed() Feed { return kinds[k].feed }

// HasTerm reports whether facts of this kind belong to a term.
func (k Kind) HasTerm() bool { return kinds[k].day == nil }

// Covers reports whether a fact of this kind is the substance of its record, as a status is and a group is not.
func (k Kind) Covers() bool { return kinds[k].covers }

// IsKnown reports whether a stored number is a kind in this release.
func (k Kind) IsKnown() bool { return k == KindErasure || k < maxKinds && kinds[k].write != nil }

// Code is the position of a word among those of its field, such as an enrolment status or an
// attendance mark. The values are stored, and run from 1 to 6.
type Code uint8

// Retracted is the Code of a version that takes its fact back, whatever the kind.
const Retracted Code = 7

// Newest is the Time of an undated row in a file.
const Newest = math.MaxInt64

// Fact is one version of one thing known about a student. Term, Kind, Subject and Meeting say which
// thing, and each Kind says what it keeps in the rest. A Fact holds no pointers, so millions of them
// cost the garbage collector nothing.
type Fact struct {
	Time          int64 // Unix nanoseconds: when the source recorded it or, if Undated, when Kafka did
	Value, Weight float64
	Term          Name // or session
	Subject       Name
	Meeting       Name
	Text          Name
	SentAs        Name // the old id that it was sent under, if it was
	Kind          Kind
	Code          Code
	Undated       bool
}

// IsVersionOf reports whether two facts are about the same thing.
func (f *Fact) IsVersionOf(g *Fact) bool {
	return f.Subject == g.Subject && f.Meeting == g.Meeting && f.Kind == g.Kind && f.Term == g.Term
}

// Thing is the fact without its value and time: what all its versions under one id share.
func (f *Fact) Thing() Fact {
	return Fact{Term: f.Term, Subject: f.Subject, Meeting: f.Meeting, SentAs: f.SentAs, Kind: f.Kind}
}

// TakeValue makes the fact say what another does.
func (f *Fact) TakeValue(g *Fact) {
	f.Code, f.Text, f.Value, f.Weight = g.Code, g.Text, g.Value, g.Weight
}

// DatesFrom reports whether a fact that belongs to no term is about a time or later, or was recorded then or later.
func (f *Fact) DatesFrom(t time.Time) bool {
	return kinds[f.Kind].day(*f) >= DayNumber(t) || !f.Undated && f.Time >= t.UnixNano()
}

// CanMove reports whether the fact could change its student's score in a term.
func (f *Fact) CanMove(calendar *Calendar, term int) bool {
	whole := *f
	whole.Term = calendar.wholeTerm(f.Term)
	return feeds[f.Kind.Feed()].canMove(whole, term)
}

// isOfEarlierTerm is canMove for a feed whose facts wait for the next boundary. A fact without a term is earlier than any.
func isOfEarlierTerm(f Fact, term int) bool { return f.Term < TermName(term) }
