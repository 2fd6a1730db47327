package reconcile

import (
	"context"
	"math"

	"termrisk/consumers/snapshot"
	"termrisk/events"
	"termrisk/scoring"
	"termrisk/state/codec/history"
	"termrisk/student"
)

// publish reconciles some pages as one batch.
func (w *worker) publish(ctx context.Context, pages []snapshot.Page) error {
	if err := w.load(ctx, pages); err != nil {
		return err
	}
	w.sender.Begin(w.now())
	if err := w.history.Begin(ctx, pages); err != nil {
		return err
	}
	for i := range pages {
		page := &pages[i]
		if err := w.history.BeginPage(i); err != nil {
			return err
		}
		if err := w.eachUndecided(page, &w.batch[i], w.publishDecision); err != nil {
			return err
		}
		for _, id := range w.batch[i].offRoster {
			w.remove(page.Number, id)
		}
		w.history.EndPage(page.Number, w.published.Page(page.Number))
		w.sender.EndPage(page.Number)
	}
	return w.sender.Commit(ctx)
}

// publishDecision publishes what is new about a student on the roster.
func (w *worker) publishDecision(d *decision) {
	published, verdict := d.published, d.situation.Verdict
	published.DecidedFrom = d.inputs
	transition, changes := scoring.NextFlag(published.Flag, d.situation)
	w.record = w.rec.scores.Append(w.record[:0], events.Score{Row: &w.row, Hazard: d.score.Hazard, Flagged: verdict.Flagged})
	isNew := !published.Has(w.record)

	var explanation scoring.Explanation
	if changes || isNew && verdict.Flagged {
		explanation = w.scorer.Explain(&w.row, verdict.WonOnTie)
	}
	if changes {
		change := w.newChange(transition, d.score, published.Hazard)
		change.Explanation = new(explanation)
		w.sender.AddChange(published, &change, w.rec.atBoundary)
	}
	if isNew && verdict.Flagged {
		w.record = events.AddReasons(w.record, explanation.Reasons)
	}
	if isNew {
		w.sender.AddScore(published, d.score, w.record)
	}
	kept := history.Entry{Student: d.score.Student, Flag: published.Flag, Index: d.score.Index, Hazard: d.score.Hazard, Packed: d.entry.Packed}
	w.history.Offer(&kept, isNew || w.rec.atBoundary)
}

// remove takes flag and score from a student who is off the roster.
func (w *worker) remove(page int, id string) {
	published := w.published.Student(page, id)
	situation := w.situationOffRoster(id, published)
	if w.rec.scope == deadAndErasedOnly && !situation.Erased && w.standing[id] != student.HasDied {
		return
	}
	if transition, changes := scoring.NextFlag(published.Flag, situation); changes {
		group, previousHazard := published.Group, published.Hazard
		if situation.Erased {
			group, previousHazard = "", math.NaN()
		}
		change := w.newChange(transition, scoring.Score{Student: id, Group: group, Hazard: math.NaN()}, previousHazard)
		change.Standing = w.standing[id]
		change.MergedInto = w.rec.view.MergedInto([]byte(id))
		w.sender.AddChange(published, &change, w.rec.atBoundary)
	}
	if published.HasScore && !situation.Erased {
		w.history.Offer(&history.Entry{Student: id, Flag: published.Flag, Hazard: math.NaN()}, true)
	}
	w.sender.Remove(page, id, w.rec.view.WasEverErased(id))
}

func (w *worker) newChange(transition scoring.Transition, score scoring.Score, previousHazard float64) events.Change {
	run := w.rec.run
	change := events.Change{
		Transition: transition, Student: score.Student, Group: score.Group,
		Hazard: score.Hazard, PreviousHazard: previousHazard, Threshold: math.NaN(),
		Term: run.Term, Model: run.Model, Run: run.Request,
	}
	if threshold := run.Thresholds.For(score); threshold != nil {
		change.Threshold = threshold.Hazard
	}
	return change
}
