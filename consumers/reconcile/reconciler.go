package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zeebo/xxh3"
	"go.uber.org/zap"

	"termrisk/config"
	"termrisk/consumers/archive"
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

// Options is what a Reconciler needs.
type Options struct {
	Rules     *student.Rules
	Brake     config.Brake
	Store     *state.Store
	Fenced    *state.FencedStore
	Journal   *journal.Journal
	Publisher *outbox.Publisher
	Archive   *archive.Archive
	// AnyGapOpen reports whether missing records forbid scoring.
	AnyGapOpen func(*state.Metas) bool
	// SaveProgress stores how far publishing has come.
	SaveProgress func(context.Context) error
	Wake         func()
	Cores        int
	Log          *zap.Logger
	Now          func() time.Time
}

// Reconciler serves one leadership, and is for one goroutine.
type Reconciler struct {
	Options
	layout roster.Layout
	pages  *pageReader
	brake  *brake

	count       int           // of passes over pages
	repairedFor scope         // the widest in which the history has been repaired
	pausedFor   string        // as last logged
	erasedAsOf  *journal.View // of the last RemoveErased
}

// New returns a reconciler whose first work covers every page.
func New(o Options) *Reconciler {
	return &Reconciler{
		Options: o, repairedFor: erasedOnly, layout: roster.LayoutOf(o.Rules),
		pages: &pageReader{summarizer: snapshot.NewSummarizer(o.Rules), fenced: o.Fenced, journal: o.Journal, anyGapOpen: o.AnyGapOpen, wake: o.Wake, needsAll: true},
		brake: &brake{settings: o.Brake, published: o.Publisher.Published, now: o.Now},
	}
}

// reconciliation is what the workers of one comparison share. They do not change it.
type reconciliation struct {
	view      *journal.View
	run       *journal.Run
	moment    student.Moment
	model     *scoring.Model
	firstTerm int
	scores    *events.Scores
	salt      uint64 // differs whenever the same row could be decided differently

	scope      scope
	canScore   bool // the run's model fits the rules
	atBoundary bool
	announce   func() error // of a boundary
}

// scope is whom a reconciliation may speak of, from the widest to the narrowest.
type scope int

const (
	everyone scope = iota
	offRosterOnly
	deadAndErasedOnly
	erasedOnly
)

// TakeAll returns every page for a run, or nil if they cannot be used yet.
func (r *Reconciler) TakeAll(ctx context.Context, metas *state.Metas) (*snapshot.Snapshot, error) {
	return r.pages.takeAll(ctx, metas)
}

// RunBoundary decides everyone's flag afresh. It calls announce as soon as subscribers have everything,
// ahead of the scorer's own bookkeeping.
func (r *Reconciler) RunBoundary(ctx context.Context, pages *snapshot.Snapshot, announce func() error) error {
	rec, err := r.begin(ctx, pages.Summary.FirstTerm())
	if err != nil {
		return err
	}
	rec.atBoundary = true
	rec.announce = announce
	r.brake.repair.Stop()
	r.setPaused("")
	if err := r.publish(ctx, rec, pages.Pages); err != nil {
		return err
	}
	return r.finish(ctx, pages, true)
}

// Correct rescores the students whose rows have changed, against the open term's frozen thresholds.
func (r *Reconciler) Correct(ctx context.Context, metas *state.Metas) error {
	view := r.Journal.View()
	if view.LatestRun == nil { // there is nothing to publish before the first run
		r.setPaused("")
		r.Publisher.SetApplied(metas, view.PeopleEntries)
		return nil
	}
	if !r.brake.isDue(view.Brake, metas, len(r.pages.changedShards(metas)) > 0) {
		return nil
	}
	pages, err := r.pages.takeChanged(ctx, metas)
	switch {
	case err != nil:
		return err
	case pages != nil:
		return r.correct(ctx, pages)
	case r.pages.unusable: // which lasts as long as replicas disagree on the rules
		return r.RemoveErased(ctx)
	}
	return nil
}

func (r *Reconciler) correct(ctx context.Context, pages *snapshot.Snapshot) error {
	rec, err := r.begin(ctx, pages.Summary.FirstTerm())
	if err != nil || rec.view.PeopleEntries != pages.Summary.PeopleEntries { // a student may have half of their facts
		return err
	}
	var paused string
	mismatch := rec.model.MatchScale()
	rec.canScore = mismatch == nil
	if !rec.canScore {
		rec.scope = offRosterOnly // exits and erasures need no model
		paused = fmt.Sprintf("corrections are paused, as %s: push a model that matches, and open %s again with --force", mismatch, rec.run.Term)
	}
	changing, err := r.findChanging(ctx, rec, pages.Pages)
	if err != nil {
		return err
	}
	verdict := r.brake.weigh(rec.view, changing)
	if verdict == tooMany {
		paused = r.brake.explain(rec.run, len(changing))
	}
	if verdict != awaitingRepair {
		r.setPaused(paused)
	}
	if verdict != mayGo {
		rec.scope = deadAndErasedOnly
	}
	if err := r.publish(ctx, rec, pages.Pages); err != nil {
		return err
	}
	if verdict == awaitingRepair { // it is not decided yet, so the lag stays
		return nil
	}
	if err := r.journalBrake(ctx, rec.view.Brake, verdict == tooMany); err != nil {
		return err
	}
	return r.finish(ctx, pages, verdict == mayGo)
}

func (r *Reconciler) journalBrake(ctx context.Context, was journal.Brake, isOn bool) error {
	switch {
	case isOn && !was.IsOn():
		return r.Publisher.WriteJournal(ctx, journal.Entry{Brake: journal.BrakeOn})
	case !isOn && was.IsOn():
		r.Log.Info("the brake is off")
		return r.Publisher.WriteJournal(ctx, journal.Entry{Brake: journal.BrakeOff})
	}
	return nil
}

func (r *Reconciler) finish(ctx context.Context, pages *snapshot.Snapshot, isDone bool) error {
	r.pages.markSeen(pages, isDone)
	r.Publisher.SetApplied(&pages.Metas, pages.Summary.PeopleEntries)
	return r.SaveProgress(ctx)
}

// setPaused says why corrections wait, in the status and once in the log. The empty text means that they do not.
func (r *Reconciler) setPaused(why string) {
	r.Publisher.SetPaused(why)
	if why != "" && r.pausedFor == "" {
		r.Log.Error(why)
	}
	r.pausedFor = why
}

// RemoveErased is all the reconciling that is possible without pages, since an erasure needs no facts.
func (r *Reconciler) RemoveErased(ctx context.Context) error {
	view := r.Journal.View()
	if view.LatestRun == nil || view == r.erasedAsOf {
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
	return r.SaveProgress(ctx)
}

func (r *Reconciler) begin(ctx context.Context, firstTerm int) (*reconciliation, error) {
	view, err := r.Journal.Sync(ctx) // for every erasure that the pages show
	if err != nil {
		return nil, err
	}
	run := view.LatestRun
	if run == nil {
		return nil, errors.New("the journal has lost its runs")
	}
	model, err := r.Journal.LoadModel(view, run.Model)
	if err != nil {
		return nil, err
	}
	return &reconciliation{
		view: view, run: run, moment: run.Moment(r.Rules.Calendar), model: model, firstTerm: firstTerm,
		scores: events.NewScores(r.Rules, run.Term, run.Model), salt: xxh3.HashString(fmt.Sprint(run.Request, firstTerm)),
	}, view.CheckCalendar()
}
