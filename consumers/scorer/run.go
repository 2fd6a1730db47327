package scorer

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/consumers/reconcile"
	"termrisk/consumers/snapshot"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/student"
)

// runner takes a request through its barrier, its plan and its reconciliation, to a completed run.
type runner struct {
	calendar   *student.Calendar
	policy     scoring.Policy
	journal    *journal.Journal
	publisher  *outbox.Publisher
	requests   *requestQueue
	barriers   *barrierWaiter
	reconciler *reconcile.Reconciler
	sources    *sourceRecorder
	runSeconds prometheus.Histogram
	log        *zap.Logger
	now        func() time.Time

	waiting *attempt // nil if no request is at its barrier
}

// attempt is a request that has been taken up.
type attempt struct {
	request *journal.Request
	barrier *barrier
	began   time.Time
}

func (r *runner) isWaiting() bool { return r.waiting != nil }

// isImminent reports whether a request waits only for its records to be merged.
func (r *runner) isImminent() bool { return r.waiting != nil && r.waiting.barrier.marked != nil }

func (r *runner) abandon() { r.waiting = nil }

// tryNext moves the next request on as far as it can, and reports whether it was answered.
func (r *runner) tryNext(ctx context.Context, metas *state.Metas) (answered bool, err error) {
	if r.waiting != nil && !r.journal.View().IsPending(r.waiting.request.ID()) {
		r.abandon() // it was withdrawn
	}
	if r.waiting == nil {
		if err := r.takeUpNext(ctx, metas); err != nil || r.waiting == nil {
			return false, err
		}
	}
	attempt := r.waiting
	if passed, err := r.barriers.passed(ctx, attempt.barrier, metas); err != nil || !passed {
		return false, err
	}
	pages, err := r.reconciler.TakeAll(ctx, metas)
	if err != nil || pages == nil || !attempt.barrier.mergedIn(&pages.Metas) {
		return false, err
	}
	r.waiting = nil
	r.requests.retry.noteTried(attempt.request.ID())
	return true, r.run(ctx, attempt, pages)
}

func (r *runner) takeUpNext(ctx context.Context, metas *state.Metas) error {
	request, err := r.requests.next(ctx, metas)
	if err != nil || request == nil {
		return err
	}
	began := r.now()
	// An open transaction hides later, committed records behind the stable offset, so a run waits for it.
	barrier, err := r.barriers.set(ctx, kafkaio.End)
	if err != nil {
		return err
	}
	r.waiting = &attempt{request: request, barrier: barrier, began: began}
	return nil
}

func (r *runner) run(ctx context.Context, attempt *attempt, pages *snapshot.Snapshot) error {
	request := attempt.request
	model, err := r.journal.NextModel(r.journal.View())
	if err != nil {
		return r.requests.hold(ctx, request, "", scoring.HeldBy(scoring.NoModel, err.Error()))
	}
	plan, err := pages.Plan(model, r.policy, request.Moment, r.now())
	switch {
	case err != nil:
		return err
	case plan.Holds.Has(scoring.NoModel):
		return r.requests.hold(ctx, request, "", plan.Holds)
	case plan.Holds.Stop(request.Force):
		return r.requests.hold(ctx, request, model.ID, plan.Holds)
	}

	run := &journal.Run{
		Request: request.ID(), Term: request.Term, Week: request.Moment.Week, Model: model.ID,
		Terms: r.termsWithStudents(pages, request.Moment.Term), Thresholds: plan.Thresholds, Tally: plan.Tally,
	}
	run.Calendar = run.RequiredTerms(r.calendar)
	if opened, err := r.open(ctx, run); err != nil || !opened {
		return err
	}
	r.publisher.BeginRun()
	if err := r.complete(ctx, pages); err != nil {
		return err
	}
	r.runSeconds.Observe(r.now().Sub(attempt.began).Seconds())
	return nil
}

// open journals a run with the input that it rests on. It is not opened if its request was withdrawn just before.
func (r *runner) open(ctx context.Context, run *journal.Run) (opened bool, err error) {
	read, err := r.sources.news(ctx)
	if err != nil {
		return false, err
	}
	err = r.publisher.WriteJournal(ctx, append(entriesToRecord(read), journal.Entry{Opened: run})...)
	return r.journal.View().RunOf(run.Request) != nil, err
}

// termsWithStudents lists the earlier terms that have rows, and the term itself.
func (r *runner) termsWithStudents(pages *snapshot.Snapshot, through int) (ids []string) {
	for term, rows := range pages.Summary.Rows[:through+1] {
		if rows > 0 || term == through {
			ids = append(ids, r.calendar.Terms[term].ID)
		}
	}
	return ids
}

// resume finishes a run whose thresholds an earlier leadership fixed.
func (r *runner) resume(ctx context.Context, metas *state.Metas) error {
	pages, err := r.reconciler.TakeAll(ctx, metas)
	if err != nil || pages == nil {
		return err
	}
	return r.complete(ctx, pages)
}

// complete publishes the latest run's changes and scores, and then its record.
func (r *runner) complete(ctx context.Context, pages *snapshot.Snapshot) error {
	run := r.journal.View().LatestRun
	record := &events.Run{ID: run.Request, Term: run.Term, Status: events.Completed, Tally: run.Tally, Model: run.Model}
	announce := func() error {
		record.Raised, record.Cleared = r.publisher.RunChanges()
		return r.publisher.PublishRun(ctx, record)
	}
	if err := r.reconciler.RunBoundary(ctx, pages, announce); err != nil {
		return err
	}
	if err := r.requests.answer(ctx, run.Request, record); err != nil {
		return err
	}
	r.log.Info("term opened", zap.String("term", run.Term), zap.String("model", run.Model), zap.Int("scored", record.Scored),
		zap.Int("flagged", record.Flagged), zap.Int("raised", record.Raised), zap.Int("cleared", record.Cleared))
	return nil
}
