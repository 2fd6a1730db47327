package scorer

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/consumers/snapshot"
	"termrisk/events"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// reconciler publishes the differences between what the pages and the latest run imply, and what
// subscribers were told.
type reconciler struct {
	rules        *student.Rules
	layout       roster.Layout
	changesTopic string
	cores        int
	store        *state.Store
	journal      *journal.Journal
	publisher    *outbox.Publisher
	pages        *pageReader
	gaps         *gapTracker
	log          *zap.Logger
	now          func() time.Time

	count           int // of reconciliations
	historyRepaired bool
	pauseLogged     bool
	erasedAsOf      *journal.View // of the last removeErased
}

// reconciliation is what the workers of one comparison share. They do not change it.
type reconciliation struct {
	number    int
	view      *journal.View
	run       *journal.Run
	moment    student.Moment
	model     *scoring.Model
	firstTerm int
	scores    *events.Scores
	salt      uint64 // differs whenever the same row could be decided differently

	scope         scope
	atBoundary    bool
	announce      func() error // of a boundary
	repairHistory bool         // fill in whatever the stored history lacks
}

// scope is whom a reconciliation may speak of.
type scope int

const (
	everyone scope = iota
	offRosterOnly
	erasedOnly
)

// correct rescores the students whose rows have changed, against the open term's frozen thresholds.
func (r *reconciler) correct(ctx context.Context, metas *state.Metas) error {
	if r.journal.View().LatestRun == nil {
		r.publisher.SetApplied(metas, r.journal.View().PeopleEntries) // there is nothing to publish before the first run
		return nil
	}
	pages, err := r.pages.takeChanged(ctx, metas)
	if err != nil || pages == nil {
		return err
	}
	rec, err := r.begin(ctx, pages.Summary.FirstTerm())
	if err != nil {
		return err
	}
	return r.reconcile(ctx, rec, pages)
}

// runBoundary decides everyone's flag afresh. It calls announce as soon as subscribers have everything,
// ahead of the scorer's own bookkeeping.
func (r *reconciler) runBoundary(ctx context.Context, pages *snapshot.Snapshot, announce func() error) error {
	rec, err := r.begin(ctx, pages.Summary.FirstTerm())
	if err != nil {
		return err
	}
	rec.atBoundary = true
	rec.announce = announce
	return r.reconcile(ctx, rec, pages)
}

// reconcile is the one operation behind runs, corrections and recovery.
func (r *reconciler) reconcile(ctx context.Context, rec *reconciliation, pages *snapshot.Snapshot) error {
	r.publisher.SetPaused("")
	if mismatch := rec.model.MatchScale(); mismatch != nil && !rec.atBoundary {
		r.pauseCorrections(rec, mismatch)
	}
	rec.repairHistory = !r.historyRepaired && rec.scope == everyone
	if err := r.publish(ctx, rec, pages.Pages); err != nil {
		return err
	}
	r.historyRepaired = r.historyRepaired || rec.repairHistory
	r.pages.markReconciled(pages)
	r.publisher.SetApplied(&pages.Metas, pages.Summary.PeopleEntries)
	return r.saveProgress(ctx)
}

// pauseCorrections leaves only exits and erasures to be published, since they need no model.
func (r *reconciler) pauseCorrections(rec *reconciliation, mismatch error) {
	rec.scope = offRosterOnly
	why := fmt.Sprintf("corrections are paused, as %s: push a model that matches, and open %s again with --force", mismatch, rec.run.Term)
	r.publisher.SetPaused(why)
	if !r.pauseLogged {
		r.pauseLogged = true
		r.log.Error(why)
	}
}

// removeErased is all the reconciling that a gap allows, since an erasure needs no facts. It needs
// sequences, so it too waits if the gap is in risk.changes.
func (r *reconciler) removeErased(ctx context.Context) error {
	view := r.journal.View()
	if view.LatestRun == nil || view == r.erasedAsOf || r.gaps.anyOpenIn(r.changesTopic) {
		return nil
	}
	rec, err := r.begin(ctx, student.NoTerm)
	if err != nil {
		return err
	}
	rec.scope = erasedOnly
	var pages []snapshot.Page
	for number := range ledger.Pages {
		if view.PageHasErasure(number) {
			pages = append(pages, snapshot.Page{Number: number})
		}
	}
	r.erasedAsOf = view
	if err := r.publish(ctx, rec, pages); err != nil {
		return err
	}
	return r.saveProgress(ctx)
}

func (r *reconciler) saveProgress(ctx context.Context) error {
	return r.publisher.SaveProgress(ctx, r.gaps.lost, len(r.gaps.open) > 0)
}

func (r *reconciler) begin(ctx context.Context, firstTerm int) (*reconciliation, error) {
	view, err := r.journal.Sync(ctx) // for every erasure that the pages show
	if err != nil {
		return nil, err
	}
	run := view.LatestRun
	model, err := r.journal.LoadModel(view, run.Model)
	if err != nil {
		return nil, err
	}
	r.count++
	return &reconciliation{
		number: r.count, view: view, run: run, moment: run.Moment(r.rules.Calendar), model: model, firstTerm: firstTerm,
		scores: events.NewScores(r.rules, run.Term, run.Model), salt: xxh3.HashString(fmt.Sprint(run.Request, firstTerm)),
	}, view.CheckCalendar()
}

// publish tells subscribers what differs on some pages, and then stores the score history.
func (r *reconciler) publish(ctx context.Context, rec *reconciliation, pages []snapshot.Page) error {
	histories, err := r.runWorkers(ctx, rec, pages)
	if err != nil {
		return err
	}
	if rec.atBoundary {
		if err := rec.announce(); err != nil {
			return err
		}
	}
	for _, history := range histories {
		if err := history.flush(ctx); err != nil {
			return err
		}
	}
	return purgeHistory(ctx, r.store, rec.view, pages)
}

// runWorkers shares the pages among all cores, and returns the history that each worker collected.
func (r *reconciler) runWorkers(ctx context.Context, rec *reconciliation, pages []snapshot.Page) (histories []*historyWriter, err error) {
	const pagesInBatch = 256
	batches := slices.Collect(slices.Chunk(pages, pagesInBatch))
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for n := range min(r.cores, len(batches)) {
		history := newHistoryWriter(r.store, rec, r.layout)
		histories = append(histories, history)
		w := &worker{rec: rec, published: r.publisher.Published, sender: r.publisher.NewSender(n), history: history, scorer: rec.model.NewScorer()}
		group.Go(func() error {
			for {
				next := int(taken.Add(1)) - 1
				if next >= len(batches) {
					return nil
				}
				if err := w.publish(ctx, batches[next], r.now()); err != nil {
					return err
				}
			}
		})
	}
	return histories, group.Wait()
}
