package scorer

import (
	"bytes"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/consumers/snapshot"
	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
)

// historyWriter collects the score history of one worker's pages. When it repairs, as in a leadership's
// first reconciliation, it also compares the stored history with what was published, and fills in
// whatever Redis has lost.
type historyWriter struct {
	store   *state.Store
	repairs bool
	header  history.Chunk

	head   []byte
	chunk  []byte         // of the current page
	chunks map[int][]byte // by page

	stored [][][]byte             // when it repairs: the chunks of each of the batch's pages
	latest map[string]storedEntry // and the last entry of the current page's students, until they are offered
}

type storedEntry struct {
	history.Entry
	run string
}

func newHistoryWriter(store *state.Store, rec *reconciliation, layout roster.Layout) *historyWriter {
	return &historyWriter{
		store: store, repairs: rec.repairHistory, chunks: map[int][]byte{},
		header: history.Chunk{Run: rec.run.Request, Boundary: rec.atBoundary, Layout: layout},
	}
}

// begin starts a batch of pages.
func (h *historyWriter) begin(ctx context.Context, pages []snapshot.Page, now time.Time) (err error) {
	h.header.Time = now
	h.head = h.header.AppendHead(h.head[:0])
	if !h.repairs {
		return nil
	}
	numbers := make([]int, len(pages))
	for i := range pages {
		numbers[i] = pages[i].Number
	}
	h.stored, err = h.store.History(ctx, numbers...)
	return err
}

// beginPage starts the batch's ith page.
func (h *historyWriter) beginPage(i int) error {
	if !h.repairs {
		return nil
	}
	h.latest = map[string]storedEntry{}
	for _, stored := range h.stored[i] {
		chunk, err := history.Read(stored)
		if err != nil {
			return err
		}
		for _, entry := range chunk.Entries {
			h.latest[entry.Student] = storedEntry{Entry: entry, run: chunk.Run}
		}
	}
	return nil
}

// offer keeps an entry if it is new, or if the stored history lacks it.
func (h *historyWriter) offer(entry *history.Entry, isNew bool) {
	if h.repairs {
		last := h.latest[entry.Student]
		delete(h.latest, entry.Student)
		isStored := last.run == h.header.Run && last.Flag.Sequence == entry.Flag.Sequence && bytes.Equal(last.Packed, entry.Packed)
		isNew = isNew || !isStored
	}
	if !isNew {
		return
	}
	if len(h.chunk) == 0 {
		h.chunk = append(h.chunk, h.head...)
	}
	h.chunk = entry.Append(h.chunk)
}

// endPage closes the history of those whom it shows on the roster, and who were not offered.
func (h *historyWriter) endPage(page int, published map[string]*outbox.Student) {
	for _, id := range slices.Sorted(maps.Keys(h.latest)) {
		if len(h.latest[id].Packed) == 0 {
			continue
		}
		entry := history.Entry{Student: id, Hazard: math.NaN()}
		if student := published[id]; student != nil {
			entry.Flag = student.Flag
		}
		h.offer(&entry, true)
	}
	if len(h.chunk) > 0 {
		h.chunks[page] = slices.Clone(h.chunk)
		h.chunk = h.chunk[:0]
	}
}

// flush stores what was collected.
func (h *historyWriter) flush(ctx context.Context) error {
	for pages := range slices.Chunk(slices.Sorted(maps.Keys(h.chunks)), ledger.PagesPerShard) {
		packed := make(map[int][]byte, len(pages))
		for _, page := range pages {
			packed[page] = history.Pack(h.chunks[page])
		}
		if err := h.store.AppendHistory(ctx, packed); err != nil {
			return err
		}
	}
	return nil
}

// purgeHistory takes erased students out of the history of some pages. An entry goes if its student's
// facts from that time are erased, so a lifting brings nothing back.
func purgeHistory(ctx context.Context, store *state.Store, view *journal.View, pages []snapshot.Page) error {
	var numbers []int
	for i := range pages {
		if view.PageHasErasure(pages[i].Number) {
			numbers = append(numbers, pages[i].Number)
		}
	}
	for some := range slices.Chunk(numbers, ledger.PagesPerShard) {
		histories, err := store.History(ctx, some...)
		if err != nil {
			return err
		}
		for i, chunks := range histories {
			kept, dropped, err := history.Without(chunks, view.IsErasedAt)
			if dropped {
				err = store.ReplaceHistory(ctx, some[i], kept)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
