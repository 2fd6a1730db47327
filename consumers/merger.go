package consumers

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
)

// merger decides when this replica's shards are merged. A merge rewrites the ledger of every student
// that it touches, so it pays to let facts gather, unless they can move a flag or someone is waiting.
type merger struct {
	*Service
	shards  [ledger.Shards]watchedShard
	running sync.WaitGroup
	// Urgent merges have places of their own, so that they never queue behind large ones.
	large, small chan struct{}
	workspaces   sync.Pool // which lets their memory go when they lie idle
	failure      atomic.Pointer[error]
}

type watchedShard struct {
	busy                      atomic.Bool
	appended, behind, trimmed int64
	grewAt, behindAt          time.Time
	waitingSince              time.Time
	version                   string
	summary                   *roster.Summary
}

// job is a kind of merge.
type job int

const (
	noJob job = iota
	mergeUrgent
	mergeAll
	remakePages
)

const (
	mergeAtBytes = 16 << 20 // about two million facts, which take 120 MB unpacked
	mergeAtAge   = 30 * time.Second
	quietAfter   = 300 * time.Millisecond
	backlogEnds  = time.Second
)

func newMerger(s *Service) *merger {
	const mostLarge = 4 // each may hold a whole inbox, unpacked
	m := &merger{Service: s, large: make(chan struct{}, min(s.workers, mostLarge)), small: make(chan struct{}, 2)}
	m.workspaces.New = func() any { return newWorkspace(s) }
	return m
}

func (m *merger) step(ctx context.Context) (pause, error) {
	var free [ledger.Shards]bool // noted first, so that no job starts from what was read during the last
	for shard := range free {
		free[shard] = !m.shards[shard].busy.Load()
	}
	jobs, metas, wait, err := m.plan(ctx)
	if err != nil {
		return idle, err
	}
	for shard, job := range jobs {
		if job != noJob && free[shard] {
			m.start(ctx, shard, job, metas[shard])
		}
	}
	if failure := m.failure.Swap(nil); failure != nil {
		return wait, *failure
	}
	return wait, nil
}

// start runs a job if there is a place for it. If not, the end of another job rings the bell.
func (m *merger) start(ctx context.Context, shard int, job job, meta state.Meta) {
	places := m.large
	if job == mergeUrgent {
		places = m.small
	}
	select {
	case places <- struct{}{}:
		m.shards[shard].busy.Store(true)
		m.running.Go(func() {
			w := m.workspaces.Get().(*workspace)
			if err := w.run(ctx, shard, job, meta); err != nil {
				m.failure.Store(&err)
				soon.take(ctx, nil)
			}
			m.workspaces.Put(w)
			<-places
			m.shards[shard].busy.Store(false)
			m.ring(ctx)
		})
	default:
	}
}

func (m *merger) plan(ctx context.Context) (jobs [ledger.Shards]job, metas *state.Metas, wait pause, err error) {
	if metas, err = m.Store.Metas(ctx); err != nil {
		return jobs, nil, idle, err
	}
	wait = idle
	full := map[string]bool{}
	for shard := range metas {
		meta, w := &metas[shard], &m.shards[shard]
		if w.summary == nil || w.version != meta.Version {
			if w.summary, err = roster.ReadSummary(meta.Summary, m.Config.Rules, m.stamp); err != nil {
				w.summary = nil
				return jobs, nil, idle, err
			}
		}
		w.watch(meta, m.now())
		for _, id := range w.summary.Full {
			full[id] = true
		}
		if m.mine(shard) {
			if jobs[shard] = m.due(w, meta); meta.Appended > meta.Merged {
				wait = pause{length: quietAfter / 2}
			}
		}
	}
	m.full.Store(&full)
	return jobs, metas, wait, nil
}

func (w *watchedShard) watch(meta *state.Meta, now time.Time) {
	if meta.Appended != w.appended {
		w.grewAt = now
	}
	if meta.Behind != w.behind {
		w.behindAt = now
	}
	if meta.Merged >= w.appended || meta.Trimmed != w.trimmed {
		w.waitingSince = now
	}
	w.appended, w.behind, w.trimmed, w.version = meta.Appended, meta.Behind, meta.Trimmed, meta.Version
}

func (m *merger) due(w *watchedShard, meta *state.Meta) job {
	now, floor := m.now(), max(m.openTerm(), 0)
	backlog := now.Sub(w.behindAt) < backlogEnds
	switch {
	case w.summary.RulesHash != m.stamp || w.summary.Floor > floor:
		return remakePages
	case meta.Merged >= meta.Appended:
	case meta.Wanted > meta.Merged, meta.InboxBytes >= mergeAtBytes, now.Sub(w.waitingSince) >= mergeAtAge:
		return mergeAll
	case backlog:
		return noJob
	case meta.Urgent > meta.Seen:
		return mergeUrgent
	case now.Sub(w.grewAt) >= quietAfter:
		return mergeAll
	}
	if w.summary.Floor < floor && meta.Version != "" && m.Journal.View().Run == m.Journal.View().Open {
		return mergeAll // to drop the rows of past terms, once the boundary no longer needs the cores
	}
	return noJob
}
