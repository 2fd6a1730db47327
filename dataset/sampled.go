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

	topic   string
	place   string // of the record at hand
	notes   [student.FeedCount]*notes
	last    map[sampledKey]*sampledRecord
	clashes [student.FeedCount]*clash // the first of each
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
		if r.IsChange || fact.Code == student.Retracted { // these are meant to replace, and to be replaced
			delete(s.last, key)
		} else if earlier != nil && s.isClash(earlier, later) {
			s.addClash(id, earlier, later)
		}
	}
}

func (s *sampled) isClash(earlier, later *sampledRecord) bool {
	isOneRow := earlier.place == later.place && earlier.reader != later.reader
	apart := time.Duration(later.fact.Time - earlier.fact.Time).Abs()
	return !isOneRow && apart < sentTogether && !s.names.Agree(&earlier.fact, &later.fact)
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
		if c := s.clashes[feed]; c != nil && !s.letsLastWin(feed) {
			faults = append(faults, s.explain(c))
		}
		if err := s.notes[feed].checkCredits(s.config.Rules); err != nil {
			faults = append(faults, err)
		}
		s.allNotes = append(s.allNotes, s.notes[feed])
	}
	return faults
}

// letsLastWin reports whether the topic's records of a feed are meant to replace each other. A native
// topic has those of the files that are published to it.
func (s *sampled) letsLastWin(feed student.Feed) bool {
	isMapped := source.IsMapped(s.config, s.topic)
	return !isMapped && s.config.Files.Repeats == student.Last || slices.ContainsFunc(s.config.Sources, func(from config.Source) bool {
		isItsSource := from.Topic == s.topic || !isMapped && from.File != ""
		return from.Feed == feed && isItsSource && (from.Repeats() == student.Last || from.Snapshot == config.FullSnapshots)
	})
}

func (s *sampled) explain(c *clash) error {
	const advice = "The service keeps only the later."
	if !source.IsMapped(s.config, s.topic) {
		return fmt.Errorf("%s %s Tell them apart or combine them before they are sent, or give each its time; if the later is right, set files: {repeats: last}", c, advice)
	}
	return fmt.Errorf("%s %s Combine them before they are sent, or give the topic's source %s", c, advice, c.waysOut(false))
}

// misspelt gives the ids and codes that are spelt in two ways, in one topic or across them.
func (s *sampled) misspelt() (faults []error) {
	if s.config.ExactIDs {
		return nil
	}
	if s.respelt != nil {
		faults = append(faults, s.respelt)
	}
	return append(faults, checkCategories(s.allNotes)...)
}
