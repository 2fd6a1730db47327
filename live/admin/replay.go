package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"termrisk/config"
	"termrisk/consumers/inputs"
	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/live/inspect"
	"termrisk/source"
	"termrisk/student"
)

// Replay reads rejected records again under the configuration, and sends those that now make sense
// with their key, headers and Kafka timestamp, so that an old record cannot beat a newer one.
//
// They go to the native topics. A source's topic is another system's: its other consumers must not
// see an old change again, nor compaction keep it in place of the newest.
func Replay(ctx context.Context, cfg *config.Config, kafka *kafkaio.Client, groups []*inspect.Group) error {
	decisions, err := journal.Open(ctx, cfg, kafka)
	if err != nil {
		return err
	}
	topics, err := inputs.Topics{Config: cfg, Kafka: kafka, Journal: decisions}.InUse(ctx)
	if err != nil {
		return err
	}
	writer, err := kafka.TopicWriter(ctx, topics...)
	if err != nil {
		return err
	}
	wanted := map[kafkaio.Partition]map[int64][]*inspect.Group{}
	for _, group := range groups {
		if group.Topic == cfg.Topics.Control {
			group.StillBad = len(group.Records) // a request that is stale by now must not act
		}
		for _, origin := range group.Records {
			if wanted[origin.Partition] == nil {
				wanted[origin.Partition] = map[int64][]*inspect.Group{}
			}
			wanted[origin.Partition][origin.Offset] = append(wanted[origin.Partition][origin.Offset], group)
		}
	}
	r := replay{config: cfg, view: decisions.View(), fetcher: kafka.NewReader(), writer: writer, names: student.NewNames(cfg.Rules)}
	for _, topic := range topics {
		if !slices.ContainsFunc(groups, func(group *inspect.Group) bool { return group.Topic == topic }) {
			continue
		}
		_, ends, err := kafka.CommittedRange(ctx, topic)
		if err != nil {
			return err
		}
		r.reader = source.NewTopicReader(cfg, topic, r.names)
		for _, p := range ends.Partitions() { // not those of an earlier topic of this name
			if err := r.partition(ctx, p, ends[p], wanted[p]); err != nil {
				return fmt.Errorf("%w; some records may have been sent, and it is safe to replay again", err)
			}
		}
	}
	return writer.Flush(ctx)
}

type replay struct {
	config  *config.Config
	view    *journal.View
	fetcher *kafkaio.Reader
	writer  *kafkaio.Writer
	names   *student.Names
	reader  source.TopicReader
	value   []byte
}

// partition fetches only around the wanted offsets, in order.
func (r *replay) partition(ctx context.Context, p kafkaio.Partition, end int64, wanted map[int64][]*inspect.Group) error {
	at := kafkaio.Offsets{}
	for _, offset := range slices.Sorted(maps.Keys(wanted)) {
		if offset < at[p] || offset >= end {
			continue
		}
		at[p] = offset
		err := r.fetcher.ReadTo(ctx, at, kafkaio.Offsets{p: offset + 1}, func(_ kafkaio.Partition, m *kafkaio.Message) error {
			if wanted[m.Offset] == nil {
				return nil
			}
			if r.view.IsDiscarded(p, m) {
				return nil
			}
			sent, isBad, err := r.send(ctx, p.Topic, m)
			for _, group := range wanted[m.Offset] {
				if sent {
					group.Replayed++
				} else if isBad {
					group.StillBad++
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		r.names.Reset()
	}
	return nil
}

// send makes no fresh copy of what an erased student's record says.
func (r *replay) send(ctx context.Context, topic string, m *kafkaio.Message) (sent, isBad bool, err error) {
	readings, err := r.reader.Read(ctx, m)
	if _, isBad := errors.AsType[*events.Problem](err); isBad {
		return false, true, nil
	} else if err != nil {
		return false, false, err
	}
	sent = len(readings) == 0 // a source's filter passes over it
	for _, reading := range readings {
		id := reading.Record[student.FieldStudentID]
		byAlias := []byte(r.config.CanonicalID(string(id))) // which may be no merge yet
		if r.view.IsErasedAt(id, m.Time) || r.view.IsErasedAt(byAlias, m.Time) {
			continue
		}
		again := *m
		if source.IsMapped(r.config, topic) {
			r.value = reading.Native(r.value[:0])
			again.Value = r.value
		}
		r.writer.Add(r.config.Topics.Feeds()[reading.Reader.Fields.Feed], &again)
		sent = true
	}
	if r.writer.Pending() > flushAtBytes {
		err = r.writer.Flush(ctx)
	}
	return sent, false, err
}
