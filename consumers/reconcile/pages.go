package reconcile

import (
	"context"

	"termrisk/consumers/journal"
	"termrisk/consumers/snapshot"
	"termrisk/state"
	"termrisk/state/codec/ledger"
)

// pageReader takes pages from the shards, and remembers which have been reconciled.
type pageReader struct {
	summarizer snapshot.Summarizer
	fenced     *state.FencedStore
	journal    *journal.Journal
	anyGapOpen func(*state.Metas) bool
	wake       func()

	versions  [ledger.Shards]string // of the shards as last reconciled
	firstTerm int                   // of the data at that time
	unusable  bool                  // the pages are being made again
	needsAll  bool                  // the dirty marks cannot be trusted
}

// takeChanged returns the pages that have changed since they were reconciled, or nil if there is nothing to do now.
func (r *pageReader) takeChanged(ctx context.Context, metas *state.Metas) (*snapshot.Snapshot, error) {
	if r.needsAll {
		return r.takeAll(ctx, metas)
	}
	changed := r.changedShards(metas)
	if len(changed) == 0 {
		return nil, nil
	}
	pages, err := r.take(ctx, metas, changed, false)
	// The data's first term decides whose term_index is unknown, so a change of it reaches every page.
	if pages != nil && pages.Summary.FirstTerm() != r.firstTerm {
		r.wake()
		return nil, nil
	}
	return pages, err
}

func (r *pageReader) changedShards(metas *state.Metas) (changed []int) {
	for shard := range metas {
		if metas[shard].Version != r.versions[shard] {
			changed = append(changed, shard)
		}
	}
	return changed
}

// takeAll returns every page, or nil if they cannot be used yet.
func (r *pageReader) takeAll(ctx context.Context, metas *state.Metas) (*snapshot.Snapshot, error) {
	return r.take(ctx, metas, state.EveryShard, true)
}

// take returns nil if there is a gap, or while any shard's pages are being made again. The next step tries again.
func (r *pageReader) take(ctx context.Context, metas *state.Metas, shards []int, all bool) (*snapshot.Snapshot, error) {
	pages := &snapshot.Snapshot{Metas: *metas}
	if usable, err := r.summarize(pages); !usable {
		return nil, err
	}
	r.needsAll = true // until these pages are reconciled, since they are no longer marked dirty
	taken, err := r.fenced.TakePages(ctx, shards, all)
	if err != nil {
		return nil, err
	}
	for _, shard := range taken {
		pages.Add(shard, all)
	}
	if usable, err := r.summarize(pages); !usable {
		return nil, err
	}
	if r.anyGapOpen(&pages.Metas) {
		r.wake()
		return nil, nil
	}
	return pages, nil
}

func (r *pageReader) summarize(pages *snapshot.Snapshot) (usable bool, err error) {
	pages.Summary, err = r.summarizer.Sum(r.journal.View(), &pages.Metas)
	r.unusable = snapshot.IsPassing(err)
	if r.unusable {
		return false, nil
	}
	return err == nil, err
}

// markSeen notes that a snapshot has been looked at and, if isDone, that subscribers have heard all that it implies.
func (r *pageReader) markSeen(pages *snapshot.Snapshot, isDone bool) {
	r.needsAll = !isDone
	r.firstTerm = pages.Summary.FirstTerm()
	for shard := range pages.Metas {
		r.versions[shard] = pages.Metas[shard].Version
	}
}
