package compact

import (
	"context"

	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
)

// remakePages builds a shard's pages and summary afresh from its ledgers, after the rules have changed.
func (w *worker) remakePages(ctx context.Context, shard int, meta state.Meta) error {
	view, err := w.journal.Sync(ctx)
	if err != nil {
		return err
	}
	w.summary = roster.NewSummary(w.rules, w.rulesHash)
	w.summary.Floor = max(view.OpenTerm, 0)
	w.rows = nil
	defer func() { w.rows = nil }() // a whole shard's rows are too many to keep

	var entries [ledger.PagesPerShard][]roster.Entry
	err = w.store.EachLedger(ctx, shard, func(id string, stored []byte) error {
		if err := w.loader.Load(stored, nil); err != nil {
			return err
		}
		w.summary.Count(id, w.loader.History, +1)
		at := ledger.PageOf(id) % ledger.PagesPerShard
		entries[at] = w.appendRows(entries[at], id)
		return nil
	})
	if err != nil {
		return err
	}
	write := &state.Merge{Summary: w.summary.Marshal()}
	for at, number := range ledger.PagesOf(shard) {
		write.PutPage(number, roster.AppendPage(nil, entries[at]), true)
	}
	_, err = w.store.Merge(ctx, shard, meta.Version, write)
	return err
}
