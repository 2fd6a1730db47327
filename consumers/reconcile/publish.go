package reconcile

import (
	"context"
	"math"

	"termrisk/consumers/outbox"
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
		if err := w.publishRoster(page, &w.batch[i]); err != nil {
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

func (w *worker) publishRoster(page *snapshot.Page, students *pageStudents) error {
	switch {
	case w.rec.scope == everyone:
		return w.eachUndecided(page, students, w.publishDecision)
	case w.repairs:
		return w.eachUndecided(page, students, w.repairHistory)
	}
	return nil
}

// repairHistory is for a student whose changes must wait. Their row shows what was published if it gives
// the same score, or if it gives the flag of a change that went out without its score.
func (w *worker) repairHistory(d *decision) {
	_, changes := scoring.NextFlag(d.published.Flag, d.situation)
	switch {
	case d.published.Has(w.encodeScore(d)):
		w.history.Offer(historyEntry(d), false)
	case !changes && w.rec.canScore && w.history.LacksChange(d.entry.Student, d.published.Flag):
		w.publishDecision(d)
	default:
		w.history.Leave(d.entry.Student)
	}
}

func (w *worker) encodeScore(d *decision) []byte {
	w.record = w.rec.scores.Append(w.record[:0], events.Score{Row: &w.row, Hazard: d.score.Hazard, Flagged: d.situation.Verdict.Flagged})
	return w.record
}

func historyEntry(d *decision) *history.Entry {
	return &history.Entry{Student: d.score.Student, Flag: d.published.Flag, Index: d.score.Index, Hazard: d.score.Hazard, Packed: d.entry.Packed}
}

// publishDecision publishes what is new about a student on the roster.
func (w *worker) publishDecision(d *decision) {
	published, verdict := d.published, d.situation.Verdict
	published.DecidedFrom = d.inputs
	transition, changes := scoring.NextFlag(published.Flag, d.situation)
	isNew := !published.Has(w.encodeScore(d))

	var reasons []scoring.Reason
	if changes || isNew && verdict.Flagged {
		reasons = w.scorer.Reasons(&w.row, verdict.WonOnTie)
	}
	if changes {
		change := w.newChange(transition, d.score, published.Hazard)
		change.Reasons = reasons
		change.Domains = w.scorer.PublicDomains(&w.row)
		w.sender.AddChange(published, &change, w.rec.atBoundary)
	}
	if isNew && verdict.Flagged {
		w.record = events.AddReasons(w.record, reasons)
	}
	if isNew {
		w.sender.AddScore(published, d.score, w.record)
	}
	w.history.Offer(historyEntry(d), isNew || w.rec.atBoundary)
}

// remove takes flag and score from a student who is off the roster.
func (w *worker) remove(page int, id string) {
	published := w.published.Student(page, id)
	situation := w.situationOffRoster(id, published)
	if w.rec.scope == deadAndErasedOnly && !w.passesBrake(id, published, situation) {
		w.history.Leave(id)
		return
	}
	if transition, changes := scoring.NextFlag(published.Flag, situation); changes {
		group, previousHazard := published.Group, published.Hazard
		if situation.Erased {
			group, previousHazard = "", math.NaN()
		}
		change := w.newChange(transition, scoring.Score{Student: id, Group: group, Hazard: math.NaN()}, previousHazard)
		change.Standing = w.standingOf(id)
		change.MergedInto = w.rec.view.MergedInto([]byte(id))
		w.sender.AddChange(published, &change, w.rec.atBoundary)
	}
	if published.HasScore && !situation.Erased {
		w.history.Offer(&history.Entry{Student: id, Flag: published.Flag, Hazard: math.NaN()}, true)
	}
	w.sender.Remove(page, id, w.rec.view.WasEverErased(id))
}

// passesBrake reports whether a student who is off the roster is removed even while changes wait.
func (w *worker) passesBrake(id string, published *outbox.Student, situation scoring.Situation) bool {
	// A scorer that failed may have cleared the flag and got no further. Finishing that changes no flag.
	wasInterrupted := !published.Flag.IsRaised() && w.history.LacksChange(id, published.Flag)
	return situation.Erased || w.standingOf(id) == student.HasDied || wasInterrupted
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
