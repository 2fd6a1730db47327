package live

import (
	"context"
	"fmt"
	"slices"
	"time"

	"termrisk/consumers"
	"termrisk/consumers/journal"
	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// horizon is the term that was under way retention.years before the open term began. Students with no
// trace in it or since are expired. A clock that is wrong or a term opened early cannot bring it forward,
// and the term before the open one, which a boundary looks at, always stays whole.
func (r *Reader) horizon(view *journal.View, now time.Time) int {
	calendar, open := r.rules.Calendar, r.openTerm(view)
	if r.Config.Retention.Years == 0 || open == student.NoTerm {
		return 0
	}
	cutoff := slices.MinFunc([]time.Time{now, calendar.Terms[open].Starts}, time.Time.Compare).AddDate(-r.Config.Retention.Years, 0, 0)
	term := calendar.Previous(open)
	for term > 0 && calendar.Terms[term].Starts.After(cutoff) {
		term--
	}
	return max(term, 0)
}

// longGone reports whether nothing is known of the loaded student in a term or since. A term that is no
// longer declared could be any, so it counts.
func (l *loader) longGone(horizon int) bool {
	starts := l.rules.Calendar.Terms[horizon].Starts
	return !slices.ContainsFunc(l.history.Facts(), func(f student.Fact) bool {
		if f.Kind == student.KindInvoice {
			return f.Value >= student.DayNumber(starts) || !f.Undated && f.Time >= starts.UnixNano()
		}
		term := l.names.Term(f.Term)
		return term == student.NoTerm || term >= horizon
	})
}

// Expire deletes the facts and the score history of students who are long gone, and counts them. It
// can stop anywhere, and be run again.
func (r *Reader) Expire(ctx context.Context, now time.Time) (students int, err error) {
	view, err := r.Journal.Sync(ctx)
	if err != nil {
		return 0, err
	}
	horizon, l := r.horizon(view, now), r.newLoader()
	for shard := 0; horizon > 0 && shard < ledger.Shards; shard++ {
		count, err := l.expireShard(ctx, shard, horizon)
		if students += count; err == nil {
			err = r.trimHistory(ctx, shard)
		}
		if err != nil {
			return students, fmt.Errorf("expiring students: %w", err)
		}
	}
	return students, nil
}

// expireShard is a merge like any other: if facts are merged while it looks, Redis refuses its writes.
func (l *loader) expireShard(ctx context.Context, shard, horizon int) (expired int, err error) {
	const studentsInWrite = 2000
	metas, err := l.Store.Metas(ctx)
	if err != nil {
		return 0, err
	}
	meta, stamp := metas[shard], roster.RulesHash(l.rules)
	summary, err := roster.ReadSummary(meta.Summary, l.rules, stamp)
	switch {
	case err != nil || meta.Version == "":
		return 0, err
	case summary.RulesHash != stamp:
		return 0, consumers.ErrOtherRules
	case meta.Merged < meta.Appended || summary.Floor < horizon: // its pages may still hold their rows
		return 0, state.ErrConflict
	}
	var writes []*state.Merge
	l.names.Reset()
	err = l.Store.EachLedger(ctx, shard, func(id string, stored []byte) error {
		if err := l.load(id, stored); err != nil || !l.longGone(horizon) {
			return err
		}
		if expired%studentsInWrite == 0 {
			writes = append(writes, &state.Merge{})
		}
		expired++
		summary.Count(id, l.history, -1)
		write := writes[len(writes)-1]
		write.PutLedger(id, nil)
		write.Summary = summary.Marshal()
		return nil
	})
	if err == nil && expired > 0 {
		err = l.noteExpiry(ctx, horizon)
	}
	for version := meta.Version; err == nil && len(writes) > 0; writes = writes[1:] {
		version, err = l.Store.Merge(ctx, shard, version, writes[0])
	}
	if err != nil {
		return 0, err
	}
	return expired, nil
}

// noteExpiry journals what later readers must allow for, before anything is deleted.
func (r *Reader) noteExpiry(ctx context.Context, horizon int) error {
	view := r.Journal.View()
	summary, err := r.Summary(ctx, view)
	if err != nil {
		return err
	}
	before, err := r.expiry(view)
	if err != nil {
		return err
	}
	terms := r.rules.Calendar.Terms
	next := &journal.Expiry{Before: terms[max(horizon, before.before)].ID, FirstTerm: terms[max(summary.FirstTerm(), 0)].ID}
	if view.Expired != nil && *view.Expired == *next {
		return nil
	}
	return r.Write(ctx, journal.Entry{Expired: next})
}

// trimHistory drops the scores of students who have no ledger. Whoever has a score has had a ledger,
// so reading the scores first spares a student who has only just arrived.
func (r *Reader) trimHistory(ctx context.Context, shard int) error {
	for page := shard * ledger.PagesPerShard; page < (shard+1)*ledger.PagesPerShard; page++ {
		histories, err := r.Store.History(ctx, page)
		if err != nil {
			return err
		}
		gone, err := r.withoutLedger(ctx, shard, histories[0])
		for i := 0; err == nil && len(gone) > 0 && i < len(histories[0]); i++ {
			var kept [][]byte
			var dropped bool
			if kept, dropped, err = history.Without(histories[0][i:i+1], func(id []byte, _ int64) bool { return gone[string(id)] }); dropped {
				err = r.Store.SwapChunk(ctx, page, histories[0][i], kept)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) withoutLedger(ctx context.Context, shard int, chunks [][]byte) (map[string]bool, error) {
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
	ledgers, _, err := r.Store.Read(ctx, shard, ids, nil)
	gone := map[string]bool{}
	for i, stored := range ledgers {
		if len(stored) == 0 {
			gone[ids[i]] = true
		}
	}
	return gone, err
}
