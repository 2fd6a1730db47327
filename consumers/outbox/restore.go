package outbox

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/messages"
)

// Options is what a Publisher needs.
type Options struct {
	Namespace string
	Topics    config.Topics
	Kafka     *kafkaio.Client
	Store     *state.Store
	Fenced    *state.FencedStore
	Journal   *journal.Journal
	Now       func() time.Time
}

// Restore reads what subscribers were told, and tells them what the last scorer had decided and not
// yet sent. It also returns the stretches of risk.changes that expired before their flags were stored,
// since sequences may be lost with them.
func Restore(ctx context.Context, o Options) (p *Publisher, lost []journal.Gap, err error) {
	view, err := o.Journal.Sync(ctx)
	if err != nil {
		return nil, nil, err
	}
	p = &Publisher{
		Published: &Published{}, namespace: o.Namespace, topics: o.Topics, journal: o.Journal, now: o.Now,
		runs: map[string]bool{}, rejects: rejectSet{},
	}
	if p.progress, _, err = ReadProgress(ctx, o.Store); err != nil {
		return nil, nil, err
	}
	p.progress.Applied = [ledger.Shards]int64{} // until this leadership has compared the pages itself

	starts, err := o.Kafka.TopicEdges(ctx, kafkaio.Start, p.outputTopics()...)
	if err != nil {
		return nil, nil, err
	}
	reader := newOutputReader(p, view)
	ends, err := reader.readAll(ctx, o.Kafka, starts)
	if err != nil {
		return nil, nil, err
	}
	others, err := o.Kafka.Partitions(ctx, o.Topics.Control, o.Topics.Journal)
	if err != nil {
		return nil, nil, err
	}
	p.producer = &producer{
		kafka: o.Kafka, fenced: o.Fenced, now: o.Now,
		partitions: append(others, ends.Partitions()...), ends: ends, writers: map[int]*kafkaio.Writer{},
	}

	sent, err := p.sendOutbox(ctx, o.Store, reader)
	if err != nil {
		return nil, nil, err
	}
	flags, err := p.mergeStoredFlags(ctx, o.Store, view)
	if err != nil {
		return nil, nil, err
	}
	if err := p.producer.store(ctx, state.Write{Flags: flags, Sent: sent}); err != nil {
		return nil, nil, err
	}
	return p, p.expiredChanges(starts), nil
}

func (p *Publisher) expiredChanges(starts kafkaio.Offsets) (gaps []journal.Gap) {
	for _, partition := range starts.Partitions() {
		known := p.progress.Changes[partition]
		if partition.Topic == p.topics.Changes && known < starts[partition] {
			gaps = append(gaps, journal.Gap{Partition: partition, From: known, To: starts[partition]})
		}
	}
	return gaps
}

// sendOutbox sends the changes that are in the outbox and not in Kafka, and returns its batches' names.
func (p *Publisher) sendOutbox(ctx context.Context, store *state.Store, reader *outputReader) (names []string, err error) {
	batches, err := store.Outbox(ctx)
	if err != nil {
		return nil, err
	}
	names = slices.Sorted(maps.Keys(batches))
	w := p.producer.writer(0)
	for _, name := range names {
		err := messages.Unpack([]byte(batches[name]), p.now(), func(m *kafkaio.Message) error {
			if reader.readChange(m) {
				w.Add(p.topics.Changes, m)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return names, w.Flush(ctx)
}

// mergeStoredFlags takes in the flags that only Redis knows, and returns the pages whose stored flags are behind.
func (p *Publisher) mergeStoredFlags(ctx context.Context, store *state.Store, view *journal.View) (map[int][]byte, error) {
	stored, err := store.Flags(ctx)
	if err != nil {
		return nil, err
	}
	erasedByHash := map[string]string{}
	for _, purge := range view.Purges {
		erasedByHash[hashID(purge.Student)] = purge.Student
	}
	behind := map[int][]byte{}
	for page := range ledger.Pages {
		if err := p.adoptFlags(page, stored[page], erasedByHash); err != nil {
			return nil, fmt.Errorf("reading the stored flags: %w", err)
		}
		for id, student := range p.pages[page] {
			student.idHashed = !student.Flag.IsRaised() && view.WasEverErased(id)
		}
		if flags := p.packFlags(page); !bytes.Equal(flags, stored[page]) {
			behind[page] = flags
		}
	}
	return behind, nil
}
