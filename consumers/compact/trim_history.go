package compact

import (
	"context"
	"slices"

	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
)

// trimHistory drops the scores of a shard's students who have no ledger.
func trimHistory(ctx context.Context, store *state.Store, shard int) error {
	for _, page := range ledger.PagesOf(shard) {
		if err := trimPageHistory(ctx, store, shard, page); err != nil {
			return err
		}
	}
	return nil
}

// Whoever has a score has had a ledger, so reading the scores first spares a student who has only just arrived.
func trimPageHistory(ctx context.Context, store *state.Store, shard, page int) error {
	histories, err := store.History(ctx, page)
	if err != nil {
		return err
	}
	chunks := histories[0]
	gone, err := studentsWithoutLedger(ctx, store, shard, chunks)
	if err != nil || len(gone) == 0 {
		return err
	}
	isGone := func(id []byte, _ int64) bool { return gone[string(id)] }
	for _, chunk := range chunks {
		kept, dropped, err := history.Without([][]byte{chunk}, isGone)
		if dropped {
			err = store.SwapChunk(ctx, page, chunk, kept)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func studentsWithoutLedger(ctx context.Context, store *state.Store, shard int, chunks [][]byte) (map[string]bool, error) {
	var ids []string
	for _, stored := range chunks {
		chunk, err := history.Read(stored)
		if err != nil {
			return nil, err
		}
		for i := range chunk.Entries {
			ids = append(ids, chunk.Entries[i].Student)
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	ledgers, _, err := store.Read(ctx, shard, ids, nil)
	gone := map[string]bool{}
	for i, stored := range ledgers {
		if len(stored) == 0 {
			gone[ids[i]] = true
		}
	}
	return gone, err
}
