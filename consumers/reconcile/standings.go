package reconcile

import (
	"context"
	"slices"

	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// standingReader finds out why students are off the roster, which their pages no longer say.
type standingReader struct {
	rules  *student.Rules
	store  *state.Store
	fenced *state.FencedStore
}

func (r *standingReader) read(ctx context.Context, ids []string, term int) (map[string]student.Standing, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	standings := make(map[string]student.Standing, len(ids))
	loader := ledger.NewLoader(r.rules, student.NewNames(r.rules))
	err := eachLedger(ctx, r.store, r.fenced, ids, func(id string, stored []byte) error {
		err := loader.Load(stored, nil)
		standings[id] = loader.History.Standing(term)
		return err
	})
	return standings, err
}

// eachLedger passes visit some students' ledgers, which are empty if they have none. It fails if Redis has
// lost any write since the scorer took its pages, as a ledger might then lack a death.
func eachLedger(ctx context.Context, store *state.Store, fenced *state.FencedStore, ids []string, visit func(id string, stored []byte) error) error {
	const studentsInRead = 2000
	var byShard [ledger.Shards][]string
	for _, id := range ids {
		shard := ledger.ShardOf([]byte(id))
		byShard[shard] = append(byShard[shard], id)
	}
	for shard, ids := range byShard {
		for some := range slices.Chunk(ids, studentsInRead) {
			ledgers, _, err := store.Read(ctx, shard, some, nil)
			if err != nil {
				return err
			}
			for i, stored := range ledgers {
				if err := visit(some[i], stored); err != nil {
					return err
				}
			}
		}
	}
	_, err := fenced.Metas(ctx)
	return err
}
