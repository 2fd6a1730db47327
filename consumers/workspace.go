package consumers

import (
	"bytes"
	"context"
	"slices"

	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// workspace folds a shard's inbox into its ledgers, and keeps its pages in step with them. Folding
// the same blocks in again changes nothing, so a merge can stop anywhere.
type workspace struct {
	*Service
	names   *student.Names
	pile    *ledger.FactsByStudent
	codec   *ledger.Codec
	history *student.History
	facts   []student.Fact
	entries []roster.Entry
	arena   []byte // the ledgers and pages of one write
	rows    []byte // the packed rows of one page

	summary *roster.Summary
}

func newWorkspace(s *Service) *workspace {
	names := student.NewNames(s.Config.Rules)
	return &workspace{
		Service: s, names: names, pile: ledger.NewFactsByStudent(names), codec: ledger.NewCodec(names), history: student.NewHistory(s.Config.Rules, names),
	}
}

func (w *workspace) run(ctx context.Context, shard int, job job, meta state.Meta) error {
	w.names.Reset()
	if job == remakePages {
		return w.remakePages(ctx, shard, meta)
	}
	var err error
	if w.summary, err = roster.ReadSummary(meta.Summary, w.Config.Rules, w.stamp); err != nil {
		return err
	}
	from, finish := int64(0), state.Trim
	if job == mergeUrgent {
		from, finish = meta.Seen-meta.Trimmed, state.Seen
	}
	inbox, err := w.Store.Inbox(ctx, shard, from)
	if err != nil {
		return err
	}
	if err := w.pile.Load(inbox.Blocks); err != nil {
		return err
	}
	if len(inbox.Blocks) == 0 {
		finish = state.NotYet
	}
	inbox.Blocks = nil

	for pages, version := w.pagesToMerge(shard, job), meta.Version; ; {
		write := &state.Merge{Inbox: inbox}
		if pages, err = w.mergeSome(ctx, shard, pages, write); err != nil {
			return err
		}
		if write.Summary = w.summary.Marshal(); len(pages) == 0 {
			write.Finish = finish
		}
		if version, err = w.Store.Merge(ctx, shard, version, write); err != nil || len(pages) == 0 {
			return err
		}
	}
}

// touchedPage is a page, and those of its students who have news, as positions in the pile.
type touchedPage struct {
	number   int
	students []int
}

func (w *workspace) pagesToMerge(shard int, job job) (pages []touchedPage) {
	open := w.openTerm()
	var students [ledger.PagesPerShard][]int
	for i, id := range w.pile.Students {
		if job == mergeAll || movesScore(w.pile.Facts(i), open) {
			at := ledger.PageOf(id) % ledger.PagesPerShard
			students[at] = append(students[at], i)
		}
	}
	sweep := job == mergeAll && w.summary.Floor < open
	if sweep {
		w.summary.Floor = open
	}
	for at, some := range students {
		if sweep || len(some) > 0 {
			pages = append(pages, touchedPage{shard*ledger.PagesPerShard + at, some})
		}
	}
	return pages
}

// mergeSome fills one write from the first pages, and returns the rest. Writes are kept small
// because Redis does nothing else while it runs one.
func (w *workspace) mergeSome(ctx context.Context, shard int, pages []touchedPage, write *state.Merge) ([]touchedPage, error) {
	const studentsInWrite = 2000
	var ids []string
	var numbers []int
	for len(numbers) < len(pages) && len(ids) < studentsInWrite {
		page := pages[len(numbers)]
		for _, i := range page.students {
			ids = append(ids, w.pile.Students[i])
		}
		numbers = append(numbers, page.number)
	}
	ledgers, contents, err := w.Store.Read(ctx, shard, ids, numbers)
	w.arena = w.arena[:0]
	for n := 0; err == nil && n < len(numbers); n++ {
		count := len(pages[n].students)
		err = w.mergePage(pages[n], ids[:count], ledgers[:count], contents[n], write)
		ids, ledgers = ids[count:], ledgers[count:]
	}
	w.metrics.merged.Add(float64(len(numbers)))
	return pages[len(numbers):], err
}

func (w *workspace) mergePage(page touchedPage, ids []string, ledgers [][]byte, content []byte, write *state.Merge) (err error) {
	if w.entries, err = roster.ReadFrom(w.entries[:0], content, w.summary.Floor); err != nil {
		return err
	}
	if len(w.entries) > 0 {
		sorted := slices.Sorted(slices.Values(ids))
		w.entries = slices.DeleteFunc(w.entries, func(e roster.Entry) bool {
			_, replaced := slices.BinarySearch(sorted, e.Student)
			return replaced
		})
	}
	w.rows = w.rows[:0]
	erasure := false
	for n, id := range ids {
		from := len(w.arena)
		if err := w.fold(id, ledgers[n], w.pile.Facts(page.students[n])); err != nil {
			return err
		}
		if facts := w.history.Facts(); len(facts) > 0 {
			w.arena = w.codec.Encode(w.arena, facts)
		} else {
			erasure = true
		}
		if stored := w.arena[from:]; !bytes.Equal(stored, ledgers[n]) {
			write.PutLedger(id, stored)
		}
		w.entries = w.appendRows(w.entries, id)
	}
	from := len(w.arena)
	// The scorer must hear of an erasure even if the page is the same: it may hold the student's old flag.
	if w.arena = roster.AppendPage(w.arena, w.entries); erasure || !bytes.Equal(w.arena[from:], content) {
		write.PutPage(page.number, w.arena[from:], len(ids) > 0)
	}
	return nil
}

// fold loads the history that a ledger and some news make, and keeps the summary in step.
func (w *workspace) fold(id string, stored []byte, news []student.Fact) (err error) {
	if len(stored) > 0 {
		if w.facts, err = w.codec.Decode(w.facts[:0], stored); err != nil {
			return err
		}
		w.history.Load(w.facts)
		w.summary.Count(id, w.history, -1)
		w.facts = append(w.facts, news...)
		news = w.facts
	}
	w.history.Load(news)
	w.summary.Count(id, w.history, +1)
	return nil
}

// appendRows appends the loaded student's rows that a boundary may yet score.
func (w *workspace) appendRows(entries []roster.Entry, id string) []roster.Entry {
	for i, period := range w.history.Periods() {
		if period.OnRoster && period.Term >= w.summary.Floor {
			row, from := w.history.Row(id, i, student.Latest), len(w.rows)
			w.rows = roster.Pack(w.rows, &row)
			entries = append(entries, roster.Entry{Student: id, Moment: period.Moment, Packed: w.rows[from:]})
		}
	}
	return entries
}

// remakePages builds a shard's pages and summary afresh from its ledgers, after the rules have changed.
func (w *workspace) remakePages(ctx context.Context, shard int, meta state.Meta) error {
	if _, err := w.Journal.Sync(ctx); err != nil {
		return err
	}
	w.summary, w.rows = roster.NewSummary(w.Config.Rules, w.stamp), nil
	w.summary.Floor = max(w.openTerm(), 0)
	var entries [ledger.PagesPerShard][]roster.Entry
	err := w.Store.EachLedger(ctx, shard, func(id string, stored []byte) (err error) {
		if w.facts, err = w.codec.Decode(w.facts[:0], stored); err != nil {
			return err
		}
		w.history.Load(w.facts)
		w.summary.Count(id, w.history, +1)
		at := ledger.PageOf(id) % ledger.PagesPerShard
		entries[at] = w.appendRows(entries[at], id)
		return nil
	})
	if err != nil {
		return err
	}
	write := &state.Merge{Summary: w.summary.Marshal()}
	for at := range entries {
		write.PutPage(shard*ledger.PagesPerShard+at, roster.AppendPage(nil, entries[at]), true)
	}
	w.rows = nil
	_, err = w.Store.Merge(ctx, shard, meta.Version, write)
	return err
}
