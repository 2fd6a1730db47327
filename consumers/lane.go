package consumers

import (
	"context"
	"errors"
	"time"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/source"
	"termrisk/state"
	"termrisk/student"
)

// lane moves records from some partitions into the shards' inboxes, each exactly once: a shard takes
// a batch only if it starts at that shard's offsets. Every batch also covers the control topic, so no
// fact can overtake an erasure; a lane with no partitions carries control records alone.
type lane struct {
	*Service
	partitions []kafkaio.Partition
	wait       time.Duration
	reader     *kafkaio.Reader
	names      *student.Names
	decoders   map[string]events.Decoder
	batch      *batch

	progress *state.Progress // nil when it must be read again
	readAt   time.Time
}

func newLane(s *Service, partitions []kafkaio.Partition) *lane {
	l := &lane{
		Service: s, partitions: partitions, wait: longPoll, reader: s.Kafka.NewReader(),
		names: student.NewNames(s.Config.Rules), decoders: map[string]events.Decoder{},
	}
	l.batch = newBatch(s, l.names)
	for _, p := range partitions {
		if l.decoders[p.Topic] == nil {
			l.decoders[p.Topic] = source.NewDecoder(s.Config, p.Topic, l.names)
		}
	}
	return l
}

func (l *lane) step(ctx context.Context) (wait pause, err error) {
	defer func() {
		if err != nil {
			l.progress = nil
		}
	}()
	// Reading it again now and then shows a rollback that no new record would.
	if l.progress == nil || l.now().Sub(l.readAt) > 2*time.Second {
		if err := l.readProgress(ctx); err != nil {
			return idle, err
		}
	}
	fetched, err := l.fetch(ctx)
	if err != nil {
		return idle, err
	}
	view := l.Journal.View()
	if len(fetched) > 0 { // whatever was asked before these records were sent applies to them
		view, err = l.Journal.Sync(ctx)
	}
	if err == nil && !l.level(view) {
		view, err = l.catchUpWithControl(ctx)
	}
	if err != nil {
		return idle, err
	}
	if len(fetched) > 0 || !l.level(view) {
		if err := l.apply(ctx, view, fetched); err != nil {
			return idle, err
		}
	}
	switch {
	case len(l.partitions) == 0:
		return idle, nil
	case len(fetched) > 0 && l.batch.unread == 0: // let a trickle gather, as each batch visits every shard
		return pause{length: 25 * time.Millisecond, deaf: true}, nil
	}
	return pause{}, nil
}

func (l *lane) readProgress(ctx context.Context) (err error) {
	l.progress, err = l.Store.Progress(ctx)
	l.readAt = l.now()
	return err
}

func (l *lane) fetch(ctx context.Context) (fetched []kafkaio.Fetched, err error) {
	from := kafkaio.Offsets{}
	for _, p := range l.partitions {
		from[p] = l.progress.Applied(p.Key())
	}
	all, err := l.reader.Fetch(ctx, from, l.wait)
	for _, f := range all {
		if !f.Empty() {
			fetched = append(fetched, f)
		}
	}
	return fetched, err
}

// level reports whether every shard stands where the view does in the control topic.
func (l *lane) level(view *journal.View) bool {
	for p, offset := range view.Control {
		key := p.Key()
		for _, shard := range l.progress {
			if shard[key] != offset {
				return false
			}
		}
	}
	return true
}

// catchUpWithControl learns how far other lanes have carried the control topic, and reads at least as far.
func (l *lane) catchUpWithControl(ctx context.Context) (*journal.View, error) {
	latest, err := l.Store.Progress(ctx)
	if err != nil {
		return nil, err
	}
	view, err := l.Journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	for p := range view.Control {
		for shard := range latest {
			l.progress[shard][p.Key()] = latest[shard][p.Key()]
		}
	}
	return view, nil
}

func (l *lane) apply(ctx context.Context, view *journal.View, fetched []kafkaio.Fetched) error {
	b := l.batch
	b.begin(view, l.progress)
	for i := range fetched {
		f := &fetched[i]
		b.from(f.Partition)
		if f.OutOfRange {
			nearest, err := l.Kafka.Nearest(ctx, f.Partition, f.From)
			if err != nil {
				return err
			}
			b.jump(nearest, nearest < f.From)
			continue
		}
		decoder := l.decoders[f.Partition.Topic]
		next, err := l.reader.Each(f, func(m *kafkaio.Message) error { return b.add(ctx, decoder, m) })
		if errors.Is(err, errBatchFull) {
			next = b.message.Offset
		} else if err != nil {
			return err
		}
		b.advance(next, f.Stable)
	}
	if err := l.Store.Append(ctx, b.seal()); err != nil {
		return err
	}
	b.applied()
	l.ring(ctx)
	return nil
}
