package reconcile

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"termrisk/consumers/archive"
	"termrisk/consumers/journal"
	"termrisk/consumers/snapshot"
	"termrisk/state/codec/history"
)

// findChanging lists the students whose flag a reconciliation would change, less the dead and the erased.
func (r *Reconciler) findChanging(ctx context.Context, rec *reconciliation, pages []snapshot.Page) (ids []string, err error) {
	if r.Brake.Off {
		return nil, nil
	}
	workers := r.newWorkers(rec, pages)
	if err := runWorkers(ctx, workers, pages, (*worker).findChanging); err != nil {
		return nil, err
	}
	for _, w := range workers {
		ids = append(ids, w.changing...)
	}
	return ids, nil
}

// publish tells subscribers what differs on some pages, and then stores the score history. A leadership's
// first pass over every page also fills in whatever the history lacks, and so does its first that may speak of everyone.
func (r *Reconciler) publish(ctx context.Context, rec *reconciliation, pages []snapshot.Page) error {
	repairs := rec.scope < r.repairedFor
	header := history.Chunk{Run: rec.run.Request, Time: r.Archive.NewChunkTime(), Boundary: rec.atBoundary, Layout: r.layout}
	workers := r.newWorkers(rec, pages)
	recorders := make([]*archive.Recorder, len(workers))
	for n, w := range workers {
		recorders[n] = r.Archive.NewRecorder(header, repairs)
		w.history = recorders[n]
		w.repairs = repairs
		w.sender = r.Publisher.NewSender(n)
	}
	if err := runWorkers(ctx, workers, pages, (*worker).publish); err != nil {
		return err
	}
	if rec.atBoundary {
		if err := rec.announce(); err != nil {
			return err
		}
	}
	if err := r.Archive.Append(ctx, recorders...); err != nil {
		return err
	}
	r.repairedFor = min(r.repairedFor, rec.scope)
	return r.dropErasedHistory(ctx, rec.view, pages)
}

// dropErasedHistory drops an entry if its student's facts from that time are erased, so a lifting brings nothing back.
func (r *Reconciler) dropErasedHistory(ctx context.Context, view *journal.View, pages []snapshot.Page) error {
	var numbers []int
	for i := range pages {
		if view.PageHasErasure(pages[i].Number) {
			numbers = append(numbers, pages[i].Number)
		}
	}
	return r.Archive.Drop(ctx, numbers, view.IsErasedAt)
}

const pagesInBatch = 256

// newWorkers returns a worker for each core that the pages can keep busy.
func (r *Reconciler) newWorkers(rec *reconciliation, pages []snapshot.Page) []*worker {
	r.count++
	workers := make([]*worker, min(r.Cores, (len(pages)+pagesInBatch-1)/pagesInBatch))
	for n := range workers {
		workers[n] = &worker{
			rec: rec, pass: r.count, published: r.Publisher.Published, scorer: rec.model.NewScorer(), now: r.Now,
			standings: &standingReader{rules: r.Rules, store: r.Store, fenced: r.Fenced},
		}
	}
	return workers
}

// runWorkers shares batches of pages among workers.
func runWorkers(ctx context.Context, workers []*worker, pages []snapshot.Page, work func(*worker, context.Context, []snapshot.Page) error) error {
	batches := slices.Collect(slices.Chunk(pages, pagesInBatch))
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, w := range workers {
		group.Go(func() error {
			for {
				next := int(taken.Add(1)) - 1
				if next >= len(batches) {
					return nil
				}
				if err := work(w, ctx, batches[next]); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}
