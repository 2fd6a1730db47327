package query

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"termrisk/consumers/journal"
	"termrisk/internal/parallel"
	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// Loaded is one student's stored facts. It is valid until the next student is loaded.
type Loaded struct {
	ID    string
	Shard int
	Names *student.Names
	*ledger.Loader
}

// periodIn finds the student's row in a term, or returns -1.
func (l *Loaded) periodIn(term int) int {
	return slices.IndexFunc(l.History.Periods(), func(p student.Period) bool { return p.Term == term })
}

// EachStudent loads every student who is not erased. Calls of visit for different shards run at the same time.
func (r *Reader) EachStudent(ctx context.Context, view *journal.View, visit func(*Loaded) error) error {
	return parallel.Try(ledger.Shards, func() func(int) error {
		l := newLoader(r.rules, r.store)
		return func(shard int) error { return l.each(ctx, view, shard, visit) }
	})
}

// IsStored reports whether Redis has any fact or score of a student, erased or not, under any of their ids.
func (r *Reader) IsStored(ctx context.Context, id string) (bool, error) {
	view, err := r.journal.Sync(ctx)
	if err != nil {
		return false, err
	}
	for _, id := range append(view.IDsOf(r.CanonicalID(id)), strings.TrimSpace(id)) { // it may be an alias that is no merge yet
		if isStored, err := r.isStoredUnder(ctx, id); isStored || err != nil {
			return isStored, err
		}
	}
	return false, nil
}

func (r *Reader) isStoredUnder(ctx context.Context, id string) (bool, error) {
	loaded, err := newLoader(r.rules, r.store).one(ctx, id)
	if err != nil {
		return false, err
	}
	histories, err := r.store.History(ctx, ledger.PageOf(id))
	if err != nil {
		return false, err
	}
	scored, err := history.Students(histories[0])
	return slices.Contains(scored, id) || len(loaded.History.Facts()) > 0, err
}

// loader puts students' facts together from their ledgers and what still waits in the inbox. The inbox
// is read first: a merge in between then gives facts twice, which is harmless, and never loses any.
type loader struct {
	store   *state.Store
	loaded  Loaded
	inbox   *ledger.FactsByStudent
	waiting map[string]int // the students of the inbox who have not been loaded, and their positions in it
}

func newLoader(rules *student.Rules, store *state.Store) *loader {
	names := student.NewNames(rules)
	return &loader{store: store, loaded: Loaded{Names: names, Loader: ledger.NewLoader(rules, names)}, inbox: ledger.NewFactsByStudent(names)}
}

// readInbox unpacks only the blocks that mention some text, which every block does if it is empty.
func (l *loader) readInbox(ctx context.Context, shard int, mention string) error {
	l.loaded.Shard = shard
	l.loaded.Names.Reset()
	inbox, err := l.store.Inbox(ctx, shard, 0)
	if err != nil {
		return err
	}
	blocks := slices.DeleteFunc(inbox.Blocks, func(block []byte) bool { return !bytes.Contains(block, []byte(mention)) })
	if err := l.inbox.Load(blocks); err != nil {
		return err
	}
	l.waiting = make(map[string]int, len(l.inbox.Students))
	for i, id := range l.inbox.Students {
		l.waiting[id] = i
	}
	return nil
}

func (l *loader) load(id string, stored []byte) error {
	var newer []student.Fact
	if at, waits := l.waiting[id]; waits {
		newer = l.inbox.Facts(at)
		delete(l.waiting, id)
	}
	l.loaded.ID = id
	return l.loaded.Load(stored, newer)
}

func (l *loader) one(ctx context.Context, id string) (*Loaded, error) {
	shard := ledger.ShardOf([]byte(id))
	if err := l.readInbox(ctx, shard, id); err != nil {
		return nil, err
	}
	ledgers, _, err := l.store.Read(ctx, shard, []string{id}, nil)
	if err != nil {
		return nil, err
	}
	return &l.loaded, l.load(id, ledgers[0])
}

// each loads a shard's students in turn, but for the erased, and for old ids.
func (l *loader) each(ctx context.Context, view *journal.View, shard int, visit func(*Loaded) error) error {
	if err := l.readInbox(ctx, shard, ""); err != nil {
		return err
	}
	loadAndVisit := func(id string, stored []byte) error {
		if err := l.load(id, stored); err != nil || view.IsErased(id) || view.Canonical(id) != id || len(l.loaded.History.Facts()) == 0 {
			return err
		}
		return visit(&l.loaded)
	}
	if err := l.store.EachLedger(ctx, shard, loadAndVisit); err != nil {
		return err
	}
	for _, id := range l.inbox.Students {
		if _, hasNoLedger := l.waiting[id]; hasNoLedger {
			if err := loadAndVisit(id, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
