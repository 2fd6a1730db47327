package scorer

import (
	"context"

	"termrisk/consumers/journal"
	"termrisk/consumers/snapshot"
	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// peopleMover tells the compactors when the facts of merged ids may move: once every record that was read
// without knowing of the merge is in its old id's ledger. Later ones go to the present id by themselves.
type peopleMover struct {
	summarizer snapshot.Summarizer
	journal    *journal.Journal
	fenced     *state.FencedStore
	barriers   *barrierWaiter
	wakeAll    func(context.Context)

	barrier *barrier
}

// step moves things on as far as it can, and reports whether any shard has yet to carry out a merge.
func (m *peopleMover) step(ctx context.Context, metas *state.Metas) (merging bool, err error) {
	view := m.journal.View()
	differ, err := m.summarizer.Compare(view, metas)
	if err != nil || differ.Merging == 0 {
		m.barrier = nil
		return false, err
	}
	if metas.AllMovable(view.PeopleVersion()) {
		return true, nil
	}
	if m.barrier == nil {
		if m.barrier, err = m.barriers.set(ctx, kafkaio.Stable); err != nil {
			return true, err
		}
	}
	if passed, err := m.barriers.passed(ctx, m.barrier, metas); err != nil || !passed {
		return true, err
	}
	version := m.barrier.view.PeopleVersion()
	m.barrier = nil
	if err := m.fenced.SetMovable(ctx, version); err != nil {
		return true, err
	}
	m.wakeAll(ctx)
	return true, nil
}
