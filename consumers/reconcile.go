package consumers

import (
	"cmp"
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
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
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
	scope    scope

	archives     []*archivist
	checkArchive bool
}

// scope is whom a pass may speak of.
type scope int

const (
	everyone scope = iota
	leavers        // those who are off the roster
	erasedOnly
)

// reconcile publishes the differences between what the pages and the latest run imply and what was
// said. Boundaries, corrections and recovery are all this one operation. A boundary passes announce,
// which is called as soon as subscribers have everything, ahead of our own bookkeeping.
func (t *tenure) reconcile(ctx context.Context, s *snapshot, announce func() error) error {
	t.firstTerm = s.summary.FirstTerm()
	p, err := t.newPass(ctx)
	if err != nil {
		return err
	}
	p.boundary, p.checkArchive, t.report.Paused = announce != nil, !t.archiveChecked, ""
	if err := p.scoredBy.MatchScale(); err != nil && !p.boundary {
		p.scope, p.checkArchive = leavers, false
		t.report.Paused = fmt.Sprintf("corrections are paused, as %s: push a model that matches, and open %s again with --force", err, p.run.Term)
		if t.everything { // which is once a tenure
			t.log.Error(t.report.Paused)
		}
	}
	posted, err := p.over(ctx, s.pages, announce)
	if err != nil {
		return err
	}
	t.everything, t.archiveChecked = false, t.archiveChecked || p.checkArchive
	t.noteApplied(&s.metas)
	return t.writeReport(ctx, posted)
}

// dismissErased is all the reconciling that a gap allows, since an erasure needs no facts. It needs
// sequences, so it too waits if the gap is in risk.changes.
func (t *tenure) dismissErased(ctx context.Context) error {
	view := t.Journal.View()
	inChanges := slices.ContainsFunc(t.gaps, func(gap journal.Gap) bool { return gap.Partition.Topic == t.Config.Topics.Changes })
	if view.Run == nil || view == t.dismissedAt || inChanges {
		return nil
	}
	p, err := t.newPass(ctx)
	if err != nil {
		return err
	}
	var pages []page
	for number := range ledger.Pages {
		if view.HasErasure(number) {
			pages = append(pages, page{number: number})
		}
	}
	p.scope, t.dismissedAt = erasedOnly, view
	posted, err := p.over(ctx, pages, nil)
	if err != nil {
		return err
	}
	return t.writeReport(ctx, posted)
}

func (t *tenure) newPass(ctx context.Context) (*pass, error) {
	view, err := t.Journal.Sync(ctx) // for every erasure that the pages show
	if err != nil {
		return nil, err
	}
	t.passes++
	run, rules := view.Run, t.Config.Rules
	p := &pass{
		tenure: t, number: t.passes, view: view, run: run, term: rules.Calendar.Find(run.Term), layout: roster.LayoutOf(rules),
		salt: xxh3.HashString(fmt.Sprint(run.Request, t.firstTerm)), scores: events.NewScores(rules, run.Term, run.Model),
	}
	p.scoredBy, err = t.loadModel(run.Model)
	return p, cmp.Or(err, run.CheckCalendar(rules.Calendar))
}

// over judges pages on all cores, and returns the parcels that can now leave the outbox.
func (p *pass) over(ctx context.Context, pages []page, announce func() error) (posted []string, err error) {
	const pagesInPiece = 256
	pieces := slices.Collect(slices.Chunk(pages, pagesInPiece))
	posted = make([]string, len(pieces))
	var next atomic.Int64
	workers, workCtx := errgroup.WithContext(ctx)
	for n := range min(p.workers, len(pieces)) {
		j := newJudge(p, p.post.writer(n))
		workers.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; err == nil && i < len(pieces); i = int(next.Add(1)) - 1 {
				posted[i], err = j.publish(workCtx, pieces[i])
			}
			return err
		})
	}
	if err = workers.Wait(); err == nil && announce != nil {
		err = announce()
	}
	if err == nil {
		err = p.storeHistory(ctx)
	}
	if err == nil {
		err = p.purgeHistory(ctx, pages)
	}
	return slices.DeleteFunc(posted, func(name string) bool { return name == "" }), err
}
