package compact

import (
	"context"
	"maps"
	"slices"

	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
)

// remakePages builds a shard's pages and summary afresh from its ledgers, in one write. On the way it gives
// students the ledgers that are moved to them, and deletes those of erased students.
func (w *worker) remakePages(ctx context.Context, shard int, meta state.Meta, moved map[string][]oldLedger) error {
	before := w.summary
	w.summary = roster.NewSummary(w.rules, w.rulesHash)
	w.summary.Floor = w.view.EarliestScorable()
	w.summary.PeopleEntries = before.PeopleEntries
	w.summary.Expired = before.Expired
	w.rows = nil
	defer func() { w.rows = nil }() // a whole shard's rows are too many to keep

	write := &state.Merge{}
	var entries [ledger.PagesPerShard][]roster.Entry
	remake := func(id string, stored []byte) error {
		others := moved[id]
		delete(moved, id)
		if w.view.IsErased(id) {
			write.PutLedger(id, nil)
			return nil
		}
		if err := w.loader.Load(stored, nil); err != nil {
			return err
		}
		for _, old := range others {
			if err := w.loader.AddFrom(w.names.Intern([]byte(old.id)), old.stored); err != nil {
				return err
			}
		}
		if len(others) > 0 {
			write.PutLedger(id, w.loader.AppendLedger(nil))
		}
		countStudent(w.summary, w.view, id, w.loader.History, +1)
		at := ledger.PageOf(id) % ledger.PagesPerShard
		entries[at] = w.appendRows(entries[at], id)
		return nil
	}
	if err := w.store.EachLedger(ctx, shard, remake); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(moved)) { // who have no ledger of their own
		if err := remake(id, nil); err != nil {
			return err
		}
	}
	write.Summary = w.summary.Marshal()
	for at, number := range ledger.PagesOf(shard) {
		write.PutPage(number, roster.AppendPage(nil, entries[at]), true)
	}
	_, err := w.store.Merge(ctx, shard, meta.Version, write)
	return err
}
