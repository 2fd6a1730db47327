package reconcile

import (
	"context"
	"maps"
	"slices"

	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
)

// ForgetExpired takes the students whom retention has deleted from one shard out of the score history, and
// keeps their sequences without their ids. It reports whether another shard may need the same.
func (r *Reconciler) ForgetExpired(ctx context.Context, metas *state.Metas) (more bool, err error) {
	if r.Journal.View().Expired == nil {
		return false, nil
	}
	done := slices.Clone(r.Publisher.Expired())
	if done == nil {
		done = slices.Repeat([]int{-1}, ledger.Shards)
	}
	for shard := range metas {
		summary, err := roster.ReadSummary(metas[shard].Summary, r.Rules, "")
		if err != nil {
			return false, err
		}
		if summary.Expired != done[shard] {
			done[shard] = summary.Expired
			r.Publisher.SetExpired(done)
			return true, r.forgetExpiredOf(ctx, shard)
		}
	}
	return false, nil
}

func (r *Reconciler) forgetExpiredOf(ctx context.Context, shard int) error {
	pages := ledger.PagesOf(shard)
	histories, err := r.Store.History(ctx, pages...)
	if err != nil {
		return err
	}
	known, err := history.Students(slices.Concat(histories...))
	if err != nil {
		return err
	}
	for _, page := range pages {
		known = slices.AppendSeq(known, maps.Keys(r.Publisher.Page(page)))
	}
	slices.Sort(known)
	isGone := map[string]bool{}
	err = eachLedger(ctx, r.Store, r.Fenced, slices.Compact(known), func(id string, stored []byte) error {
		if len(stored) == 0 {
			isGone[id] = true
		}
		return nil
	})
	if err != nil || len(isGone) == 0 {
		return err
	}
	if err := r.Archive.Drop(ctx, pages, func(id []byte, _ int64) bool { return isGone[string(id)] }); err != nil {
		return err
	}
	return r.Publisher.Forget(ctx, slices.Collect(maps.Keys(isGone)))
}
