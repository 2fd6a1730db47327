// Package snapshot scores pages. A Snapshot is some pages with the Summary of all students at that
// time. The scorer takes one for each run and correction; a preview peeks at one, and so plans the
// very run that the scorer would.
package snapshot

import (
	"context"

	"termrisk/consumers/journal"
	"termrisk/internal/parallel"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
)

// Snapshot is pages of the shards, with where the shards stood.
type Snapshot struct {
	Pages   []Page
	Metas   state.Metas
	Summary *roster.Summary
}

// Page is one page of rows.
type Page struct {
	Number  int
	Content []byte
	// Scores are those of its rows at a moment, in order, once Plan has worked them out.
	Scores []scoring.Score
}

// Add adds pages of one shard. If they are all that it has, it also adds an empty page for each that
// does not exist, since a page that has gone may have had flags.
func (s *Snapshot) Add(shard state.ShardPages, all bool) {
	s.Metas[shard.Shard] = shard.Meta
	for _, number := range ledger.PagesOf(shard.Shard) {
		if content, given := shard.Pages[number]; given || all {
			s.Pages = append(s.Pages, Page{Number: number, Content: content})
		}
	}
}

// Peek copies every page without the scorer's knowledge. Each stands in Pages at its number.
func Peek(ctx context.Context, store *state.Store, j *journal.Journal, summarizer Summarizer) (*Snapshot, error) {
	shards := make([]state.ShardPages, ledger.Shards)
	err := parallel.Try(len(shards), func() func(int) error {
		return func(shard int) (err error) {
			shards[shard], err = store.PeekPages(ctx, shard)
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	s := &Snapshot{}
	for _, shard := range shards {
		s.Add(shard, true)
	}
	view, err := j.Sync(ctx)
	if err != nil {
		return nil, err
	}
	s.Summary, err = summarizer.Sum(view, &s.Metas)
	return s, err
}
