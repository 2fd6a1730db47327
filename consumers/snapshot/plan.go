package snapshot

import (
	"time"

	"termrisk/internal/parallel"
	"termrisk/scoring"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// Plan works out what a run at a moment would do. The snapshot must have every page. A model that
// cannot score the moment gives a plan with nothing but a scoring.NoModel hold.
func (s *Snapshot) Plan(model *scoring.Model, policy scoring.Policy, moment student.Moment, now time.Time) (*scoring.Plan, error) {
	if unfit := model.CheckRun(policy, moment); unfit != nil {
		return &scoring.Plan{Holds: scoring.HeldBy(scoring.NoModel, unfit.Error())}, nil
	}
	scored, err := s.scoreRoster(model, moment)
	if err != nil {
		return nil, err
	}
	return model.Plan(policy, scored, now), nil
}

// scoreRoster works out the hazard of everyone on a roster, on all cores.
func (s *Snapshot) scoreRoster(model *scoring.Model, moment student.Moment) (scoring.Roster, error) {
	coverages := make([]scoring.Coverage, len(s.Pages))
	loads := make([]scoring.Loads, len(s.Pages))
	err := parallel.Try(len(s.Pages), func() func(int) error {
		scorer := &pageScorer{scorer: model.NewScorer(), moment: moment, firstTerm: s.Summary.FirstTerm()}
		return func(i int) error { return scorer.score(&s.Pages[i], &coverages[i], &loads[i]) }
	})
	r := scoring.Roster{Moment: moment, Scores: make([]scoring.Score, 0, s.Summary.Rosters[moment.Term])}
	for i := range s.Pages {
		page, from := &s.Pages[i], len(r.Scores)
		r.Scores = append(r.Scores, page.Scores...)
		page.Scores = r.Scores[from:] // so that each score is held once
		r.Coverage.Merge(coverages[i])
		r.Loads.Merge(&loads[i])
	}
	r.SizeBefore = s.Summary.RosterBefore(model.Rules().Calendar, moment.Term)
	return r, err
}

// pageScorer is one goroutine's memory for scoring pages.
type pageScorer struct {
	scorer    *scoring.Scorer
	moment    student.Moment
	firstTerm int
	entries   []roster.Entry
	row       student.Row
}

func (p *pageScorer) score(page *Page, coverage *scoring.Coverage, loads *scoring.Loads) (err error) {
	if p.entries, err = roster.ReadMoment(p.entries[:0], page.Content, p.moment); err != nil {
		return err
	}
	page.Scores = make([]scoring.Score, len(p.entries))
	for n := range p.entries {
		if err := p.entries[n].Unpack(&p.row, p.firstTerm); err != nil {
			return err
		}
		coverage.Add(&p.row)
		loads.Add(&p.row)
		page.Scores[n] = scoring.ScoreOf(&p.row, p.scorer.Hazard(&p.row))
	}
	return nil
}
