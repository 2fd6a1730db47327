package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"termrisk/consumers/archive"
	"termrisk/consumers/outbox"
	"termrisk/consumers/snapshot"
	"termrisk/scoring"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// worker is one goroutine of a pass over pages. It decides the flag of each student on them.
type worker struct {
	rec       *reconciliation
	pass      int
	published *outbox.Published
	scorer    *scoring.Scorer
	standings *standingReader
	now       func() time.Time

	// For publishing.
	sender  *outbox.Sender
	history *archive.Recorder
	repairs bool // the history, which must then be offered everyone
	// For finding what would change.
	changing []string

	batch    []pageStudents
	standing map[string]student.Standing // of those off the roster, where it matters
	row      student.Row
	record   []byte
}

// pageStudents is the students of a page who may need deciding.
type pageStudents struct {
	entries   []roster.Entry
	published []*outbox.Student // of each entry
	offRoster []string
}

// load finds who is on the roster of a batch of pages, who has left it, and why.
func (w *worker) load(ctx context.Context, pages []snapshot.Page) (err error) {
	w.batch = slices.Grow(w.batch[:0], len(pages))[:len(pages)]
	var needStanding []string
	for i := range pages {
		students := &w.batch[i]
		if err := w.loadPage(students, &pages[i]); err != nil {
			return err
		}
		for _, id := range students.offRoster {
			published := w.published.Student(pages[i].Number, id)
			matters := published.Flag.IsRaised() || w.rec.scope == deadAndErasedOnly
			if matters && !w.isErased(id, published) {
				needStanding = append(needStanding, w.rec.view.Canonical(id))
			}
		}
	}
	w.standing, err = w.standings.read(ctx, needStanding, w.rec.moment.Term)
	return err
}

func (w *worker) loadPage(s *pageStudents, page *snapshot.Page) (err error) {
	if s.entries, err = roster.ReadMoment(s.entries[:0], page.Content, w.rec.moment); err != nil {
		return err
	}
	s.published, s.offRoster = s.published[:0], s.offRoster[:0]
	for n := range s.entries {
		published := w.published.Student(page.Number, s.entries[n].Student)
		published.LastSeenIn = w.pass
		s.published = append(s.published, published)
	}
	known := w.published.Page(page.Number)
	if len(known) == len(s.entries) {
		return nil
	}
	for id, published := range known {
		// Without pages, a student whose erasure is lifted may well be on the roster again.
		if published.LastSeenIn == w.pass || w.rec.scope == erasedOnly && !w.rec.view.IsErased(id) {
			continue
		}
		if published.NeedsRemoval(w.rec.view.WasEverErased(id)) {
			s.offRoster = append(s.offRoster, id)
		}
	}
	slices.Sort(s.offRoster)
	return nil
}

// standingOf an old id is that of its student.
func (w *worker) standingOf(id string) student.Standing { return w.standing[w.rec.view.Canonical(id)] }

// isErased reports whether the student has been erased since their score, even if that is lifted already.
func (w *worker) isErased(id string, published *outbox.Student) bool {
	return w.rec.view.IsErasedAt([]byte(id), published.ScoredAt)
}

// decision is a student whose row has been scored. The row is in worker.row.
type decision struct {
	published *outbox.Student
	entry     *roster.Entry
	inputs    uint64 // a digest of the row and the run
	score     scoring.Score
	situation scoring.Situation
}

// eachUndecided scores the students of a page whose flag was not last decided from this very row and run.
func (w *worker) eachUndecided(page *snapshot.Page, students *pageStudents, visit func(*decision)) error {
	var d decision
	for n, published := range students.published {
		entry := &students.entries[n]
		d = decision{published: published, entry: entry, inputs: xxh3.HashSeed(entry.Packed, w.rec.salt)}
		if published.DecidedFrom == d.inputs && !w.repairs {
			continue
		}
		if err := entry.Unpack(&w.row, w.rec.firstTerm); err != nil {
			return err
		}
		if page.Scores != nil { // the run's plan has them
			d.score = page.Scores[n]
		} else {
			d.score = scoring.ScoreOf(&w.row, w.scorer.Hazard(&w.row))
		}
		d.situation = scoring.Situation{OnRoster: true, Verdict: w.rec.run.Thresholds.Judge(d.score), AtBoundary: w.rec.atBoundary, HadScore: published.HasScore}
		visit(&d)
	}
	return nil
}

// situationOffRoster is that of a student who has no row.
func (w *worker) situationOffRoster(id string, published *outbox.Student) scoring.Situation {
	return scoring.Situation{Erased: w.isErased(id, published), Merged: w.rec.view.Canonical(id) != id}
}

// findChanging notes whose flag would change on some pages, but for those whom the brake never holds up.
func (w *worker) findChanging(ctx context.Context, pages []snapshot.Page) error {
	if err := w.load(ctx, pages); err != nil {
		return err
	}
	note := func(id string, published *outbox.Student, situation scoring.Situation) {
		if transition, changes := scoring.NextFlag(published.Flag, situation); changes && !outbox.IsUrgent(transition.Cause, w.standingOf(id)) {
			w.changing = append(w.changing, id)
		}
	}
	for i := range pages {
		if w.rec.scope == everyone {
			if err := w.eachUndecided(&pages[i], &w.batch[i], func(d *decision) { note(d.entry.Student, d.published, d.situation) }); err != nil {
				return err
			}
		}
		for _, id := range w.batch[i].offRoster {
			published := w.published.Student(pages[i].Number, id)
			note(id, published, w.situationOffRoster(id, published))
		}
	}
	return nil
}
