package ingest

import (
	"context"
	"errors"
	"slices"
	"time"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/internal/loop"
	"termrisk/source"
	"termrisk/state"
	"termrisk/student"
)

// ConsumerOptions is what a PartitionConsumer needs.
type ConsumerOptions struct {
	Config  *config.Config
	Kafka   *kafkaio.Client
	Store   *state.Store
	Journal *journal.Journal
	Metrics *Metrics
	// FetchWait is how long a fetch waits for records.
	FetchWait time.Duration
	// OverLimit returns the students who have too many facts to be given more.
	OverLimit func() map[string]bool
	WakeAll   func(context.Context)
	Now       func() time.Time
}

// PartitionConsumer reads some partitions. Every batch also covers the instructions in the control topic
// and the journal, so no fact can overtake an erasure. A consumer with no partitions carries those alone.
type PartitionConsumer struct {
	ConsumerOptions
	partitions []kafkaio.Partition
	reader     *kafkaio.Reader
	decoders   map[string]events.Decoder // by topic
	batch      *batch

	offsets       *state.Offsets // nil when they must be read again
	epochs        *state.Epochs
	offsetsReadAt time.Time
}

// NewPartitionConsumer returns a consumer that starts where the shards stand.
func NewPartitionConsumer(o ConsumerOptions, partitions []kafkaio.Partition) *PartitionConsumer {
	names := student.NewNames(o.Config.Rules)
	c := &PartitionConsumer{
		ConsumerOptions: o, partitions: partitions,
		reader: o.Kafka.NewReader(), decoders: map[string]events.Decoder{}, batch: newBatch(names),
	}
	for _, p := range partitions {
		if c.decoders[p.Topic] == nil {
			c.decoders[p.Topic] = source.NewDecoder(o.Config, p.Topic, names)
		}
	}
	return c
}

// Step moves one fetch into the inboxes.
func (c *PartitionConsumer) Step(ctx context.Context) (loop.Pause, error) {
	gotRecords, err := c.consume(ctx)
	switch {
	case err != nil:
		c.offsets = nil // some shards may have taken their part
		return loop.Idle, err
	case len(c.partitions) == 0:
		return loop.Idle, nil
	case gotRecords && c.batch.unread == 0: // let a trickle gather, as each batch calls every shard
		return loop.Fixed(25 * time.Millisecond), nil
	}
	return loop.Now, nil
}

func (c *PartitionConsumer) consume(ctx context.Context) (gotRecords bool, err error) {
	if err := c.refreshOffsets(ctx); err != nil {
		return false, err
	}
	fetched, err := c.fetch(ctx)
	if err != nil {
		return false, err
	}
	if rewound, err := c.rewindDiverged(ctx, fetched); rewound || err != nil {
		return false, err
	}
	fetched = slices.DeleteFunc(fetched, func(f kafkaio.Fetched) bool { return f.Empty() })
	gotRecords = len(fetched) > 0
	view := c.Journal.View()
	if gotRecords { // whatever was asked before these records were sent applies to them
		if view, err = c.Journal.Sync(ctx); err != nil {
			return false, err
		}
	}
	if !c.hasAllInstructions(view) {
		if view, err = c.catchUpWithInstructions(ctx); err != nil {
			return false, err
		}
	}
	if wasReset, err := c.resetForDiscard(ctx, view); wasReset || err != nil {
		return false, err
	}
	if !gotRecords && c.hasAllInstructions(view) {
		return false, nil
	}
	return gotRecords, c.store(ctx, view, fetched)
}

// refreshOffsets reads them again now and then, which shows a rollback that no new record would.
func (c *PartitionConsumer) refreshOffsets(ctx context.Context) (err error) {
	if c.offsets != nil && c.Now().Sub(c.offsetsReadAt) <= 2*time.Second {
		return nil
	}
	c.offsets, c.epochs, err = c.Store.Positions(ctx)
	c.offsetsReadAt = c.Now()
	return err
}

func (c *PartitionConsumer) fetch(ctx context.Context) ([]kafkaio.Fetched, error) {
	from := kafkaio.Offsets{}
	for _, p := range c.partitions {
		from[p] = c.offsets.Applied(p.Key())
	}
	return c.reader.Fetch(ctx, from, c.FetchWait)
}

// hasAllInstructions reports whether every shard has had all of the view's instructions, and no more.
func (c *PartitionConsumer) hasAllInstructions(view *journal.View) bool {
	for p, offset := range view.Instructions {
		key := p.Key()
		for _, shard := range c.offsets {
			if shard[key] != offset {
				return false
			}
		}
	}
	return true
}

// catchUpWithInstructions learns how far other consumers have carried the instructions, and reads at least as far.
func (c *PartitionConsumer) catchUpWithInstructions(ctx context.Context) (*journal.View, error) {
	latest, epochs, err := c.Store.Positions(ctx)
	if err != nil {
		return nil, err
	}
	view, err := c.Journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	for p := range view.Instructions {
		for shard := range latest {
			c.offsets[shard][p.Key()] = latest[shard][p.Key()]
			c.epochs[shard][p.Key()] = epochs[shard][p.Key()]
		}
	}
	return view, nil
}

func (c *PartitionConsumer) store(ctx context.Context, view *journal.View, fetched []kafkaio.Fetched) error {
	c.batch.reset(view, c.offsets, c.epochs, c.OverLimit())
	c.batch.addInstructions()
	for i := range fetched {
		if err := c.addToBatch(ctx, &fetched[i]); err != nil {
			return err
		}
	}
	if err := c.Store.Append(ctx, c.batch.finish()); err != nil {
		return err
	}
	c.batch.advanceOffsets()
	c.Metrics.count(c.batch)
	c.WakeAll(ctx)
	return nil
}

func (c *PartitionConsumer) addToBatch(ctx context.Context, f *kafkaio.Fetched) error {
	b := c.batch
	b.beginPartition(f.Partition)
	if f.OutOfRange {
		nearest, err := c.Kafka.Nearest(ctx, f.Partition, f.From)
		if err != nil {
			return err
		}
		b.skipTo(nearest, nearest < f.From)
		return nil
	}
	decoder := c.decoders[f.Partition.Topic]
	next, err := c.reader.Each(f, func(m *kafkaio.Message) error { return b.add(ctx, decoder, m) })
	if errors.Is(err, errBatchFull) {
		next = b.message.Offset
	} else if err != nil {
		return err
	}
	b.endPartition(f, next)
	return nil
}
