package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/internal/parallel"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// ErrRebuilding means that Redis was lost, and the service has not yet caught up.
var ErrRebuilding = errors.New("the state is being rebuilt from Kafka; the flags stand as published on risk.changes until it is")

// flagCache finds the flagged students in the score history, and keeps them until the scorer publishes again.
type flagCache struct {
	changesTopic string
	rules        *student.Rules
	store        *state.Store
	journal      *journal.Journal

	mutex sync.Mutex
	list  *flagList
}

// flagList is every flagged student in rank order. It never changes once it is cached.
type flagList struct {
	view    *journal.View
	version string // of the scorer's progress
	flags   []flagged
	counts  map[string]int // by group
	pages   [ledger.Pages]pageFlags
}

// pageFlags stands while the page's history ends in the same chunk, and the journal has no news, such as an erasure.
type pageFlags struct {
	lastChunk uint64 // its digest
	flags     []flagged
}

type flagged struct {
	scoring.Score
	stored storedScore
}

func (c *flagCache) current(ctx context.Context) (*flagList, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	view, err := c.journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	progress, _, err := outbox.ReadProgress(ctx, c.store)
	if err != nil {
		return nil, err
	}
	list := &flagList{version: fmt.Sprint(progress.Applied, progress.Changes, progress.Flagged, progress.OpenTerm, progress.Lost), counts: map[string]int{}}
	if c.list != nil && c.list.view == view {
		if c.list.version == list.version {
			return c.list, nil
		}
		list.pages = c.list.pages
		list.flags = make([]flagged, 0, len(c.list.flags))
	}
	if err := c.fill(ctx, list, &progress); err != nil {
		return nil, err
	}
	c.list = list
	return list, nil
}

func (c *flagCache) fill(ctx context.Context, list *flagList, progress *outbox.Progress) error {
	err := parallel.Try(ledger.Shards, func() func(int) error {
		return func(shard int) error { return c.refreshShard(ctx, list, shard) }
	})
	if err != nil {
		return err
	}
	if list.view, err = c.journal.Sync(ctx); err != nil { // for every run that the history names
		return err
	}
	metas, err := c.store.Metas(ctx)
	if err != nil {
		return err
	}
	for page := range list.pages {
		list.flags = append(list.flags, list.pages[page].flags...)
	}
	if err := c.checkHistoryIsWhole(list.view, progress, metas, len(list.flags)); err != nil {
		return err
	}
	list.flags = slices.DeleteFunc(list.flags, func(f flagged) bool { return f.stored.isErased(list.view) })
	slices.SortFunc(list.flags, func(a, b flagged) int { return scoring.ByRank(a.Score, b.Score) })
	for i := range list.flags {
		list.counts[list.flags[i].Group]++
	}
	return nil
}

// checkHistoryIsWhole fails unless a history with this many flags can be believed. After a loss of Redis
// it cannot, until the scorer has compared it with Kafka.
func (c *flagCache) checkHistoryIsWhole(view *journal.View, progress *outbox.Progress, metas *state.Metas, flags int) error {
	compared := progress.Applied != [ledger.Shards]int64{} && progress.Paused == ""
	for shard := range metas {
		compared = compared && metas[shard].Appended >= progress.Applied[shard]
	}
	gaps := view.OpenGaps(nil, progress.Lost)
	lacksFlags := func(gap journal.Gap) bool {
		return gap.Cause == journal.LostJournal || gap.Partition.Topic == c.changesTopic
	}
	if slices.ContainsFunc(gaps, lacksFlags) {
		return fmt.Errorf("%w: %s", ErrGaps, gaps.Explain())
	}
	survived := progress.OpenTerm != "" && progress.Flagged == int64(flags)
	hasLostRuns := view.LatestRun == nil && view.Deployed != nil && view.Deployed.HadJournal
	if hasLostRuns || view.CompletedRun != nil && !compared && !survived {
		return ErrRebuilding
	}
	return nil
}

// refreshShard reads the history of each page that has changed back to its last boundary, which names
// everyone on the roster.
func (c *flagCache) refreshShard(ctx context.Context, list *flagList, shard int) error {
	return readHistoryBack(ctx, c.store, ledger.PagesOf(shard), func(page int, tail [][]byte, isWhole bool) (bool, error) {
		return c.refreshPage(&list.pages[page], tail, isWhole)
	})
}

// readHistoryBack hands use ever longer tails of the history of some pages of one shard, until it is done with each.
func readHistoryBack(ctx context.Context, store *state.Store, pages []int, use func(page int, tail [][]byte, isWhole bool) (done bool, err error)) error {
	for depth := 1; len(pages) > 0; depth *= 2 {
		tails, err := store.HistoryTails(ctx, pages, depth)
		if err != nil {
			return err
		}
		var deeper []int
		for i, tail := range tails {
			done, err := use(pages[i], tail, len(tail) < depth)
			if err != nil {
				return err
			}
			if !done {
				deeper = append(deeper, pages[i])
			}
		}
		pages = deeper
	}
	return nil
}

// refreshPage reports whether the tail of a page's history, which may be the whole of it, was enough.
func (c *flagCache) refreshPage(page *pageFlags, tail [][]byte, isWhole bool) (done bool, err error) {
	var lastChunk uint64
	if len(tail) > 0 {
		lastChunk = xxh3.Hash(tail[len(tail)-1])
	}
	if lastChunk == page.lastChunk {
		return true, nil
	}
	chunks, err := sinceBoundary(tail)
	if err != nil || !isWhole && !chunks[len(chunks)-1].Boundary {
		return false, err
	}
	page.lastChunk = lastChunk
	page.flags, err = c.flagsIn(chunks)
	return true, err
}

// sinceBoundary reads chunks from the newest back to a boundary's.
func sinceBoundary(stored [][]byte) (chunks []*history.Chunk, err error) {
	for _, text := range slices.Backward(stored) {
		chunk, err := history.Read(text)
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk)
		if chunk.Boundary {
			break
		}
	}
	return chunks, nil
}

func (c *flagCache) flagsIn(newestFirst []*history.Chunk) (flags []flagged, err error) {
	superseded := map[string]bool{}
	for n, chunk := range newestFirst {
		for _, entry := range chunk.Entries {
			if entry.Flag.IsRaised() && !superseded[entry.Student] {
				stored := storedScore{Entry: new(entry), chunk: chunk}
				row, err := chunk.Row(stored.Entry, c.rules)
				if err != nil {
					return nil, err
				}
				flags = append(flags, flagged{Score: scoring.ScoreOf(row, entry.Hazard), stored: stored})
			}
			if n+1 < len(newestFirst) {
				superseded[entry.Student] = true
			}
		}
		chunk.Entries = nil // only the flagged are kept
	}
	return flags, nil
}
