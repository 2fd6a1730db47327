package student

import (
	"cmp"
	"iter"
	"slices"
)

// resolve puts facts, given in order of arrival, into h.facts in an order that does not depend on
// arrival (ties in time aside), keeping only the versions that some rule can still ask for.
func (h *History) resolve(arrived []Fact) {
	h.order = h.order[:0]
	for i := range arrived {
		h.order = append(h.order, int32(i))
		if arrived[i].Kind == KindErasure {
			h.order = h.order[:0]
		}
	}
	slices.SortStableFunc(h.order, func(i, j int32) int { return h.compare(&arrived[i], &arrived[j]) })

	h.facts = h.stored[:0]
	h.hasOldIDs = false
	h.hasTies = false
	for rest := h.order; len(rest) > 0; {
		from := len(h.facts)
		h.facts = append(h.facts, arrived[rest[0]])
		for rest = rest[1:]; len(rest) > 0 && arrived[rest[0]].continues(&h.facts[from]); rest = rest[1:] {
			h.hasTies = h.hasTies || arrived[rest[0]].Time == h.facts[len(h.facts)-1].Time
			h.facts = append(h.facts, arrived[rest[0]])
		}
		h.hasOldIDs = h.hasOldIDs || h.facts[from].SentAs != 0
		if len(h.facts) > from+1 {
			h.facts = h.facts[:from+h.prune(h.facts[from:])]
		}
	}
	h.stored = h.facts
	if h.hasOldIDs {
		h.facts = h.joinIDs(h.stored)
	}
}

// HasTies reports whether two versions of one thing came under one id with the same time.
func (h *History) HasTies() bool { return h.hasTies }

// Order returns the positions of the facts that were loaded, with the versions of each thing together,
// by time and then by arrival. It is valid until the next Load.
func (h *History) Order() []int32 { return h.order }

// continues reports whether two facts are versions of one thing under one id.
func (f *Fact) continues(g *Fact) bool { return f.IsVersionOf(g) && f.SentAs == g.SentAs }

// compare orders by text and not by Name, so that sums add up in one order everywhere. Meetings go
// before courses because feeds mostly arrive that way, which makes the sort nearly free.
func (h *History) compare(f, g *Fact) int {
	switch calendar := h.rules.Calendar; {
	case f.Term != g.Term && calendar.wholeTerm(f.Term) != calendar.wholeTerm(g.Term):
		return cmp.Compare(calendar.wholeTerm(f.Term), calendar.wholeTerm(g.Term))
	case f.Kind != g.Kind:
		return cmp.Compare(f.Kind, g.Kind)
	case f.Term != g.Term: // sessions of one term
		return cmp.Compare(f.Term, g.Term)
	case f.Meeting != g.Meeting:
		return h.names.compare(f.Meeting, g.Meeting)
	case f.Subject != g.Subject:
		return h.names.compare(f.Subject, g.Subject)
	case f.SentAs != g.SentAs:
		return h.names.compare(g.SentAs, f.SentAs) // the present id last, so that it wins a tie in time
	}
	return cmp.Compare(f.Time, g.Time)
}

// prune moves the versions worth keeping to the front and counts them. It keeps the last undated
// one, the last dated one before each term's start, the early ones that the kind asks for, and a
// status's last "enrolled" and last retraction, of all and before each term's start. No later arrival can make a dropped version
// matter again.
func (h *History) prune(versions []Fact) int {
	kind := versions[0].Kind
	early, alsoEarly := -1, -1
	if find := kinds[kind].earlyVersions; find != nil {
		early, alsoEarly = find(versions)
	}
	var undated, dated bool // seen among later versions
	var ever, inTerm traces
	var nextTime int64
	kept := len(versions)
	for i := len(versions) - 1; i >= 0; i-- {
		v := versions[i]
		keep := i == early || i == alsoEarly
		if v.Undated {
			keep = keep || !undated
			undated = true
		} else {
			isLastInTerm := !dated || h.rules.Calendar.startsBetween(v.Time, nextTime)
			if isLastInTerm {
				inTerm = traces{}
			}
			isLastTrace := inTerm.add(&v)
			keep = keep || isLastInTerm || isLastTrace
			dated = true
			nextTime = v.Time
		}
		if isLastTrace := ever.add(&v); keep || isLastTrace {
			kept--
			versions[kept] = v
		}
	}
	return copy(versions, versions[kept:])
}

// traces is which of the statuses that decide leftTrace have been seen.
type traces struct{ enrolled, retracted bool }

// add reports whether a version is one of them that had not been seen.
func (t *traces) add(v *Fact) (isNew bool) {
	switch {
	case v.Kind != KindStatus:
	case v.Code == Enrolled:
		isNew, t.enrolled = !t.enrolled, true
	case v.Code == Retracted:
		isNew, t.retracted = !t.retracted, true
	}
	return isNew
}

func hasValue(v *Fact) bool { return v.Code != Retracted }

// firstDated finds the earliest dated version of some sort, or -1.
func firstDated(versions []Fact, wanted func(*Fact) bool) int {
	first := -1
	for i := range versions {
		v := &versions[i]
		if !v.Undated && wanted(v) && (first < 0 || v.Time == versions[first].Time) {
			first = i
		}
	}
	return first
}

// asOf picks, among the versions of a fact, the one that was known at some time.
type asOf struct {
	cutoff    int64 // dated versions after this are not known yet
	datedOnly bool
}

// latest knows every version.
var latest = asOf{cutoff: Newest}

func (a asOf) knows(v *Fact) bool {
	return v.Undated && !a.datedOnly || !v.Undated && v.Time <= a.cutoff
}

// pick returns the winning version, which may be a retraction, or nil.
func (a asOf) pick(versions []Fact) *Fact {
	for i := len(versions) - 1; i >= 0; i-- {
		if v := &versions[i]; a.knows(v) {
			return v
		}
	}
	return nil
}

// one returns the value that a single thing has, or nil.
func (a asOf) one(versions []Fact) *Fact {
	if v := a.pick(versions); v != nil && v.Code != Retracted {
		return v
	}
	return nil
}

// all yields the value of each thing that has one.
func (a asOf) all(facts []Fact) iter.Seq[*Fact] {
	return func(yield func(*Fact) bool) {
		for len(facts) > 0 {
			n := 1
			for n < len(facts) && facts[n].IsVersionOf(&facts[0]) {
				n++
			}
			if v := a.one(facts[:n]); v != nil && !yield(v) {
				return
			}
			facts = facts[n:]
		}
	}
}

// any reports whether some thing has a value.
func (a asOf) any(facts []Fact) bool {
	for range a.all(facts) {
		return true
	}
	return false
}

func (a asOf) count(facts []Fact) (n int) {
	for range a.all(facts) {
		n++
	}
	return n
}
