package consumers

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/student"
	"termrisk/student/roster"
)

// flushAtBytes bounds what a writer holds before it sends.
const flushAtBytes = 8 << 20

// correct rescores the students whose rows have changed, against the open term's frozen thresholds.
func (t *tenure) correct(ctx context.Context, metas *state.Metas) error {
	if t.Journal.View().Run == nil {
		t.noteApplied(metas) // nothing to publish before the first boundary
		return nil
	}
	changed := t.everything
	for shard := range metas {
		changed = changed || metas[shard].Version != t.versions[shard]
	}
	if !changed {
		return nil
	}
	snapshot, err := t.take(ctx, metas, t.everything)
	if err != nil || snapshot == nil {
		return err
	}
	return t.reconcile(ctx, snapshot, nil)
}

func (t *tenure) noteApplied(metas *state.Metas) {
	for shard := range metas {
		t.versions[shard], t.report.Applied[shard] = metas[shard].Version, metas[shard].Merged
	}
}

// pass is one comparison of some pages with what was said.
type pass struct {
	*tenure
	number   int
	view     *journal.View
	run      *journal.Run
	term     int
	scoredBy *scoring.Model
	boundary bool
	salt     uint64 // differs whenever the same row could be judged differently
	scores   *events.Scores
	layout   roster.Layout
	archives []*archivist
}

// reconcile publishes the differences between what the pages and the latest run imply and what was
// said. Boundaries, corrections and recovery are all this one operation. A boundary passes announce,
// which is called as soon as subscribers have everything, ahead of our own bookkeeping.
func (t *tenure) reconcile(ctx context.Context, s *snapshot, announce func() error) error {
	view, err := t.Journal.Sync(ctx) // for every erasure that the pages show
	if err != nil {
		return err
	}
	t.passes++
	t.firstTerm = s.summary.FirstTerm()
	p := &pass{
		tenure: t, number: t.passes, view: view, run: view.Run, term: t.openTerm(), boundary: announce != nil, layout: roster.LayoutOf(t.Config.Rules),
		salt: xxh3.HashString(fmt.Sprint(view.Run.Request, t.firstTerm)), scores: events.NewScores(t.Config.Rules, view.Run.Term, view.Run.Model),
	}
	if p.term == student.NoTerm {
		return fmt.Errorf("the open term %s is no longer declared in the configuration", view.Run.Term)
	}
	if p.scoredBy, err = t.loadModel(view.Run.Model); err != nil {
		return err
	}

	const pagesInPiece = 256
	pieces := slices.Collect(slices.Chunk(s.pages, pagesInPiece))
	posted := make([]string, len(pieces))
	var next atomic.Int64
	workers, workCtx := errgroup.WithContext(ctx)
	for n := range min(t.workers, len(pieces)) {
		j := newJudge(p, t.post.writer(n))
		workers.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; err == nil && i < len(pieces); i = int(next.Add(1)) - 1 {
				posted[i], err = j.publish(workCtx, pieces[i])
			}
			return err
		})
	}
	if err = workers.Wait(); err == nil && p.boundary {
		err = announce()
	}
	if err == nil {
		err = p.storeHistory(ctx)
	}
	if err == nil {
		err = p.purgeHistory(ctx, s.pages)
	}
	if err != nil {
		return err
	}
	t.everything = false
	t.noteApplied(&s.metas)
	return t.writeReport(ctx, slices.DeleteFunc(posted, func(name string) bool { return name == "" }))
}
