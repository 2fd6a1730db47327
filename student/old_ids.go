package student

import (
	"cmp"
	"slices"
)

// MarkSentAs notes the old id that some facts were sent under.
func MarkSentAs(facts []Fact, oldID Name) {
	for i := range facts {
		facts[i].SentAs = oldID
	}
}

// joinIDs makes one run of versions, in order of time, of each thing that was sent under several of a student's ids.
func (h *History) joinIDs(stored []Fact) (facts []Fact) {
	for len(stored) > 0 {
		n := 1
		for n < len(stored) && stored[n].IsVersionOf(&stored[0]) {
			n++
		}
		from := len(facts)
		facts = appendStanding(facts, stored[:n])
		slices.SortStableFunc(facts[from:], compareAcrossIDs)
		if len(facts) > from+1 {
			facts = facts[:from+h.prune(facts[from:])]
		}
		stored = stored[n:]
	}
	return facts
}

// compareAcrossIDs lets a death win a tie in time, whichever id it was sent under.
func compareAcrossIDs(f, g Fact) int {
	isDeath := func(v Fact) bool { return v.Kind == KindStatus && v.Code == Dead }
	switch {
	case f.Time != g.Time || f.SentAs == g.SentAs || isDeath(f) == isDeath(g):
		return cmp.Compare(f.Time, g.Time)
	case isDeath(f):
		return 1
	}
	return -1
}

// appendStanding leaves out what an old id has retracted, with its retractions, if another id has the thing too.
// A registrar who deletes a duplicate's records does not mean the real student's.
func appendStanding(facts, versions []Fact) []Fact {
	if versions[0].SentAs == versions[len(versions)-1].SentAs {
		return append(facts, versions...)
	}
	for i := range versions {
		retracts := func(later Fact) bool { return later.SentAs == versions[i].SentAs && later.Code == Retracted }
		if versions[i].SentAs == 0 || !slices.ContainsFunc(versions[i:], retracts) {
			facts = append(facts, versions[i])
		}
	}
	return facts
}
