package dataset

import (
	"iter"
	"slices"

	"termrisk/config"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// settler makes each student's history from their rows, as the sources say that those go together, and
// tells its findings where they do not. Most students' rows need nothing. It is not safe for concurrent use.
type settler struct {
	history *student.History // of the student last settled

	config    *config.Config
	found     *findings
	names     *student.Names
	byStudent *ledger.FactsByStudent
	origins   origins
	spellings spellings

	id       string
	versions []version // in order of arrival
	added    []version
	changed  bool
	ordered  []*version // by thing, id and time
}

// version is a fact and its row.
type version struct {
	student.Fact
	origin
	status  student.Code // of the row, if it is one of enrolment
	dropped bool
}

// become makes a row say what another does. A row cannot give a group or an attribute without a
// status, so a retraction of one cannot become a value, and is dropped.
func (v *version) become(value *student.Fact) {
	v.dropped = v.dropped || v.Code == student.Retracted && !v.Kind.Covers()
	v.TakeValue(value)
}

func newSettler(cfg *config.Config, found *findings) *settler {
	names := student.NewNames(cfg.Rules)
	return &settler{history: student.NewHistory(cfg.Rules, names), config: cfg, found: found, names: names, byStudent: ledger.NewFactsByStudent(names)}
}

// load turns to a shard, and lists its students.
func (s *settler) load(blocks []block) (ids []string, err error) {
	var packed [][]byte
	for _, b := range blocks {
		packed = append(packed, b.facts)
	}
	err = s.byStudent.Load(packed)
	s.origins = newOrigins(blocks)
	if !s.config.ExactIDs {
		s.spellings.learn(s.names)
	}
	return s.byStudent.Students, err
}

func (s *settler) firstRow(i int) origin { return s.origins.of(s.byStudent.Arrivals(i)[0]) }

// settle loads the history of the shard's student i, and returns the facts that it was made from, in the
// order of their rows. They are valid until the next call.
func (s *settler) settle(i int) []student.Fact {
	facts := s.byStudent.Facts(i)
	s.history.Load(facts)
	isRespelt := s.spellings.anyRespelt(facts)
	if !isRespelt && !s.history.HasTies() && !s.found.needsEveryStudent {
		return facts
	}

	s.trace(i, facts)
	for thing := range runs(s.ordered, func(a, b *version) bool { return a.IsVersionOf(&b.Fact) }) { // under any id
		s.combine(thing)
	}
	for thing := range s.things() {
		s.findClashes(thing)
		s.compareFiles(thing)
	}
	if isRespelt {
		s.findRespeltCodes()
	}
	if s.changed {
		facts = s.appendSettled(facts[:0])
		s.history.Load(facts)
	}
	return facts
}

// trace gives each of a student's facts its row.
func (s *settler) trace(i int, facts []student.Fact) {
	s.id = s.byStudent.Students[i]
	s.versions = s.versions[:0]
	s.added = s.added[:0]
	s.changed = false
	var status student.Code
	for n, arrival := range s.byStudent.Arrivals(i) {
		if facts[n].Kind == student.KindStatus { // with which every row of enrolment starts
			status = facts[n].Code
		}
		s.versions = append(s.versions, version{Fact: facts[n], origin: s.origins.of(arrival), status: status})
	}
	s.ordered = s.ordered[:0]
	for _, at := range s.history.Order() {
		s.ordered = append(s.ordered, &s.versions[at])
	}
}

// things yields the versions of each thing under one id, by time and then by row.
func (s *settler) things() iter.Seq[[]*version] {
	return runs(s.ordered, func(a, b *version) bool { return a.IsVersionOf(&b.Fact) && a.SentAs == b.SentAs })
}

// ties yields each run of a thing's versions that have one time.
func ties(thing []*version) iter.Seq[[]*version] {
	return runs(thing, func(a, b *version) bool { return a.Time == b.Time })
}

// runs yields each stretch of items that belong with its first.
func runs[T any](items []T, belongs func(item, first T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for len(items) > 0 {
			n := 1
			for n < len(items) && belongs(items[n], items[0]) {
				n++
			}
			if !yield(items[:n:n]) {
				return
			}
			items = items[n:]
		}
	}
}

func (s *settler) appendSettled(facts []student.Fact) []student.Fact {
	if len(s.added) > 0 {
		s.versions = append(s.versions, s.added...)
		slices.SortStableFunc(s.versions, func(a, b version) int { return a.file.number - b.file.number })
	}
	for i := range s.versions {
		if !s.versions[i].dropped {
			facts = append(facts, s.versions[i].Fact)
		}
	}
	return facts
}
