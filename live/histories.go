package live

import (
	"bytes"
	"context"
	"slices"

	"termrisk/consumers/journal"
	"termrisk/internal/parallel"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// loader puts students' facts together from their ledgers and what still waits in the inbox. The inbox
// is read first: a merge in between then gives facts twice, which is harmless, and never loses any.
type loader struct {
	*Reader
	names   *student.Names
	pile    *ledger.FactsByStudent
	codec   *ledger.Codec
	history *student.History
	facts   []student.Fact
	waiting map[string]int // positions in the pile
}

func (r *Reader) newLoader() *loader {
	names := student.NewNames(r.rules)
	return &loader{Reader: r, names: names, pile: ledger.NewFactsByStudent(names), codec: ledger.NewCodec(names), history: student.NewHistory(r.rules, names)}
}

// readInbox unpacks only the blocks that mention some text, which every block does if it is empty.
func (l *loader) readInbox(ctx context.Context, shard int, mention string) error {
	l.names.Reset()
	inbox, err := l.Store.Inbox(ctx, shard, 0)
	if err == nil {
		err = l.pile.Load(slices.DeleteFunc(inbox.Blocks, func(block []byte) bool { return !bytes.Contains(block, []byte(mention)) }))
	}
	l.waiting = make(map[string]int, len(l.pile.Students))
	for i, id := range l.pile.Students {
		l.waiting[id] = i
	}
	return err
}

func (l *loader) load(id string, stored []byte) (err error) {
	if l.facts, err = l.codec.Decode(l.facts[:0], stored); err != nil {
		return err
	}
	if at, waits := l.waiting[id]; waits {
		l.facts = append(l.facts, l.pile.Facts(at)...)
		delete(l.waiting, id)
	}
	l.history.Load(l.facts)
	return nil
}

// one loads one student.
func (l *loader) one(ctx context.Context, id string) error {
	shard := ledger.ShardOf([]byte(id))
	if err := l.readInbox(ctx, shard, id); err != nil {
		return err
	}
	ledgers, _, err := l.Store.Read(ctx, shard, []string{id}, nil)
	if err != nil {
		return err
	}
	return l.load(id, ledgers[0])
}

// each loads a shard's students in turn, but for the erased.
func (l *loader) each(ctx context.Context, view *journal.View, shard int, visit func(id string) error) error {
	if err := l.readInbox(ctx, shard, ""); err != nil {
		return err
	}
	loadAndVisit := func(id string, stored []byte) error {
		if err := l.load(id, stored); err != nil || view.Erased(id) || len(l.history.Facts()) == 0 {
			return err
		}
		return visit(id)
	}
	err := l.Store.EachLedger(ctx, shard, loadAndVisit)
	for _, id := range l.pile.Students {
		if _, unvisited := l.waiting[id]; unvisited && err == nil {
			err = loadAndVisit(id, nil)
		}
	}
	return err
}

// everyStudent is each for every shard. Calls for different shards run at the same time.
func (r *Reader) everyStudent(ctx context.Context, view *journal.View, visit func(l *loader, shard int, id string) error) error {
	return parallel.Try(ledger.Shards, func() func(int) error {
		l := r.newLoader()
		return func(shard int) error {
			return l.each(ctx, view, shard, func(id string) error { return visit(l, shard, id) })
		}
	})
}

// periodIn finds the loaded student's row in a term, or returns -1.
func (l *loader) periodIn(term int) int {
	return slices.IndexFunc(l.history.Periods(), func(p student.Period) bool { return p.Term == term })
}
