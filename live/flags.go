package live

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"termrisk/consumers"
	"termrisk/consumers/journal"
	"termrisk/internal/parallel"
	"termrisk/scoring"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
)

// ErrRebuilding means that Redis was lost, and the service has not yet caught up.
var ErrRebuilding = errors.New("the state is being rebuilt from Kafka; the flags stand as published on risk.changes until it is")

// FlagQuery picks some of the flagged students.
type FlagQuery struct {
	Visible func(group string) bool // nil for every group
	Group   *string                 // nil for all that are visible
	Offset  int
	Limit   int
}

// Flags is a page of the flagged students, highest hazard first.
type Flags struct {
	Term   string       `json:"term"`
	Total  int          `json:"total"`
	Offset int          `json:"offset"`
	Groups []GroupCount `json:"groups"`
	Flags  []Score      `json:"flags"`
}

// GroupCount is how many of a group are flagged.
type GroupCount struct {
	Group   string `json:"group"`
	Flagged int    `json:"flagged"`
}

// flagList is every flagged student in rank order. It is kept until the scorer publishes again.
type flagList struct {
	view    *journal.View
	edition consumers.Edition
	flags   []flag
	counts  map[string]int
	pages   [ledger.Pages]pageFlags
}

// pageFlags stands while the page's history ends in the same chunk, and the journal has no news, such as an erasure.
type pageFlags struct {
	lastChunk uint64 // its digest
	flags     []flag
}

type flag struct {
	scoring.Score
	entry published
}

// Flags lists the flags as they were last published.
func (r *Reader) Flags(ctx context.Context, q FlagQuery) (*Flags, error) {
	list, err := r.currentFlags(ctx)
	if err != nil {
		return nil, err
	}
	page, wanted := &Flags{Offset: q.Offset, Groups: []GroupCount{}}, map[string]bool{}
	if list.view.Run != nil {
		page.Term = list.view.Run.Term
	}
	for _, group := range slices.Sorted(maps.Keys(list.counts)) {
		if q.Visible == nil || q.Visible(group) {
			page.Groups, wanted[group] = append(page.Groups, GroupCount{group, list.counts[group]}), q.Group == nil || *q.Group == group
		}
	}
	var shown []published
	for i := range list.flags {
		if f := &list.flags[i]; wanted[f.Group] {
			if page.Total++; page.Total > q.Offset && len(shown) < q.Limit {
				shown = append(shown, f.entry)
			}
		}
	}
	page.Flags = make([]Score, len(shown))
	return page, parallel.Try(len(shown), func() func(int) error {
		return func(i int) (err error) {
			page.Flags[i], err = r.recompute(list.view, shown[i], Advisor)
			return err
		}
	})
}

func (r *Reader) currentFlags(ctx context.Context) (*flagList, error) {
	r.flagMutex.Lock()
	defer r.flagMutex.Unlock()
	view, err := r.Journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	edition, err := r.Edition(ctx)
	if err != nil || r.flagList != nil && r.flagList.view == view && r.flagList.edition == edition {
		return r.flagList, err
	}
	list := &flagList{edition: edition, counts: map[string]int{}}
	if r.flagList != nil && r.flagList.view == view {
		list.pages, list.flags = r.flagList.pages, make([]flag, 0, len(r.flagList.flags))
	}
	err = parallel.Try(ledger.Shards, func() func(int) error {
		return func(shard int) error { return r.refresh(ctx, list, shard) }
	})
	if err == nil {
		view, err = r.Journal.Sync(ctx) // for every run that the history names
	}
	if err != nil {
		return nil, err
	}
	for page := range list.pages {
		list.flags = append(list.flags, list.pages[page].flags...)
	}
	if list.view = view; view.Open != nil && !edition.Vouches(len(list.flags)) {
		return nil, ErrRebuilding
	}
	list.flags = slices.DeleteFunc(list.flags, func(f flag) bool { return view.Bars([]byte(f.Student), f.entry.chunk.Time.UnixNano()) })
	slices.SortFunc(list.flags, func(a, b flag) int { return scoring.ByRank(a.Score, b.Score) })
	for i := range list.flags {
		list.counts[list.flags[i].Group]++
	}
	r.flagList = list
	return list, nil
}

// refresh reads the history of each page that has changed back to its last boundary, which names everyone on the roster.
func (r *Reader) refresh(ctx context.Context, list *flagList, shard int) error {
	for pages, depth := pagesOf(shard), 1; len(pages) > 0; depth *= 2 {
		tails, err := r.Store.HistoryTails(ctx, pages, depth)
		if err != nil {
			return err
		}
		var deeper []int
		for i, tail := range tails {
			var fresh pageFlags
			if len(tail) > 0 {
				fresh.lastChunk = xxh3.Hash(tail[len(tail)-1])
			}
			if fresh.lastChunk == list.pages[pages[i]].lastChunk {
				continue
			}
			chunks, err := sinceBoundary(tail)
			if err == nil && len(tail) == depth && !chunks[len(chunks)-1].Boundary {
				deeper = append(deeper, pages[i])
			} else if err == nil {
				fresh.flags, err = r.flagsIn(chunks)
				list.pages[pages[i]] = fresh
			}
			if err != nil {
				return err
			}
		}
		pages = deeper
	}
	return nil
}

func pagesOf(shard int) []int {
	pages := make([]int, ledger.PagesPerShard)
	for at := range pages {
		pages[at] = shard*ledger.PagesPerShard + at
	}
	return pages
}

// sinceBoundary reads chunks from the newest back to a boundary's.
func sinceBoundary(stored [][]byte) (chunks []*history.Chunk, err error) {
	for _, text := range slices.Backward(stored) {
		chunk, err := history.Read(text)
		if chunks = append(chunks, chunk); err != nil || chunk.Boundary {
			return chunks, err
		}
	}
	return chunks, nil
}

func (r *Reader) flagsIn(newestFirst []*history.Chunk) (flags []flag, err error) {
	superseded := map[string]bool{}
	for n, chunk := range newestFirst {
		for _, entry := range chunk.Entries {
			if entry.Flag.IsRaised() && !superseded[entry.Student] {
				kept := entry
				row, err := chunk.Row(&kept, r.rules)
				if err != nil {
					return nil, err
				}
				flags = append(flags, flag{scoring.ScoreOf(row, entry.Hazard), published{&kept, chunk}})
			}
			if n+1 < len(newestFirst) {
				superseded[entry.Student] = true
			}
		}
		chunk.Entries = nil
	}
	return flags, nil
}
