package scorer

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers/archive"
	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/consumers/reconcile"
	"termrisk/consumers/snapshot"
	"termrisk/internal/kafkaio"
	"termrisk/internal/loop"
	"termrisk/source"
	"termrisk/state"
)

// leadership is the time from one fresh start of the scorer to the next. It decides which of its parts works next.
type leadership struct {
	number       int64 // among this replica's
	changesTopic string
	journal      *journal.Journal
	fenced       *state.FencedStore
	publisher    *outbox.Publisher
	handoff      *handoff
	wake         func()
	log          *zap.Logger
	now          func() time.Time

	gaps       *gapTracker
	barriers   *barrierWaiter
	requests   *requestQueue
	runner     *runner
	reconciler *reconcile.Reconciler
	auditor    *auditor
	sources    *sourceRecorder
	people     *peopleMover

	// recovery must be passed before anything is scored: until then the state may be older than what was published.
	recovery  *barrier
	recovered bool
}

func (s *Scorer) newLeadership(publisher *outbox.Publisher, history *archive.Archive, lost []journal.Gap) *leadership {
	rules, inputs := s.Config.Rules, s.inputs()
	gaps := &gapTracker{journal: s.Journal, log: s.Log, lost: lost}
	barriers := &barrierWaiter{inputs: inputs, journal: s.Journal, store: s.Store, fenced: s.fenced, gaps: gaps, wakeAll: s.WakeAll}
	requests := &requestQueue{calendar: rules.Calendar, journal: s.Journal, publisher: publisher, gaps: gaps, log: s.Log, now: s.Now}
	reconciler := reconcile.New(reconcile.Options{
		Rules: rules, Brake: s.Config.Brake, Store: s.Store, Fenced: s.fenced, Journal: s.Journal, Publisher: publisher, Archive: history,
		AnyGapOpen: gaps.update, Wake: s.Wake, Cores: s.Cores, Log: s.Log, Now: s.Now,
		SaveProgress: func(ctx context.Context) error { return publisher.SaveProgress(ctx, gaps.lost, len(gaps.open) > 0) },
	})
	sources := &sourceRecorder{topics: s.Config.Topics, inputs: source.Topics(s.Config), store: s.Store, journal: s.Journal, publisher: publisher, now: s.Now, recordedAt: s.Now()}
	people := &peopleMover{summarizer: snapshot.NewSummarizer(rules), journal: s.Journal, fenced: s.fenced, barriers: barriers, wakeAll: s.WakeAll}
	runner := &runner{
		calendar: rules.Calendar, policy: s.Config.Policy, journal: s.Journal, publisher: publisher,
		requests: requests, barriers: barriers, reconciler: reconciler, sources: sources,
		runSeconds: s.runSeconds, log: s.Log, now: s.Now,
	}
	auditor := &auditor{inputs: inputs, kafka: s.Kafka, store: s.Store, publisher: publisher, gaps: gaps, log: s.Log, now: s.Now, auditedAt: s.Now()}
	return &leadership{
		number: s.handoff.leaderships.Add(1), journal: s.Journal, fenced: s.fenced, publisher: publisher,
		changesTopic: s.Config.Topics.Changes, handoff: &s.handoff, wake: s.Wake, log: s.Log, now: s.Now,
		gaps: gaps, barriers: barriers, requests: requests, runner: runner, reconciler: reconciler, auditor: auditor,
		sources: sources, people: people,
	}
}

func (l *leadership) step(ctx context.Context) (loop.Pause, error) {
	if l.journal.View().Deployed == nil {
		return loop.Idle, errors.New("the journal topic has been deleted")
	}
	metas, err := l.fenced.Metas(ctx)
	if err != nil {
		return loop.Idle, err
	}
	busy := !l.recovered || l.runner.isWaiting() || l.journal.View().RunInProgress()
	l.handoff.noteActivity(l.number, busy, metas, l.now())
	if err := l.housekeep(ctx, metas); err != nil {
		return loop.Idle, err
	}
	pause, err := l.score(ctx, metas)
	if err != nil {
		return loop.Idle, err
	}
	return pause, l.reconciler.SaveProgress(ctx)
}

// housekeep does the work that goes on even while scoring cannot.
func (l *leadership) housekeep(ctx context.Context, metas *state.Metas) error {
	moreRejects, err := l.publisher.PublishRejects(ctx, metas)
	if err != nil {
		return err
	}
	if moreRejects {
		l.wake()
	}
	if err := l.publisher.WriteJournal(ctx, l.journal.View().Unjournalled...); err != nil {
		return err
	}
	if err := l.requests.requestStartedTerms(ctx); err != nil {
		return err
	}
	if err := l.publishScorecard(ctx); err != nil {
		return err
	}
	return l.auditor.audit(ctx)
}

// score does the most pressing of: stopping for a gap, recovering, merging ids, finishing a run,
// starting one, and correcting.
func (l *leadership) score(ctx context.Context, metas *state.Metas) (loop.Pause, error) {
	l.gaps.note(l.publisher.LostDecisions()...)
	if l.gaps.update(metas) {
		return loop.Idle, l.stopForGaps(ctx, metas)
	}
	if recovered, err := l.recover(ctx, metas); err != nil || !recovered {
		return loop.Soon, err
	}
	if err := l.sources.recordIfDue(ctx); err != nil {
		return loop.Idle, err
	}
	if merging, err := l.people.step(ctx, metas); err != nil || merging {
		return loop.Soon, err
	}
	if l.journal.View().RunInProgress() {
		return loop.Soon, l.runner.resume(ctx, metas)
	}
	if answered, err := l.runner.tryNext(ctx, metas); err != nil || answered {
		return loop.Now, err
	}
	if !l.runner.isImminent() { // or the run will cover the corrections
		if err := l.reconciler.Correct(ctx, metas); err != nil {
			return loop.Idle, err
		}
	}
	if l.runner.isWaiting() || l.requests.retry.input.IsWaiting() {
		return loop.Soon, nil
	}
	if more, err := l.reconciler.ForgetExpired(ctx, metas); err != nil || more {
		return loop.Now, err
	}
	return loop.Idle, nil
}

// removeErased needs sequences, so it waits if there is a gap in risk.changes.
func (l *leadership) removeErased(ctx context.Context) error {
	if l.gaps.anyOpenIn(l.changesTopic) {
		return nil
	}
	return l.reconciler.RemoveErased(ctx)
}

func (l *leadership) stopForGaps(ctx context.Context, metas *state.Metas) error {
	l.recovery, l.recovered = nil, false
	l.runner.abandon()
	if err := l.removeErased(ctx); err != nil {
		return err
	}
	return l.requests.holdForGaps(ctx, metas)
}

func (l *leadership) recover(ctx context.Context, metas *state.Metas) (recovered bool, err error) {
	if l.recovered {
		return true, nil
	}
	if l.recovery == nil {
		// No earlier scorer can have acted on anything past the stable offsets.
		if l.recovery, err = l.barriers.set(ctx, kafkaio.Stable); err != nil {
			return false, err
		}
	}
	l.recovered, err = l.barriers.passed(ctx, l.recovery, metas)
	if l.recovered {
		l.publisher.SetDiscards(len(l.recovery.view.Discards))
		l.log.Info("caught up and scoring", zap.Int64("flagged", l.publisher.Flagged()))
	}
	return l.recovered, err
}

// publishScorecard publishes and then journals, as a run does, so that a crash in between repeats neither.
func (l *leadership) publishScorecard(ctx context.Context) error {
	card := l.handoff.takeScorecard(l.number)
	if card == nil || l.journal.View().ScorecardOf(card.Run) != nil {
		return nil
	}
	if _, err := l.fenced.Metas(ctx); err != nil { // the fences must have held until after the measuring
		return err
	}
	if err := l.publisher.PublishScorecard(ctx, card); err != nil {
		return err
	}
	l.log.Info("run measured", zap.String("term", card.Term))
	return l.publisher.WriteJournal(ctx, journal.Entry{Scorecard: card})
}
