package compact

import (
	"context"
	"fmt"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/consumers/snapshot"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// Retention deletes students who are long gone.
type Retention struct {
	Years   int // 0 keeps everyone
	Rules   *student.Rules
	Store   *state.Store
	Journal *journal.Journal
}

// Applies reports whether any term is old enough for its students to expire.
func (r *Retention) Applies(view *journal.View, now time.Time) bool { return r.horizon(view, now) > 0 }

// horizon is the term that was under way Years before the open term began. Students with no trace in
// it or since are expired. A clock that is wrong or a term opened early cannot bring it forward, and
// the term before the open one, which a boundary looks at, always stays whole.
func (r *Retention) horizon(view *journal.View, now time.Time) int {
	if r.Years == 0 || view.OpenTerm == student.NoTerm {
		return 0
	}
	calendar := r.Rules.Calendar
	from := slices.MinFunc([]time.Time{now, calendar.Terms[view.OpenTerm].Starts}, time.Time.Compare)
	cutoff := from.AddDate(-r.Years, 0, 0)
	term := calendar.Previous(view.OpenTerm)
	for term > 0 && calendar.Terms[term].Starts.After(cutoff) {
		term--
	}
	return max(term, 0)
}

// Expire deletes the facts of students who are long gone, and counts them. It
// can stop anywhere, and be run again.
func (r *Retention) Expire(ctx context.Context, now time.Time) (students int, err error) {
	view, err := r.Journal.Sync(ctx)
	if err != nil || !r.Applies(view, now) {
		return 0, err
	}
	for shard := range ledger.Shards {
		count, err := r.expireShard(ctx, shard, r.horizon(view, now))
		students += count
		if err != nil {
			return students, fmt.Errorf("expiring students: %w", err)
		}
	}
	return students, nil
}

// expireShard is a merge like any other: if facts are merged while it looks, Redis refuses its writes.
func (r *Retention) expireShard(ctx context.Context, shard, horizon int) (expired int, err error) {
	metas, err := r.Store.Metas(ctx)
	if err != nil {
		return 0, err
	}
	meta := metas[shard]
	rulesHash := roster.RulesHash(r.Rules)
	summary, err := roster.ReadSummary(meta.Summary, r.Rules, rulesHash)
	switch {
	case err != nil || meta.Version == "":
		return 0, err
	case summary.RulesHash != rulesHash:
		return 0, snapshot.ErrOtherRules
	case meta.Merged < meta.Appended, summary.PeopleEntries != r.Journal.View().PeopleEntries:
		return 0, state.ErrConflict
	case summary.Floor < horizon: // its pages may still hold their rows
		return 0, state.ErrConflict
	}
	writes, expired, err := r.planDeletions(ctx, shard, horizon, summary)
	if err != nil || expired == 0 {
		return 0, err
	}
	if err := r.journalExpiry(ctx, horizon); err != nil {
		return 0, err
	}
	version := meta.Version
	for _, write := range writes {
		if version, err = r.Store.Merge(ctx, shard, version, write); err != nil {
			return 0, err
		}
	}
	return expired, nil
}

// planDeletions returns the writes that delete a shard's long-gone students, each with the summary after it.
func (r *Retention) planDeletions(ctx context.Context, shard, horizon int, summary *roster.Summary) (writes []*state.Merge, students int, err error) {
	names := student.NewNames(r.Rules)
	loader := ledger.NewLoader(r.Rules, names)
	isRecent := func(f student.Fact) bool { return r.isRecent(&f, names, horizon) }
	err = r.Store.EachLedger(ctx, shard, func(id string, stored []byte) error {
		if err := loader.Load(stored, nil); err != nil || slices.ContainsFunc(loader.History.Stored(), isRecent) {
			return err
		}
		if loader.History.AwaitsEnrolment(r.Rules.Calendar.Terms[horizon].Starts) {
			return nil
		}
		if students%studentsInWrite == 0 {
			writes = append(writes, &state.Merge{})
		}
		students++
		summary.Expired++
		countStudent(summary, r.Journal.View(), id, loader.History, -1)
		write := writes[len(writes)-1]
		write.PutLedger(id, nil)
		write.Summary = summary.Marshal()
		return nil
	})
	return writes, students, err
}

// isRecent reports whether a fact is of a term or a later one. A term that is no longer declared could
// be any, so it counts.
func (r *Retention) isRecent(f *student.Fact, names *student.Names, horizon int) bool {
	if !f.Kind.HasTerm() {
		return f.DatesFrom(r.Rules.Calendar.Terms[horizon].Starts)
	}
	term := names.Term(f.Term)
	return term == student.NoTerm || term >= horizon
}

// journalExpiry writes down what later readers must allow for, before anything is deleted.
func (r *Retention) journalExpiry(ctx context.Context, horizon int) error {
	view := r.Journal.View()
	summary, err := snapshot.NewSummarizer(r.Rules).Read(ctx, r.Store, view)
	if err != nil {
		return err
	}
	retained, err := r.Journal.Retained(view)
	if err != nil {
		return err
	}
	terms := r.Rules.Calendar.Terms
	next := &journal.Expiry{Before: terms[max(horizon, retained.FirstWholeTerm)].ID, FirstTerm: terms[max(summary.FirstTerm(), 0)].ID}
	if view.Expired != nil && *view.Expired == *next {
		return nil
	}
	return r.Journal.Write(ctx, journal.Entry{Expired: next})
}
