package compact

import (
	"bytes"
	"context"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"termrisk/consumers/journal"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// studentsInWrite keeps writes small, because Redis does nothing else while it runs one.
const studentsInWrite = 2000

// worker does one job at a time, and keeps its memory between them. Merging the same blocks again
// changes nothing, so a job can stop anywhere.
type worker struct {
	rules       *student.Rules
	rulesHash   string
	store       *state.Store
	journal     *journal.Journal
	mergedPages prometheus.Counter

	names   *student.Names
	news    *ledger.FactsByStudent // from the inbox
	loader  *ledger.Loader
	view    *journal.View
	summary *roster.Summary
	entries []roster.Entry
	arena   []byte // the ledgers and pages of one write
	rows    []byte // the packed rows of one page
}

func newWorker(rules *student.Rules, rulesHash string, store *state.Store, j *journal.Journal, mergedPages prometheus.Counter) *worker {
	names := student.NewNames(rules)
	return &worker{
		rules: rules, rulesHash: rulesHash, store: store, journal: j, mergedPages: mergedPages,
		names: names, news: ledger.NewFactsByStudent(names), loader: ledger.NewLoader(rules, names),
	}
}

func (w *worker) run(ctx context.Context, shard int, job job, meta state.Meta) (err error) {
	w.names.Reset()
	if w.summary, err = roster.ReadSummary(meta.Summary, w.rules, w.rulesHash); err != nil {
		return err
	}
	w.view = w.journal.View()
	if job == remakePages || job == movePeople || w.view.PeopleEntries < w.summary.PeopleEntries {
		if w.view, err = w.journal.Sync(ctx); err != nil {
			return err
		}
	}
	switch job {
	case remakePages:
		return w.remakePages(ctx, shard, meta, nil)
	case movePeople:
		return w.movePeople(ctx, shard, meta)
	}
	return w.merge(ctx, shard, job, meta)
}

func (w *worker) merge(ctx context.Context, shard int, job job, meta state.Meta) error {
	inbox, finish, err := w.loadInbox(ctx, shard, job, meta)
	if err != nil {
		return err
	}
	pages, version := w.pagesToMerge(shard, job), meta.Version
	for {
		write := &state.Merge{Inbox: inbox}
		if pages, err = w.mergeSome(ctx, shard, pages, write); err != nil {
			return err
		}
		write.Summary = w.summary.Marshal()
		if len(pages) == 0 {
			write.Finish = finish
		}
		if version, err = w.store.Merge(ctx, shard, version, write); err != nil || len(pages) == 0 {
			return err
		}
	}
}

// loadInbox unpacks the blocks that a job covers into w.news, and says what to do with them at its end.
func (w *worker) loadInbox(ctx context.Context, shard int, job job, meta state.Meta) (state.Inbox, state.Finish, error) {
	from, finish := int64(0), state.Trim
	if job == mergeUrgent {
		from, finish = meta.Seen-meta.Trimmed, state.Seen
	}
	inbox, err := w.store.Inbox(ctx, shard, from)
	if err != nil {
		return inbox, finish, err
	}
	if len(inbox.Blocks) == 0 {
		finish = state.NotYet
	}
	err = w.news.Load(inbox.Blocks)
	inbox.Blocks = nil // to free them
	return inbox, finish, err
}

// touchedPage is a page, and those of its students who have news, as positions in worker.news.
type touchedPage struct {
	number   int
	students []int
}

func (w *worker) pagesToMerge(shard int, job job) (pages []touchedPage) {
	var students [ledger.PagesPerShard][]int
	for i, id := range w.news.Students {
		if job == mergeAll || w.view.CanMoveScore(w.news.Facts(i)) {
			at := ledger.PageOf(id) % ledger.PagesPerShard
			students[at] = append(students[at], i)
		}
	}
	dropPastTerms := job == mergeAll && w.summary.Floor < w.view.EarliestScorable()
	if dropPastTerms {
		w.summary.Floor = w.view.EarliestScorable()
	}
	for at, number := range ledger.PagesOf(shard) {
		if dropPastTerms || len(students[at]) > 0 {
			pages = append(pages, touchedPage{number: number, students: students[at]})
		}
	}
	return pages
}

// mergeSome fills one write from the first pages, and returns the rest.
func (w *worker) mergeSome(ctx context.Context, shard int, pages []touchedPage, write *state.Merge) (rest []touchedPage, err error) {
	var ids []string
	var numbers []int
	for _, page := range pages {
		if len(ids) >= studentsInWrite {
			break
		}
		for _, i := range page.students {
			ids = append(ids, w.news.Students[i])
		}
		numbers = append(numbers, page.number)
	}
	w.mergedPages.Add(float64(len(numbers)))
	ledgers, contents, err := w.store.Read(ctx, shard, ids, numbers)
	if err != nil {
		return nil, err
	}
	w.arena = w.arena[:0]
	for n, content := range contents {
		count := len(pages[n].students)
		if err := w.mergePage(pages[n], ids[:count], ledgers[:count], content, write); err != nil {
			return nil, err
		}
		ids, ledgers = ids[count:], ledgers[count:]
	}
	return pages[len(numbers):], nil
}

func (w *worker) mergePage(page touchedPage, ids []string, ledgers [][]byte, content []byte, write *state.Merge) error {
	if err := w.keepOthersRows(content, ids); err != nil {
		return err
	}
	w.rows = w.rows[:0]
	anyErased := false
	for n, id := range ids {
		merged, err := w.mergeLedger(id, ledgers[n], w.news.Facts(page.students[n]))
		if err != nil {
			return err
		}
		if !bytes.Equal(merged, ledgers[n]) {
			write.PutLedger(id, merged)
		}
		anyErased = anyErased || len(merged) == 0
		w.entries = w.appendRows(w.entries, id)
	}
	from := len(w.arena)
	w.arena = roster.AppendPage(w.arena, w.entries)
	// The scorer must hear of an erasure even if the page is the same: it may hold the student's old flag.
	if merged := w.arena[from:]; anyErased || !bytes.Equal(merged, content) {
		write.PutPage(page.number, merged, len(ids) > 0)
	}
	return nil
}

// keepOthersRows starts w.entries with a page's rows, less those of some students and of past terms.
func (w *worker) keepOthersRows(content []byte, ids []string) (err error) {
	if w.entries, err = roster.ReadFrom(w.entries[:0], content, w.summary.Floor); err != nil || len(w.entries) == 0 {
		return err
	}
	sorted := slices.Sorted(slices.Values(ids))
	w.entries = slices.DeleteFunc(w.entries, func(e roster.Entry) bool {
		_, replaced := slices.BinarySearch(sorted, e.Student)
		return replaced
	})
	return nil
}

// mergeLedger loads the history that a ledger and some news make, and keeps the summary in step. It
// returns the new ledger, which is empty after an erasure.
func (w *worker) mergeLedger(id string, stored []byte, news []student.Fact) ([]byte, error) {
	history := w.loader.History
	if len(stored) == 0 {
		history.Load(news)
	} else {
		if err := w.loader.Load(stored, nil); err != nil {
			return nil, err
		}
		countStudent(w.summary, w.view, id, history, -1)
		w.loader.Add(news...)
	}
	countStudent(w.summary, w.view, id, history, +1)
	from := len(w.arena)
	w.arena = w.loader.AppendLedger(w.arena)
	return w.arena[from:], nil
}

// appendRows appends the loaded student's rows that a boundary may yet score.
func (w *worker) appendRows(entries []roster.Entry, id string) []roster.Entry {
	if w.view.IsMergedBy(id, w.summary.PeopleEntries) {
		return entries
	}
	history := w.loader.History
	for i, period := range history.Periods() {
		if period.OnRoster && period.Term >= w.summary.Floor {
			row := history.Row(id, i, student.Latest)
			from := len(w.rows)
			w.rows = roster.Pack(w.rows, &row)
			entries = append(entries, roster.Entry{Student: id, Moment: row.Moment, Packed: w.rows[from:]})
		}
	}
	return entries
}
