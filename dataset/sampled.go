package dataset

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/source"
	"termrisk/student"
)

// sentTogether is how close two undated records must be to count as rows of one load, and not as a correction.
const sentTogether = time.Minute

// sampled finds the faults that show only across the records of a sample.
type sampled struct {
	config   *config.Config
	names    *student.Names
	allNotes []*notes
	ids      map[string]sampledID // by bare id
	respelt  error                // the first id that came in two spellings

	topic     string
	place     string // of the record at hand
	notes     [student.FeedCount]*notes
	standings [student.FeedCount]standing
	last      map[sampledKey]*sampledRecord
	clashes   [student.FeedCount]*clash // the first of each
}

type sampledID struct{ id, place string }

type sampledKey struct {
	id    string
	thing student.Fact // with its time, if it is dated
}

type sampledRecord struct {
	fact   student.Fact
	place  string
	reader *events.Reader // which stands for its source
	json   []byte
}

func newSampled(cfg *config.Config, names *student.Names) *sampled {
	return &sampled{config: cfg, names: names, ids: map[string]sampledID{}}
}

func (s *sampled) startTopic(topic string) {
	s.topic = topic
	s.last = map[sampledKey]*sampledRecord{}
	for feed := range student.FeedCount {
		s.notes[feed] = newNotes(feed, s.config.Rules, func(int) string { return s.place })
		s.clashes[feed] = nil
		s.standings[feed] = s.standingOf(feed)
	}
}

func (s *sampled) add(r *source.Reading, message *kafkaio.Message, place string) {
	s.place = place
	s.notes[r.Reader.Fields.Feed].add(r, 0, s.names)
	id := string(r.Record[student.FieldStudentID])
	if r.Facts[0].Code != student.Retracted {
		s.noteID(s.config.CanonicalID(id))
	}
	json := r.JSON(message)
	for _, fact := range r.Facts {
		key := sampledKey{id, fact.Thing()}
		if !fact.Undated {
			key.thing.Time = fact.Time
		}
		earlier, later := s.last[key], &sampledRecord{fact, place, r.Reader, json}
		s.last[key] = later
		if r.IsChange { // it is meant to replace, and to be replaced
			delete(s.last, key)
		} else if earlier != nil && s.isClash(earlier, later) {
			s.addClash(id, earlier, later)
		}
	}
}

func (s *sampled) isClash(earlier, later *sampledRecord) bool {
	known := s.standings[later.fact.Kind.Feed()]
	known.wins = known.wins || earlier.place == later.place && earlier.reader != later.reader // one row through two sources
	apart := time.Duration(later.fact.Time - earlier.fact.Time).Abs()
	return apart < sentTogether && known.clashes(&earlier.fact, &later.fact, s.names)
}

func (s *sampled) addClash(id string, earlier, later *sampledRecord) {
	first := &s.clashes[later.fact.Kind.Feed()]
	if *first == nil {
		c := newClash(id, &earlier.fact, &later.fact, s.names)
		c.places = [2]string{earlier.place, later.place}
		c.compare(source.JSONCells(earlier.json), source.JSONCells(later.json), s.config, s.sources()...)
		*first = &c
	}
	(*first).count++
}

// sources gives the topic's or, for a native one, a source that reads the native fields.
func (s *sampled) sources() []*config.Source {
	if feed := slices.Index(source.Topics(s.config), s.topic); !source.IsMapped(s.config, s.topic) {
		return []*config.Source{{Feed: student.Feed(feed)}}
	}
	return source.Of(s.config, s.topic)
}

// noteID looks for letter case alone, as a sample cannot tell whether 007 and 7 are two people.
func (s *sampled) noteID(id string) {
	key := strings.ToLower(id)
	if other, ok := s.ids[key]; !ok {
		s.ids[key] = sampledID{id, s.place}
	} else if other.id != id && s.respelt == nil {
		s.respelt = fmt.Errorf("one id is spelt both %q (%s) and %q (%s), which would be two students: send it in one letter case, "+
			"or list it under aliases or, %s", other.id, other.place, id, s.place, exactAdvice)
	}
}

func (s *sampled) endTopic() (faults []error) {
	for feed := range student.FeedCount {
		if c := s.clashes[feed]; c != nil {
			faults = append(faults, s.explain(c))
		}
		s.allNotes = append(s.allNotes, s.notes[feed])
	}
	return faults
}

// standingOf says what the topic's sources allow. A native topic has those of the files that are published
// to it, and its records do not say which of them they came from.
func (s *sampled) standingOf(feed student.Feed) (known standing) {
	isNative := !source.IsMapped(s.config, s.topic)
	known.wins = isNative && s.config.Files.Repeats == student.Last
	var files []string
	for _, from := range s.config.Sources {
		isPublished := isNative && from.File != ""
		if from.Feed != feed || from.Topic != s.topic && !isPublished {
			continue
		}
		known.wins = known.wins || from.Repeats() == student.Last || from.Snapshot == config.FullSnapshots
		if isPublished {
			known.listsLeavers = len(files) > 0
			known.wins = known.wins || feed != student.Enrolment && slices.Contains(files, from.File) // one row through two sources
			files = append(files, from.File)
		}
	}
	return known
}

func (s *sampled) explain(c *clash) error {
	const advice = "The service keeps only the later."
	if !source.IsMapped(s.config, s.topic) {
		return fmt.Errorf("%s %s Tell them apart or combine them before they are sent, or give each its time; if the later is right, set files: {repeats: last}", c, advice)
	}
	return fmt.Errorf("%s %s Combine them before they are sent, or give the topic's source %s", c, advice, c.waysOut(false))
}

// acrossTopics gives blank credits, and the ids and codes that are spelt in two ways, in one topic or across them.
func (s *sampled) acrossTopics() (faults []error) {
	if err := checkCredits(s.allNotes, s.config.Rules); err != nil {
		faults = append(faults, err)
	}
	if s.config.ExactIDs {
		return faults
	}
	if s.respelt != nil {
		faults = append(faults, s.respelt)
	}
	return append(faults, checkCategories(s.allNotes)...)
}
