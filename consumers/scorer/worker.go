package scorer

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"termrisk/consumers/outbox"
	"termrisk/consumers/snapshot"
	"termrisk/events"
	"termrisk/scoring"
	"termrisk/state/codec/history"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// worker is one goroutine of a reconciliation. It decides the flag of each student on its pages.
type worker struct {
	rec       *reconciliation
	published *outbox.Published
	sender    *outbox.Sender
	history   *historyWriter
	scorer    *scoring.Scorer

	entries []roster.Entry
	row     student.Row
	record  []byte
}

// publish reconciles some pages as one batch.
func (w *worker) publish(ctx context.Context, pages []snapshot.Page, now time.Time) error {
	w.sender.Begin(now)
	if err := w.history.begin(ctx, pages, now); err != nil {
		return err
	}
	for i := range pages {
		page := &pages[i]
		if err := w.history.beginPage(i); err != nil {
			return err
		}
		if err := w.reconcileRoster(page); err != nil {
			return err
		}
		w.reconcileOffRoster(page.Number)
		w.history.endPage(page.Number, w.published.Page(page.Number))
		w.sender.EndPage(page.Number)
	}
	return w.sender.Commit(ctx)
}

// reconcileRoster decides the flags of the students who have a row on a page.
func (w *worker) reconcileRoster(page *snapshot.Page) (err error) {
	if w.entries, err = roster.ReadMoment(w.entries[:0], page.Content, w.rec.moment); err != nil {
		return err
	}
	for n := range w.entries {
		entry := &w.entries[n]
		published := w.published.Student(page.Number, entry.Student)
		published.LastSeenIn = w.rec.number
		inputs := xxh3.HashSeed(entry.Packed, w.rec.salt)
		if published.DecidedFrom == inputs || w.rec.scope != everyone {
			continue
		}
		published.DecidedFrom = inputs
		if err := entry.Unpack(&w.row, w.rec.firstTerm); err != nil {
			return err
		}
		if page.Scores != nil { // the run's plan has them
			w.decide(published, entry, page.Scores[n])
		} else {
			w.decide(published, entry, scoring.ScoreOf(&w.row, w.scorer.Hazard(&w.row)))
		}
	}
	return nil
}

// decide publishes what is new about the student in w.row.
func (w *worker) decide(published *outbox.Student, entry *roster.Entry, score scoring.Score) {
	verdict := w.rec.run.Thresholds.Judge(score)
	situation := scoring.Situation{OnRoster: true, Verdict: verdict, AtBoundary: w.rec.atBoundary, HadScore: published.HasScore}
	if transition, changes := scoring.NextFlag(published.Flag, situation); changes {
		change := w.newChange(transition, score, published.Hazard)
		change.Explanation = new(w.scorer.Explain(&w.row, verdict.WonOnTie))
		w.sender.AddChange(published, &change)
	}
	w.record = w.rec.scores.Append(w.record[:0], events.Score{Row: &w.row, Hazard: score.Hazard, Flagged: verdict.Flagged})
	isNew := w.sender.AddScore(published, score, w.record)
	kept := history.Entry{Student: score.Student, Flag: published.Flag, Index: score.Index, Hazard: score.Hazard, Packed: entry.Packed}
	w.history.offer(&kept, isNew || w.rec.atBoundary)
}

// reconcileOffRoster removes the students of a page whom reconcileRoster did not find on it.
func (w *worker) reconcileOffRoster(page int) {
	students := w.published.Page(page)
	if len(students) == len(w.entries) {
		return
	}
	var gone []string
	for id, published := range students {
		if published.LastSeenIn == w.rec.number || w.rec.scope == erasedOnly && !w.erasedSinceScore(id, published) {
			continue
		}
		if published.NeedsRemoval(w.rec.view.WasEverErased(id)) {
			gone = append(gone, id)
		}
	}
	slices.Sort(gone)
	for _, id := range gone {
		w.remove(page, id, students[id])
	}
}

// erasedSinceScore is true even if the erasure is lifted already.
func (w *worker) erasedSinceScore(id string, published *outbox.Student) bool {
	return w.rec.view.IsErasedAt([]byte(id), published.ScoredAt)
}

// remove takes flag and score from a student who is off the roster.
func (w *worker) remove(page int, id string, published *outbox.Student) {
	erased := w.erasedSinceScore(id, published)
	if transition, changes := scoring.NextFlag(published.Flag, scoring.Situation{Erased: erased}); changes {
		group, previousHazard := published.Group, published.Hazard
		if erased {
			group, previousHazard = "", math.NaN()
		}
		change := w.newChange(transition, scoring.Score{Student: id, Group: group, Hazard: math.NaN()}, previousHazard)
		w.sender.AddChange(published, &change)
	}
	if published.HasScore && !erased {
		w.history.offer(&history.Entry{Student: id, Flag: published.Flag, Hazard: math.NaN()}, true)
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
