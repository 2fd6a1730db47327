package scorer

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/events"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/student"
)

// requestQueue chooses among the requests to open a term, and answers those that start no run.
type requestQueue struct {
	calendar  *student.Calendar
	journal   *journal.Journal
	publisher *outbox.Publisher
	gaps      *gapTracker
	log       *zap.Logger
	now       func() time.Time

	retry retry
}

// requestStartedTerms asks for each term whose start has passed while the deployment existed.
func (q *requestQueue) requestStartedTerms(ctx context.Context) error {
	view, now := q.journal.View(), q.now()
	for _, term := range q.calendar.Terms[view.OpenTerm+1:] {
		opensByClock := !term.Optional && !term.OpensOnEvent
		started := term.Starts.After(view.DeployedAt) && !term.Starts.After(now)
		if !opensByClock || !started || asksFor(view.Pending, term.ID) || view.OverrulesClock(term) {
			continue
		}
		q.log.Info("a term has started", zap.String("term", term.ID))
		if err := q.publisher.SendControl(ctx, events.Control{Action: events.OpenTerm, Term: term.ID}); err != nil {
			return err
		}
	}
	return nil
}

func asksFor(requests []*journal.Request, term string) bool {
	return slices.ContainsFunc(requests, func(r *journal.Request) bool { return r.Term == term })
}

// next drops the requests that would change nothing, and returns the first that is due to be tried,
// if any. A held request never stands in the way of a later one.
func (q *requestQueue) next(ctx context.Context, metas *state.Metas) (next *journal.Request, err error) {
	view, now := q.journal.View(), q.now()
	circumstances := circumstances{appended: metas.Appended(), model: view.ActiveModel, gaps: len(q.gaps.open), tenMinutes: now.Unix() / 600}
	retryDue := q.retry.due(circumstances, now, len(view.Pending) > 0)
	var dropped []journal.Entry
	for i, request := range view.Pending {
		if q.isMoot(view, request, view.Pending[i+1:]) {
			dropped = append(dropped, journal.Entry{Answered: &journal.Answer{Request: request.ID()}})
			continue
		}
		if request.State == journal.Untried || retryDue && !q.retry.tried[request.ID()] {
			next = request
			break
		}
	}
	return next, q.publisher.WriteJournal(ctx, dropped...)
}

// isMoot reports whether a request is to be dropped without a run.
func (q *requestQueue) isMoot(view *journal.View, request *journal.Request, later []*journal.Request) bool {
	term := request.Moment.Term
	goesBack := request.Back && request.Time >= view.DeployedAt.Truncate(time.Millisecond).UnixNano() // or it is from before a lost journal
	past := !goesBack && (term < view.OpenTerm || term < q.calendar.Find(view.Deployed.Floor))
	alreadyOpen := term == view.OpenTerm && !request.Force
	superseded := request.State != journal.Untried && asksFor(later, request.Term)
	// A request that is far ahead of its term, and that another has overtaken, was a slip of the keyboard.
	slip := request.State == journal.Overtaken && slices.Contains(request.HeldBy, scoring.TooEarly)
	// So is one to go back, which must not undo a run that came after it.
	slip = slip || request.State == journal.Overtaken && request.Back
	return past || alreadyOpen || superseded || slip
}

// hold says why a request must wait, unless the same rules held it last time.
func (q *requestQueue) hold(ctx context.Context, request *journal.Request, model string, holds scoring.Holds) error {
	record := &events.Run{ID: journal.HeldRunID(request.ID(), holds), Term: request.Term, Status: events.Held, Model: model, Detail: holds.Detail()}
	if last := q.journal.View().Answers[request.ID()]; last != nil && last.IsHeld() && last.Run.ID == record.ID {
		return nil
	}
	q.log.Warn("run held", zap.String("term", request.Term), zap.String("why", record.Detail))
	if err := q.publisher.PublishRun(ctx, record); err != nil {
		return err
	}
	return q.answer(ctx, request.ID(), record)
}

// holdForGaps tells whoever asks for a term why nothing will happen.
func (q *requestQueue) holdForGaps(ctx context.Context, metas *state.Metas) error {
	request, err := q.next(ctx, metas)
	if err != nil || request == nil {
		return err
	}
	q.retry.noteTried(request.ID())
	return q.hold(ctx, request, q.journal.View().ActiveModel, scoring.HeldBy(scoring.InputGap, q.gaps.open.Explain()))
}

// answer journals a record that has been published. In that order, a crash in between repeats neither.
func (q *requestQueue) answer(ctx context.Context, request string, record *events.Run) error {
	return q.publisher.WriteJournal(ctx, journal.Entry{Answered: &journal.Answer{Request: request, Run: record}})
}
