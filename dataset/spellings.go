package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"termrisk/internal/intern"
	"termrisk/student"
)

const exactAdvice = "if they do differ, set exact_ids: true"

// spellings knows which of a table's names are one code, but for letter case and leading zeros.
type spellings struct {
	bare  intern.Table
	first []student.Name // by the number of a bare code: the name that it was first seen as
	usual []student.Name // by name: the first of its bare code
}

// learn takes in the names that are new since the last call.
func (s *spellings) learn(names *student.Names) {
	var bare []byte
	for name := student.Name(len(s.usual)); int(name) < names.Len(); name++ {
		bare = student.AppendBareCode(bare[:0], names.Text(name))
		number, added := s.bare.Add(bare)
		if added {
			s.first = append(s.first, name)
		}
		s.usual = append(s.usual, s.first[number])
	}
}

// anyRespelt reports whether some fact names its thing in other than the usual way.
func (s *spellings) anyRespelt(facts []student.Fact) bool {
	if len(s.first) == len(s.usual) {
		return false
	}
	for i := range facts {
		if f := &facts[i]; s.usual[f.Subject] != f.Subject || s.usual[f.Meeting] != f.Meeting {
			return true
		}
	}
	return false
}

// findRespeltCodes reports a course, meeting or invoice that the student has twice, and so would count twice.
func (s *settler) findRespeltCodes() {
	seen := map[student.Fact]*version{}
	for thing := range s.things() {
		v := thing[len(thing)-1]
		isGone := v.Code == student.Retracted || slices.ContainsFunc(s.added, func(r version) bool { return !r.dropped && r.IsVersionOf(&v.Fact) })
		if isGone || len(v.Kind.Feed().KeyFields()) == 0 {
			continue
		}
		key := v.Thing()
		key.Subject, key.Meeting = s.spellings.usual[key.Subject], s.spellings.usual[key.Meeting]
		if other := seen[key]; other != nil {
			s.found.addFlaw(&flaw{v.origin, fmt.Errorf(
				"student %q has one row%s (%s) and another%s (%s), which differ only by letter case or zeros and would both count: spell them alike or, %s",
				s.id, describeThing(&other.Fact, s.names), other.origin, describeThing(&v.Fact, s.names), v.origin, exactAdvice)})
		}
		seen[key] = v
	}
}

// checkCategories finds a group, or a value of an attribute, that is spelt in two ways and would be taken for two.
func checkCategories(all []*notes) (faults []error) {
	type spelt struct{ code, place string }
	seen := map[[2]string]spelt{}
	failed := map[string]bool{}
	for _, n := range all {
		for _, c := range n.categories {
			for _, u := range slices.SortedFunc(maps.Keys(c.places), compareUsages) {
				code := u.code
				key := [2]string{c.name, string(student.AppendBare(nil, code))}
				if other, ok := seen[key]; ok && other.code != code && !failed[c.name] {
					failed[c.name] = true
					faults = append(faults, fmt.Errorf("%s is spelt both %q (%s) and %q (%s), which would count as two: "+
						"spell them alike, or translate them under the field's values in a source or, %s", c.name, other.code, other.place, code, c.places[u], exactAdvice))
				}
				seen[key] = spelt{code, c.places[u]}
			}
		}
	}
	return faults
}

func compareUsages(a, b usage) int {
	return cmp.Or(strings.Compare(a.code, b.code), cmp.Compare(b.term, a.term))
}

// twins lists the pairs of students whose ids differ only by letter case or zeros.
func twins(students []surveyed) (pairs [][2]*surveyed) {
	var bareIDs intern.Table
	var kept []*surveyed // by the number of a bare id
	var bare []byte
	for i := range students {
		bare = student.AppendBare(bare[:0], students[i].id)
		number, added := bareIDs.Add(bare)
		if added {
			kept = append(kept, &students[i])
			continue
		}
		pair := [2]*surveyed{kept[number], &students[i]}
		if pair[1].isLikelierThan(pair[0]) {
			pair = [2]*surveyed{pair[1], pair[0]}
		}
		kept[number] = pair[0]
		pairs = append(pairs, pair)
	}
	return pairs
}

// isLikelierThan reports whether a spelling is to be taken for the right one: that of the enrolment, or else the first.
func (s *surveyed) isLikelierThan(other *surveyed) bool {
	if s.has[student.Enrolment] != other.has[student.Enrolment] {
		return s.has[student.Enrolment]
	}
	return s.firstRow.precedes(other.firstRow)
}

// misspeltIDs finds a feed whose records miss their student over zeros or letter case.
func (s *Survey) misspeltIDs() (faults []error) {
	if s.exactIDs {
		return nil
	}
	pairs := twins(s.students)
	for feed := range student.FeedCount {
		var examples []string
		for _, pair := range pairs {
			right, wrong := pair[0], pair[1]
			// 007 and 7 may be two people if one term lists both, but a college has few such pairs.
			areTwo := right.terms&wrong.terms != 0 && !strings.EqualFold(right.id, wrong.id) && len(pairs) < enoughStudents
			isAtFault := wrong.has[feed] && (feed == student.Enrolment || !wrong.has[student.Enrolment])
			if right.has[student.Enrolment] && isAtFault && !areTwo {
				examples = append(examples, fmt.Sprintf("%q for %q (%s and %s)", wrong.id, right.id, wrong.firstRow, right.firstRow))
			}
		}
		if len(examples) > 0 {
			faults = append(faults, fmt.Errorf("the %s feed spells %d of the enrolment's ids another way, such as %s: "+
				"export ids as text and in one letter case, or list them under aliases or, %s", feed, len(examples), slices.Min(examples), exactAdvice))
		}
	}
	return faults
}
