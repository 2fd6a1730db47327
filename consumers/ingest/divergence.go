package ingest

import (
	"context"

	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/state/codec/ledger"
)

// rewindDiverged takes each shard back to where a log stops being the one that it read, as after an
// unclean leader election, and notes what is gone as a gap. Even an empty fetch can show that.
func (c *PartitionConsumer) rewindDiverged(ctx context.Context, fetched []kafkaio.Fetched) (rewound bool, err error) {
	var parts [ledger.Shards]state.Append
	check := func(p kafkaio.Partition, intactUpTo func(kafkaio.Position) (int64, error)) error {
		key := p.Key()
		for shard := range parts {
			at := kafkaio.NewPosition(c.offsets[shard][key], c.epochs[shard][key])
			intact, err := intactUpTo(at)
			if err != nil {
				return err
			}
			if intact < at.Offset {
				rewind(&parts[shard], p, at, intact)
				rewound = true
			}
		}
		return nil
	}
	for _, f := range fetched {
		if err := check(f.Partition, func(at kafkaio.Position) (int64, error) { return c.Kafka.Intact(ctx, &f, at) }); err != nil {
			return false, err
		}
	}
	for _, p := range c.Journal.View().Instructions.Partitions() { // or an erasure at a reused offset would be passed over
		if err := check(p, func(at kafkaio.Position) (int64, error) { return c.Kafka.IntactNow(ctx, p, at) }); err != nil {
			return false, err
		}
	}
	if !rewound {
		return false, nil
	}
	c.offsets = nil
	if err := c.Store.Append(ctx, &parts); err != nil {
		return false, err
	}
	c.WakeAll(ctx)
	return true, nil
}

func rewind(part *state.Append, p kafkaio.Partition, at kafkaio.Position, to int64) {
	gap := journal.Gap{Partition: p, From: to, To: at.Offset, Cause: journal.Truncated, Epochs: at.Epochs()}
	part.Gaps = append(part.Gaps, gap.Encode())
	part.Moves = append(part.Moves, state.Move{Source: p.Key(), From: at.Offset, To: to, Epochs: at.MovedTo(to).Epochs()})
}
