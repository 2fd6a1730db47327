package consumers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/scoring"
	"termrisk/state"
)

// attempt is a request to open a term that is waiting at its barrier.
type attempt struct {
	request *journal.Command
	barrier *barrier
	began   time.Time
}

func (a *attempt) merging() bool { return a.barrier.marked != nil }

// tryBoundary moves the next request on as far as it can, and reports whether it was answered.
func (t *tenure) tryBoundary(ctx context.Context, metas *state.Metas) (answered bool, err error) {
	if t.attempt == nil {
		request, err := t.nextRequest(ctx, metas)
		if err != nil || request == nil {
			return false, err
		}
		t.attempt = &attempt{request: request, began: t.now()}
		if t.attempt.barrier, err = t.newBarrier(ctx, highWatermarks); err != nil {
			return false, err
		}
	}
	a := t.attempt
	if passed, err := t.passed(ctx, a.barrier, metas); err != nil || !passed {
		return false, err
	}
	snapshot, err := t.take(ctx, metas, true)
	if err != nil || snapshot == nil || !a.barrier.mergedIn(&snapshot.metas) {
		return false, err
	}
	t.attempt = nil
	t.retry.noteTried(a.request.ID())
	return true, t.runBoundary(ctx, a, snapshot)
}

func (t *tenure) runBoundary(ctx context.Context, a *attempt, snapshot *snapshot) error {
	calendar, request := t.Config.Rules.Calendar, a.request
	model, err := t.nextModel()
	if err != nil {
		return t.hold(ctx, request, "", scoring.Hold{Rule: "model", Detail: err.Error()})
	}
	scores, boundary, err := snapshot.weigh(model, calendar.Find(request.Term))
	if err != nil {
		return err
	}
	if holds := model.Plan(t.Config.Policy, boundary, t.now()).Holds; len(holds) > 0 && !request.Force {
		return t.hold(ctx, request, model.ID, holds...)
	}

	run := &journal.Run{Request: request.ID(), Term: request.Term, Model: model.ID, Thresholds: t.Config.Policy.Freeze(scores, model)}
	for term, rows := range snapshot.summary.Rows[:boundary.Moment.Term+1] {
		if rows > 0 || term == boundary.Moment.Term {
			run.Terms = append(run.Terms, calendar.Terms[term].ID)
		}
	}
	run.Tally = run.Thresholds.Tally(scores)
	if err := t.journal(ctx, journal.Entry{Opened: run}); err != nil {
		return err
	}
	t.said.raised.Store(0)
	t.said.cleared.Store(0)
	if err := t.completeRun(ctx, snapshot); err != nil {
		return err
	}
	t.metrics.runSeconds.Observe(t.now().Sub(a.began).Seconds())
	return nil
}

// resumeRun finishes a run whose thresholds an earlier tenure fixed.
func (t *tenure) resumeRun(ctx context.Context, metas *state.Metas) error {
	snapshot, err := t.take(ctx, metas, true)
	if err != nil || snapshot == nil {
		return err
	}
	return t.completeRun(ctx, snapshot)
}

func (t *tenure) completeRun(ctx context.Context, snapshot *snapshot) error {
	run := t.Journal.View().Run
	record := &events.Run{ID: run.Request, Term: run.Term, Status: events.Completed, Tally: run.Tally, Model: run.Model}
	err := t.reconcile(ctx, snapshot, func() error {
		record.Raised, record.Cleared = int(t.said.raised.Load()), int(t.said.cleared.Load())
		return t.announce(ctx, record)
	})
	if err == nil {
		err = t.answer(ctx, run.Request, record)
	}
	if err != nil {
		return err
	}
	t.log.Info("term opened", zap.String("term", run.Term), zap.String("model", run.Model), zap.Int("scored", record.Scored),
		zap.Int("flagged", record.Flagged), zap.Int("raised", record.Raised), zap.Int("cleared", record.Cleared))
	return nil
}

// hold says why a request must wait, unless the same rules held it last time.
func (t *tenure) hold(ctx context.Context, request *journal.Command, model string, holds ...scoring.Hold) error {
	id, details := request.ID()+"-held", make([]string, len(holds))
	for i, hold := range holds {
		id, details[i] = id+"-"+string(hold.Rule), hold.Detail
	}
	if last := t.Journal.View().Answers[request.ID()]; last != nil && last.Held() && last.Run.ID == id {
		return nil
	}
	record := &events.Run{ID: id, Term: request.Term, Status: events.Held, Model: model, Detail: strings.Join(details, "; ")}
	t.log.Warn("run held", zap.String("term", request.Term), zap.String("why", record.Detail))
	if err := t.announce(ctx, record); err != nil {
		return err
	}
	return t.answer(ctx, request.ID(), record)
}

// holdForGaps tells whoever asks for a term why nothing will happen. Force does not override it.
func (t *tenure) holdForGaps(ctx context.Context, metas *state.Metas) error {
	request, err := t.nextRequest(ctx, metas)
	if err != nil || request == nil {
		return err
	}
	t.retry.noteTried(request.ID())
	return t.hold(ctx, request, t.Journal.View().Active, scoring.Hold{Rule: "gap", Detail: describeGaps(t.gaps)})
}

// announce publishes a run's record, unless it is out already.
func (t *tenure) announce(ctx context.Context, record *events.Run) error {
	if record.Time = events.FormatTime(t.now()); t.said.runs[record.ID] {
		return nil
	}
	m, w := &kafkaio.Message{Time: t.now().UnixNano()}, t.post.writer(0)
	record.Encode(m, t.Config.Namespace)
	w.Add(t.Config.Topics.Runs, m)
	t.said.runs[record.ID] = true
	return w.Flush(ctx)
}

// answer journals a record that has been announced. In that order, a crash in between repeats neither.
func (t *tenure) answer(ctx context.Context, request string, record *events.Run) error {
	return t.journal(ctx, journal.Entry{Answered: &journal.Answer{Request: request, Run: record}})
}

// nextModel returns the model for a new run, or why there is none.
func (t *tenure) nextModel() (*scoring.Model, error) {
	id := t.Journal.View().Active
	if id == "" {
		return nil, errors.New("there is no model yet: run termrisk model push")
	}
	model, err := t.loadModel(id)
	if err != nil {
		return nil, err
	}
	return model, cmp.Or(model.Match(), t.Config.Policy.Check(model))
}

func (t *tenure) loadModel(id string) (model *scoring.Model, err error) {
	view := t.Journal.View()
	switch {
	case t.models[id] != nil:
		return t.models[id], nil
	case t.model != nil && t.model.ID == id:
		return t.model, nil
	case view.Models[id] == nil:
		return nil, fmt.Errorf("the journal lacks the model %s", id)
	}
	if model, err = view.Models[id].Load(t.Config.Rules); err != nil {
		return nil, fmt.Errorf("model %s: %w", id, err)
	}
	if len(t.models) != 1 { // the open term's and the next are all that is needed
		t.models = map[string]*scoring.Model{}
	}
	t.models[id] = model
	return model, nil
}
