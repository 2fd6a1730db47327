package consumers

import (
	"context"
	"slices"

	"termrisk/consumers/history"
	"termrisk/student/ledger"
)

// archivist collects the history of the pages that a judge works on.
type archivist struct {
	head   []byte
	arena  []byte
	from   int // where the current page's chunk starts
	chunks map[int][]byte
}

func (a *archivist) begin(chunk *history.Chunk) {
	a.head, a.arena, a.from, a.chunks = chunk.AppendHead(a.head[:0]), a.arena[:0], 0, map[int][]byte{}
}

func (a *archivist) note(entry *history.Entry) {
	if len(a.arena) == a.from {
		a.arena = append(a.arena, a.head...)
	}
	a.arena = entry.Append(a.arena)
}

func (a *archivist) endPage(number int) {
	if len(a.arena) > a.from {
		a.chunks[number], a.from = a.arena[a.from:], len(a.arena)
	}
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
