package scorer

import (
	"context"

	"termrisk/consumers/inputs"
	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// barrier is a line across the input topics. It is passed when every record before it is in the pages.
type barrier struct {
	ends kafkaio.Offsets
	// view has instructions that every shard meets before the line, and every record after it.
	view *journal.View
	// marked is where the shards stood once they had all the records, which must then be merged.
	marked *state.Metas
}

func (b *barrier) reachedBy(offsets *state.Offsets) bool {
	for p, end := range b.ends {
		if offsets.Applied(p.Key()) < end {
			return false
		}
	}
	return true
}

func (b *barrier) mergedIn(metas *state.Metas) bool {
	for shard := range metas {
		if metas[shard].Merged < b.marked[shard].Appended {
			return false
		}
	}
	return true
}

// barrierWaiter sets barriers, and follows ingest and compaction up to them.
type barrierWaiter struct {
	inputs  inputs.Topics
	journal *journal.Journal
	store   *state.Store
	fenced  *state.FencedStore
	gaps    *gapTracker
	wakeAll func(context.Context)
}

func (w *barrierWaiter) set(ctx context.Context, edge kafkaio.Edge) (*barrier, error) {
	view, err := w.journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	ends, err := w.inputs.Edges(ctx, edge)
	if err != nil {
		return nil, err
	}
	return &barrier{ends: view.WithInstructions(ends), view: view}, nil
}

// passed moves the waiting on as far as it can without blocking.
func (w *barrierWaiter) passed(ctx context.Context, b *barrier, metas *state.Metas) (bool, error) {
	if b.marked == nil {
		if err := w.markIfReached(ctx, b); err != nil || b.marked == nil {
			return false, err
		}
		metas = b.marked
	}
	if w.gaps.update(metas) {
		return false, nil
	}
	return b.mergedIn(metas), nil
}

// markIfReached asks the compactors to merge everything, once ingest has reached the barrier.
func (w *barrierWaiter) markIfReached(ctx context.Context, b *barrier) error {
	offsets, err := w.store.Offsets(ctx)
	if err != nil || !b.reachedBy(offsets) {
		return err
	}
	// Only what is read behind the fence counts: Redis may have gone back since.
	offsets, metas, err := w.fenced.Mark(ctx)
	if err != nil || !b.reachedBy(offsets) {
		return err
	}
	b.marked = metas
	w.gaps.findLostInput(b.ends, offsets)
	w.wakeAll(ctx)
	return nil
}
