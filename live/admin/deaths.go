package admin

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/source"
	"termrisk/student"
)

// deaths is, by student and term, when each death that still stands was recorded.
type deaths map[string]map[int]time.Time

// readDeaths finds them in the topics that have enrolment, among the records that were sent before a time.
func readDeaths(ctx context.Context, cfg *config.Config, kafka *kafkaio.Client, view *journal.View, before time.Time) (deaths, error) {
	names := student.NewNames(cfg.Rules)
	statuses := map[string][]student.Fact{}
	for _, topic := range enrolmentTopics(cfg) {
		starts, ends, err := kafka.CommittedRange(ctx, topic)
		if errors.Is(err, kafkaio.ErrNoTopic) { // a source that has sent nothing yet
			continue
		} else if err != nil {
			return nil, err
		}
		decoder := source.NewDecoder(cfg, topic, names)
		err = kafka.NewReader().ReadTo(ctx, starts, ends, func(p kafkaio.Partition, m *kafkaio.Message) error {
			if m.Time >= before.UnixNano() || view.IsDiscarded(p, m) {
				return nil
			}
			return unlessReject(decoder.Decode(ctx, m, func(id []byte, facts []student.Fact) {
				if len(facts) == 0 || facts[0].Kind != student.KindStatus || view.IsErasedAt(id, m.Time) {
					return
				}
				present := view.Canonical(string(id))
				if present != string(id) {
					facts[0].SentAs = names.Intern(id)
				}
				statuses[present] = append(statuses[present], facts[0])
			}))
		})
		if err != nil {
			return nil, err
		}
	}
	return findDeaths(student.NewHistory(cfg.Rules, names), names, statuses), nil
}

func findDeaths(history *student.History, names *student.Names, statuses map[string][]student.Fact) deaths {
	found := deaths{}
	for id, arrived := range statuses {
		history.Load(arrived)
		facts := history.Facts()
		for i := range facts {
			isLatest := i+1 == len(facts) || !facts[i+1].IsVersionOf(&facts[i])
			if !isLatest || facts[i].Code != student.Dead {
				continue
			}
			if found[id] == nil {
				found[id] = map[int]time.Time{}
			}
			found[id][names.Term(facts[i].Term)] = time.Unix(0, facts[i].Time)
		}
	}
	return found
}

// contradictedBy returns when a student's death was recorded, if an enrolment record would take its place.
func (d deaths) contradictedBy(id string, record []byte, calendar *student.Calendar) (at time.Time, isContradicted bool) {
	if d[id] == nil {
		return at, false
	}
	var fields struct {
		Term, Status string
		Deleted      bool
	}
	_ = json.Unmarshal(record, &fields) // we wrote it
	at, isDead := d[id][calendar.TermOf(calendar.FindName(fields.Term))]
	agrees := strings.EqualFold(fields.Status, string(student.HasDied)) && !fields.Deleted
	return at, isDead && !agrees
}

func enrolmentTopics(cfg *config.Config) []string {
	topics := []string{cfg.Topics.Of(student.Enrolment)}
	for _, s := range cfg.Sources {
		if s.Feed == student.Enrolment && s.Topic != "" && !slices.Contains(topics, s.Topic) {
			topics = append(topics, s.Topic)
		}
	}
	return topics
}

// unlessReject passes on a decoder's error, unless it says only that the record is bad.
func unlessReject(err error) error {
	if _, isReject := errors.AsType[*events.Problem](err); isReject {
		return nil
	}
	return err
}
