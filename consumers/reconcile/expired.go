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
	known, hasRecentScore, err := r.scoredStudents(slices.Concat(histories...))
	if err != nil {
		return err
	}
	for _, page := range pages {
		known = slices.AppendSeq(known, maps.Keys(r.Publisher.Page(page)))
	}
	slices.Sort(known)
	isGone := map[string]bool{}
	err = eachLedger(ctx, r.Store, r.Fenced, slices.Compact(known), func(id string, stored []byte) error {
		if len(stored) == 0 && !hasRecentScore[id] { // or their facts were lost, and their scores are all that is left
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

// scoredStudents lists whom some chunks have entries for, and marks those with a score in a term that retention keeps whole.
func (r *Reconciler) scoredStudents(chunks [][]byte) (ids []string, isRecent map[string]bool, err error) {
	view := r.Journal.View()
	firstWholeTerm := r.Rules.Calendar.Find(view.Expired.Before)
	isRecent = map[string]bool{}
	for _, stored := range chunks {
		chunk, err := history.Read(stored)
		if err != nil {
			return nil, nil, err
		}
		run := view.RunOf(chunk.Run)
		isKept := run != nil && run.Moment(r.Rules.Calendar).Term >= firstWholeTerm
		for _, entry := range chunk.Entries {
			isRecent[entry.Student] = isRecent[entry.Student] || isKept && len(entry.Packed) > 0
		}
	}
	return slices.Collect(maps.Keys(isRecent)), isRecent, nil
}
