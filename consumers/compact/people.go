package compact

import (
	"context"
	"slices"

	"termrisk/consumers/journal"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// movePeople carries out the merges that a shard has not. Its students get the facts of their old ids, and
// its old ids stop making rows. An old id keeps its ledger, for a shard that has to move the facts again.
func (w *worker) movePeople(ctx context.Context, shard int, meta state.Meta) error {
	done := w.summary.PeopleEntries
	w.summary.PeopleEntries = w.view.PeopleEntries
	pagesChange := done > w.view.PeopleEntries || w.view.HasHashedErasures()
	var oldIDs [ledger.Shards][]string // of this shard's students, by their own shard
	seen := map[string]bool{}
	for _, merge := range w.view.MergesSince(done) {
		pagesChange = pagesChange || ledger.ShardOf([]byte(merge.Old)) == shard
		if ledger.ShardOf([]byte(merge.New)) != shard || seen[merge.New] {
			continue
		}
		seen[merge.New] = true
		for _, old := range w.view.IDsOf(merge.New)[1:] {
			from := ledger.ShardOf([]byte(old))
			oldIDs[from] = append(oldIDs[from], old)
		}
	}
	moved, err := w.readOldLedgers(ctx, &oldIDs)
	if err != nil {
		return err
	}
	if pagesChange || len(moved) > 0 {
		return w.remakePages(ctx, shard, meta, moved)
	}
	_, err = w.store.Merge(ctx, shard, meta.Version, &state.Merge{Summary: w.summary.Marshal()})
	return err
}

type oldLedger struct {
	id     string
	stored []byte
}

// readOldLedgers returns the ledgers of some old ids, by the id that their student has now.
func (w *worker) readOldLedgers(ctx context.Context, byShard *[ledger.Shards][]string) (map[string][]oldLedger, error) {
	moved := map[string][]oldLedger{}
	for shard, ids := range byShard {
		for some := range slices.Chunk(ids, studentsInWrite) {
			ledgers, err := w.store.ReadMovable(ctx, shard, some, w.view.PeopleVersion())
			if err != nil {
				return nil, err
			}
			for i, stored := range ledgers {
				if present := w.view.Canonical(some[i]); len(stored) > 0 {
					moved[present] = append(moved[present], oldLedger{id: some[i], stored: stored})
				}
			}
		}
	}
	return moved, nil
}

// countStudent is Summary.Count, but for an old id, whose facts are counted under the present one.
func countStudent(summary *roster.Summary, view *journal.View, id string, history *student.History, sign int) {
	if !view.IsMergedBy(id, summary.PeopleEntries) {
		summary.Count(id, history, sign)
	}
}
