package ingest

import (
	"context"

	"termrisk/consumers/journal"
	"termrisk/state"
)

// resetForDiscard empties each shard that has not met the latest discard. Reading Kafka afresh, less the
// discarded records, then brings back the versions of facts that those had replaced.
func (c *PartitionConsumer) resetForDiscard(ctx context.Context, view *journal.View) (wasReset bool, err error) {
	if len(view.Discards) == 0 {
		return false, nil
	}
	discard := view.LastDiscard
	for shard, offsets := range c.offsets {
		if offsets[discard.Partition.Key()] > discard.Offset {
			continue
		}
		var kept []state.Move
		for p := range view.Instructions {
			move := state.Move{Source: p.Key(), From: offsets[p.Key()], To: offsets[p.Key()]}
			if p == discard.Partition {
				move.To = discard.Offset + 1
			}
			kept = append(kept, move)
		}
		if err := c.Store.Reset(ctx, shard, kept); err != nil {
			return false, err
		}
		wasReset = true
	}
	if wasReset {
		c.offsets = nil
		c.WakeAll(ctx)
	}
	return wasReset, nil
}
