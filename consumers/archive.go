package consumers

import (
	"bytes"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// archivist collects the history of the pages that a judge works on. In a tenure's first pass it
// also compares the stored history with what was said, and fills in whatever Redis has lost.
type archivist struct {
	run    string
	head   []byte
	chunk  []byte // of the current page
	chunks map[int][]byte

	stored [][][]byte          // of each page, in a first pass
	latest map[string]archived // of the current page's students, until they are offered
}

type archived struct {
	history.Entry
	run string
}

func (a *archivist) begin(ctx context.Context, p *pass, pages []page, now time.Time) (err error) {
	chunk := history.Chunk{Run: p.run.Request, Time: now, Boundary: p.boundary, Layout: p.layout}
	a.run, a.head = chunk.Run, chunk.AppendHead(a.head[:0])
	if p.checkArchive {
		numbers := make([]int, len(pages))
		for i := range pages {
			numbers[i] = pages[i].number
		}
		a.stored, err = p.Store.History(ctx, numbers...)
	}
	return err
}

func (a *archivist) beginPage(i int) error {
	if a.stored == nil {
		return nil
	}
	a.latest = map[string]archived{}
	for _, stored := range a.stored[i] {
		chunk, err := history.Read(stored)
		if err != nil {
			return err
		}
		for _, entry := range chunk.Entries {
			a.latest[entry.Student] = archived{entry, chunk.Run}
		}
	}
	return nil
}

// offer stores an entry if it is news, or if the history lacks it.
func (a *archivist) offer(entry *history.Entry, news bool) {
	if a.latest != nil {
		last := a.latest[entry.Student]
		news = news || last.run != a.run || last.Flag != entry.Flag || !bytes.Equal(last.Packed, entry.Packed)
		delete(a.latest, entry.Student)
	}
	if !news {
		return
	}
	if len(a.chunk) == 0 {
		a.chunk = append(a.chunk, a.head...)
	}
	a.chunk = entry.Append(a.chunk)
}

func (a *archivist) endPage(number int, said *said) {
	for _, id := range slices.Sorted(maps.Keys(a.latest)) { // those who are not on the roster
		if entry := (history.Entry{Student: id, Hazard: math.NaN()}); len(a.latest[id].Packed) > 0 {
			if st := said.pages[number][id]; st != nil {
				entry.Flag = student.FlagAfter(st.sequence)
			}
			a.offer(&entry, true)
		}
	}
	if len(a.chunk) > 0 {
		a.chunks[number], a.chunk = slices.Clone(a.chunk), a.chunk[:0]
	}
}

// storeHistory stores what the pass's judges collected.
func (p *pass) storeHistory(ctx context.Context) error {
	for _, a := range p.archives {
		for pages := range slices.Chunk(slices.Sorted(maps.Keys(a.chunks)), ledger.PagesPerShard) {
			packed := make(map[int][]byte, len(pages))
			for _, page := range pages {
				packed[page] = history.Pack(a.chunks[page])
			}
			if err := p.Store.AppendHistory(ctx, packed); err != nil {
				return err
			}
		}
	}
	return nil
}

// purgeHistory takes erased students out of the history of some pages, where any has ever been erased.
// An entry goes if its student's facts from that time are barred, so a lifting brings nothing back.
func (p *pass) purgeHistory(ctx context.Context, pages []page) error {
	var numbers []int
	for i := range pages {
		if p.view.HasErasure(pages[i].number) {
			numbers = append(numbers, pages[i].number)
		}
	}
	for some := range slices.Chunk(numbers, ledger.PagesPerShard) {
		histories, err := p.Store.History(ctx, some...)
		if err != nil {
			return err
		}
		for i, chunks := range histories {
			kept, dropped, err := history.Without(chunks, p.view.Bars)
			if err == nil && dropped {
				err = p.Store.ReplaceHistory(ctx, some[i], kept)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
