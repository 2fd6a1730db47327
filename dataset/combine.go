package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"termrisk/config"
	"termrisk/student"
)

// hasParts reports whether a source's rows are parts of an enrolment, each with versions of its own.
func hasParts(s *config.Source) bool { return s.Feed == student.Enrolment && len(s.Key) > 0 }

// combinesWith reports whether two files' rows make one value. A full snapshot's rows do so only with each other.
func (f *readFile) combinesWith(other *readFile) bool {
	isSnapshot := f.Source().Snapshot == config.FullSnapshots || other.Source().Snapshot == config.FullSnapshots
	return f == other || f.repeats == other.repeats && !isSnapshot
}

// combinesWith adds up no rows across a student's ids, since those are mostly copies of each other.
func (v *version) combinesWith(other *version) bool {
	return v.file.combinesWith(other.file) && (v.SentAs == other.SentAs || v.file.repeats != student.Sum)
}

// combine gives all the rows that combine the value that they make together. It leaves them in place, so
// that each can still be published whole, and whichever comes last says the same.
func (s *settler) combine(thing []*version) {
	if len(thing) == 1 {
		return
	}
	var done []*version
	for _, v := range thing {
		if v.file.repeats.Combines() && !slices.ContainsFunc(done, v.combinesWith) {
			done = append(done, v)
			pool := slices.DeleteFunc(slices.Clone(thing), func(other *version) bool { return !v.combinesWith(other) })
			slices.SortStableFunc(pool, func(a, b *version) int { return cmp.Compare(a.Time, b.Time) })
			s.combineOverTime(pool)
		}
	}
}

// combineOverTime gives the rows of each time the value of all the parts that stand by then.
func (s *settler) combineOverTime(pool []*version) {
	var parts []version // as their rows gave them
	for tie := range ties(pool) {
		s.doubtParts(parts, tie)
		parts = slices.DeleteFunc(parts, func(earlier version) bool { return slices.ContainsFunc(tie, earlier.givesWayTo) })
		for _, v := range tie {
			if v.Code != student.Retracted {
				parts = append(parts, *v)
			}
		}
		value, ok := s.valueOf(parts)
		if !ok {
			continue
		}
		s.changed = true
		for _, v := range tie {
			v.become(&value)
		}
	}
}

// givesWayTo reports whether a row of a later time replaces this one. A resit does not: the better of the two counts.
func (v *version) givesWayTo(later *version) bool {
	if later.Code == student.Retracted {
		return v.part == later.part && v.SentAs == later.SentAs
	}
	isResit := v.file.repeats == student.Best && v.Kind.Repeats() == student.Best && !later.isChange
	return v.part == later.part && !isResit
}

// doubtParts reports a row that may either replace one of an earlier time or go with it, where no key says which.
func (s *settler) doubtParts(parts []version, tie []*version) {
	later := tie[0]
	way := later.file.repeats
	if len(parts) == 0 || way != later.Kind.Repeats() || !later.Kind.Covers() || len(later.file.Source().Key) > 0 {
		return
	}
	earlier := slices.MinFunc(parts, func(a, b version) int { return student.CompareStatuses(a.status, b.status) })
	isSettled := func(v *version) bool {
		if v.isChange || v.Code == student.Retracted {
			return true
		}
		endsEnrolment := v.file.listsLeavers && v.file.Source() != earlier.file.Source()
		return way == student.AnyEnrolled && (endsEnrolment || earlier.status != student.Enrolled || student.CompareStatuses(v.status, earlier.status) <= 0)
	}
	if way == student.Best || slices.ContainsFunc(tie, isSettled) {
		return
	}
	advice := "key: COLUMN, with the column that tells the parts apart"
	if later.Kind == student.KindInvoice {
		advice += ", and set fees.apply_credits if payments are rows of their own"
	}
	s.found.addFlaw(&flaw{later.origin, fmt.Errorf("%s and %s have different times, so repeats: %s cannot tell whether the later replaces "+
		"the earlier or goes with it: student %q has %s and then %s%s. Give the source %s; if a later row always replaces, take repeats away",
		earlier.origin, later.origin, way, s.id, describeValue(&earlier.Fact, s.names), describeValue(&later.Fact, s.names), describeThing(&later.Fact, s.names), advice)})
}

// valueOf reports false if there are no parts, or they disagree in what their source's way does not combine.
func (s *settler) valueOf(parts []version) (student.Fact, bool) {
	if len(parts) == 0 {
		return student.Fact{}, false
	}
	way := parts[0].file.repeats
	leader := slices.MinFunc(parts, func(a, b version) int { return student.CompareStatuses(a.status, b.status) })
	var facts []student.Fact
	for _, part := range parts {
		if way != student.AnyEnrolled || part.status == leader.status { // a dropped programme does not describe the student
			facts = append(facts, part.Fact)
		}
	}
	if facts[0].Kind.Repeats() == way {
		return s.names.Combine(facts), true
	}
	return facts[0], !slices.ContainsFunc(facts, func(f student.Fact) bool { return !s.names.Agree(&f, &facts[0]) })
}
