package query

import (
	"context"
	"errors"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/consumers/snapshot"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// Why there is no record.
var (
	ErrErased  = errors.New("this student has been erased")
	ErrUnknown = errors.New("nothing is stored about this student; ids are matched exactly, in letter case too")
)

// Student is what is stored about one student.
type Student struct {
	Format int    `json:"termrisk_student"`
	ID     string `json:"student_id"`
	// OldIDs have been merged into ID.
	OldIDs []string `json:"old_ids,omitempty"`
	// Group is that of the latest score or, without one, of the latest row.
	Group   string `json:"group"`
	Flagged bool   `json:"flagged"`
	Terms   []Term `json:"terms"`
	// Scores is everything published, oldest first.
	Scores []Score `json:"scores"`
	Facts  []Fact  `json:"facts,omitempty"`
}

// Term is a student's row, from the latest version of each fact.
type Term struct {
	Term       string         `json:"term"`
	Index      *int           `json:"term_index"`
	Group      string         `json:"group"`
	Enrolled   bool           `json:"enrolled"`
	Covariates map[string]any `json:"covariates"`
	// Hazard and Flagged are from the term's last score. Hazard is nil if there is none.
	Hazard  *float64 `json:"hazard"`
	Flagged bool     `json:"flagged"`
	// ScoreMissing is true if the term had a run and no score of it is kept: see MissingScores.
	ScoreMissing bool `json:"score_missing"`
}

// MissingScores says why a term may lack its score.
const MissingScores = "Some terms had a run, and no score is kept for this student: they were enrolled after the term closed, " +
	"were scored under another id, or the score history was lost. Their flags are still on risk.changes."

// LacksScores reports whether any term's score is missing.
func (s *Student) LacksScores() bool {
	return slices.ContainsFunc(s.Terms, func(t Term) bool { return t.ScoreMissing })
}

// Student looks a student up by id or alias.
func (r *Reader) Student(ctx context.Context, id string, audience Audience) (*Student, error) {
	if err := r.CheckStateIsWhole(ctx); err != nil {
		return nil, err
	}
	id = r.CanonicalID(id)
	loaded, err := newLoader(r.rules, r.store).one(ctx, id)
	if err != nil {
		return nil, err
	}
	histories, err := r.store.History(ctx, ledger.PageOf(id))
	if err != nil {
		return nil, err
	}
	view, err := r.journal.Sync(ctx) // last, so that it has every run that the history names
	switch {
	case err != nil:
		return nil, err
	case view.IsErased(id):
		return nil, ErrErased
	case len(loaded.History.Facts()) == 0:
		return nil, ErrUnknown
	}
	s := &Student{Format: 1, ID: id, OldIDs: view.IDsOf(id)[1:], Terms: []Term{}, Scores: []Score{}}
	if err := r.addScores(s, view, histories[0], audience); err != nil {
		return nil, err
	}
	if err := r.addTerms(ctx, s, view, loaded.History, audience); err != nil {
		return nil, err
	}
	if audience == Registrar {
		s.Facts = loaded.listFacts()
	}
	return s, nil
}

func (r *Reader) addScores(s *Student, view *journal.View, chunks [][]byte, audience Audience) error {
	var last storedScore
	lastHazard := -1 // the last of s.Scores that has one
	for _, packed := range chunks {
		chunk, err := history.Read(packed)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(chunk.Entries, func(e history.Entry) bool { return e.Student == s.ID })
		if at < 0 || view.RunOf(chunk.Run) == nil { // its run was lost with an earlier journal
			continue
		}
		stored := storedScore{Entry: &chunk.Entries[at], chunk: chunk}
		if stored.isErased(view) || stored.repeats(last) {
			continue
		}
		last = stored
		score, err := r.recompute(view, stored, audience)
		if err != nil {
			return err
		}
		if score.Hazard != nil {
			if lastHazard >= 0 && score.Reproduced && s.Scores[lastHazard].Reproduced {
				score.Change = splitChange(&s.Scores[lastHazard], &score)
			}
			lastHazard = len(s.Scores)
			s.Group = score.Group
		}
		s.Scores = append(s.Scores, score)
		s.Flagged = score.Flagged
	}
	return nil
}

func (r *Reader) addTerms(ctx context.Context, s *Student, view *journal.View, facts *student.History, audience Audience) error {
	terms := r.rules.Calendar.Terms
	firstTerm := len(terms) // while pages are being remade, only a given term_index is known
	if summary, err := r.summarizer.Read(ctx, r.store, view); err == nil {
		firstTerm = summary.FirstTerm()
	} else if !snapshot.IsPassing(err) {
		return err
	}
	for i, period := range facts.Periods() {
		row := facts.Row(s.ID, i, student.Latest)
		term := Term{
			Term: terms[period.Term].ID, Index: known(period.IndexGiven(firstTerm)),
			Group: row.Group, Enrolled: period.OnRoster, Covariates: r.covariates(&row, audience),
		}
		for _, score := range s.Scores {
			if score.Term == term.Term && score.Hazard != nil {
				term.Hazard, term.Flagged = score.Hazard, score.Flagged
			}
		}
		term.ScoreMissing = term.Hazard == nil && period.OnRoster && view.CompletedRecord(term.Term) != nil
		s.Terms = append(s.Terms, term)
		if len(s.Scores) == 0 {
			s.Group = row.Group
		}
	}
	return nil
}

// Fact is one stored version of one thing, in the fields of its feed.
type Fact struct {
	Feed string `json:"feed"`
	Term string `json:"term,omitempty"`
	// Time is when the source recorded it or, if it is not Dated, when Kafka did.
	Time    time.Time         `json:"time"`
	Dated   bool              `json:"dated"`
	Deleted bool              `json:"deleted,omitempty"`
	Fields  map[string]string `json:"fields"`
}

func (l *Loaded) listFacts() (facts []Fact) {
	for _, f := range l.History.Stored() {
		fact := Fact{
			Feed: f.Kind.Feed().String(), Term: l.Names.Text(f.Term), Time: time.Unix(0, f.Time).UTC(),
			Dated: !f.Undated, Deleted: f.Code == student.Retracted, Fields: map[string]string{},
		}
		f.WriteFields(l.Names, func(field, value string) {
			if fact.Deleted && (f.Kind.Feed() == student.Enrolment || f.Kind == student.KindDetail) {
				fact.Fields[field] = ""
			} else if value != "" {
				fact.Fields[field] = value
			}
		})
		facts = append(facts, fact)
	}
	return facts
}
