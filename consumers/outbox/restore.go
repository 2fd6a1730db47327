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
	// ConfirmClaim fails unless the journal still lets this scorer publish.
	ConfirmClaim func(context.Context) error
	Now          func() time.Time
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
		runs: map[string]bool{},
	}
	if p.progress, _, err = ReadProgress(ctx, o.Store); err != nil {
		return nil, nil, err
	}
	p.progress.Applied = [ledger.Shards]int64{} // until this leadership has compared the pages itself

	starts, err := o.Kafka.TopicEdges(ctx, kafkaio.Start, p.outputTopics()...)
	if err != nil {
		return nil, nil, err
	}
	ends, err := o.Kafka.Edges(ctx, starts.Partitions(), kafkaio.End)
	if err != nil {
		return nil, nil, err
	}
	lost = p.lostChanges(starts, ends)
	others, err := o.Kafka.Partitions(ctx, o.Topics.Control, o.Topics.Journal)
	if err != nil {
		return nil, nil, err
	}
	p.producer = &producer{
		kafka: o.Kafka, fenced: o.Fenced, confirmClaim: o.ConfirmClaim, now: o.Now,
		partitions: append(others, ends.Partitions()...), writers: map[int]*kafkaio.Writer{},
	}

	reader := newOutputReader(p, view)
	if p.producer.ends, err = reader.readAll(ctx, o.Kafka, p.checkpoint(starts, ends), ends); err != nil {
		return nil, nil, err
	}
	if err := p.removeStrays(ctx, reader); err != nil {
		return nil, nil, err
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
	return p, lost, nil
}

// checkpoint returns where to read the output topics from. The stored flags stand in for earlier changes.
// The other two topics are read whole: risk.scores is compacted, and risk.runs has a few records a term.
func (p *Publisher) checkpoint(starts, ends kafkaio.Offsets) kafkaio.Offsets {
	from := maps.Clone(starts)
	skipTo := func(checkpoint kafkaio.Offsets) (isUsable bool) {
		for partition, offset := range checkpoint {
			if end, exists := ends[partition]; !exists || offset > end {
				return false
			}
		}
		for partition, offset := range checkpoint {
			from[partition] = max(from[partition], offset)
		}
		return true
	}
	skipTo(p.progress.ChangesFrom)
	if !skipTo(p.progress.Rejects.From) {
		p.progress.Rejects = RejectsCheckpoint{}
	}
	p.rejects = newPublishedRejects(p.progress.Rejects)
	return from
}

// lostChanges finds the changes that expired before their flags were stored, or that Kafka took and no longer has.
func (p *Publisher) lostChanges(starts, ends kafkaio.Offsets) (gaps []journal.Gap) {
	for _, partition := range starts.Partitions() {
		switch known := p.progress.Changes[partition]; {
		case partition.Topic != p.topics.Changes:
		case known < starts[partition]:
			gaps = append(gaps, journal.Gap{Partition: partition, From: known, To: starts[partition]})
		case known > ends[partition]:
			gaps = append(gaps, journal.Gap{Partition: partition, From: ends[partition], To: known, Cause: journal.Truncated})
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
	behind := map[int][]byte{}
	for page := range ledger.Pages {
		if err := p.adoptFlags(page, stored[page], view.WasEverErased); err != nil {
			return nil, fmt.Errorf("reading the stored flags: %w", err)
		}
		if flags := p.packFlags(page); !bytes.Equal(flags, stored[page]) {
			behind[page] = flags
		}
	}
	return behind, nil
}
