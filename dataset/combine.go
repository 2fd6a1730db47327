package dataset

import (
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

// combine gives all the rows that combine the value that they make together. It leaves them in place, so
// that each can still be published whole, and whichever comes last says the same.
func (s *settler) combine(thing []*version) {
	if len(thing) == 1 {
		return
	}
	var done []*readFile
	for _, v := range thing {
		if file := v.file; file.repeats.Combines() && !slices.ContainsFunc(done, file.combinesWith) {
			done = append(done, file)
			s.combineOverTime(slices.DeleteFunc(slices.Clone(thing), func(other *version) bool { return !file.combinesWith(other.file) }))
		}
	}
}

// combineOverTime lets the rows of each time replace the earlier ones of the same parts. Without a key, that is all of them.
func (s *settler) combineOverTime(pool []*version) {
	var parts []version // as their rows gave them
	for tie := range ties(pool) {
		parts = slices.DeleteFunc(parts, func(earlier version) bool {
			return slices.ContainsFunc(tie, func(v *version) bool { return v.part == earlier.part })
		})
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
			// A row cannot give a group or an attribute without a status, so such a retraction cannot become a value.
			v.dropped = v.Code == student.Retracted && !v.Kind.Covers()
			v.TakeValue(&value)
		}
	}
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
