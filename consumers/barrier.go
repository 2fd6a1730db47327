package consumers

import (
	"context"

	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// barrier is a line across the input topics. It is passed when every record before it is in the pages.
type barrier struct {
	ends kafkaio.Offsets
	// marked is where the shards stood once they had all the records, which must then be merged.
	marked *state.Metas
}

const (
	stableOffsets = kafkaio.Stable
	// An open transaction hides later, committed records behind the stable offset, so a boundary waits for it.
	highWatermarks = kafkaio.End
)

func (t *tenure) newBarrier(ctx context.Context, edge kafkaio.Edge) (*barrier, error) {
	ends, err := t.Kafka.TopicEdges(ctx, edge, t.inputs()...)
	return &barrier{ends: ends}, err
}

func (b *barrier) reachedBy(progress *state.Progress) bool {
	for p, end := range b.ends {
		if progress.Applied(p.Key()) < end {
			return false
		}
	}
	return true
}

// passed moves the barrier's waiting on as far as it can without blocking.
func (t *tenure) passed(ctx context.Context, b *barrier, metas *state.Metas) (bool, error) {
	if b.marked == nil {
		progress, err := t.Store.Progress(ctx)
		if err != nil || !b.reachedBy(progress) {
			return false, err
		}
		// Only what is read behind the fence counts: Redis may have gone back since.
		if progress, metas, err = t.desk.Shards().Mark(ctx); err != nil || !b.reachedBy(progress) {
			return false, err
		}
		b.marked = metas
		t.lookForDeletedTopics(b.ends.Partitions(), progress)
		t.ring(ctx)
	}
	if t.noteGaps(metas); len(t.gaps) > 0 {
		return false, nil
	}
	return b.mergedIn(metas), nil
}

func (b *barrier) mergedIn(metas *state.Metas) bool {
	for shard := range metas {
		if metas[shard].Merged < b.marked[shard].Appended {
			return false
		}
	}
	return true
}
