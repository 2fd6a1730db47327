package consumers

import (
	"context"
	"maps"
	"slices"

	"termrisk/consumers/journal"
	"termrisk/internal/parallel"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// snapshot is pages taken from the shards, with where the shards stood.
type snapshot struct {
	pages   []page
	metas   state.Metas
	summary *roster.Summary
}

type page struct {
	number  int
	content []byte
	scores  []scoring.Score // of its rows in the term, if a boundary has worked them out
}

// take returns all pages, or those that have changed. It returns nil while any shard's pages were
// made under other rules, or if a change reaches every student; the next step tries again.
func (t *tenure) take(ctx context.Context, metas *state.Metas, all bool) (*snapshot, error) {
	s := &snapshot{metas: *metas}
	if err := t.summarise(s); err != nil || s.summary == nil {
		return nil, err
	}
	shards := slices.DeleteFunc(slices.Clone(state.EveryShard), func(shard int) bool { return !all && metas[shard].Version == t.versions[shard] })
	t.everything = true // until these pages are reconciled, since they are no longer marked dirty
	taken, err := t.desk.Shards().Take(ctx, shards, all)
	if err != nil {
		return nil, err
	}
	for _, shard := range taken {
		s.metas[shard.Shard] = shard.Meta
		numbers := slices.Sorted(maps.Keys(shard.Pages))
		if all { // a page that no longer exists may have had flags
			numbers = numbers[:0]
			for at := range ledger.PagesPerShard {
				numbers = append(numbers, shard.Shard*ledger.PagesPerShard+at)
			}
		}
		for _, number := range numbers {
			s.pages = append(s.pages, page{number: number, content: shard.Pages[number]})
		}
	}
	if err := t.summarise(s); err != nil || s.summary == nil {
		return nil, err
	}
	// The data's first term decides whose term_index is unknown.
	if t.noteGaps(&s.metas); len(t.gaps) > 0 || !all && s.summary.FirstTerm() != t.firstTerm {
		t.bell.ring()
		return nil, nil
	}
	return s, nil
}

// summarise sums the shards' summaries, or sets none if the pages cannot be used yet.
func (t *tenure) summarise(s *snapshot) (err error) {
	s.summary, err = sumShards(t.Config.Rules, t.stamp, t.Journal.View(), &s.metas)
	return err
}

func sumShards(rules *student.Rules, stamp string, view *journal.View, metas *state.Metas) (*roster.Summary, error) {
	sum, open := roster.NewSummary(rules, stamp), 0
	if view.Run != nil {
		open = max(rules.Calendar.Find(view.Run.Term), 0)
	}
	for shard := range metas {
		summary, err := roster.ReadSummary(metas[shard].Summary, rules, stamp)
		if err != nil || summary.RulesHash != stamp || summary.Floor > open {
			return nil, err
		}
		sum.Add(summary)
	}
	// The data's first term stays first when its students expire, or the next term's entrants would lose their term_index.
	if view.Expired != nil {
		if first := rules.Calendar.Find(view.Expired.FirstTerm); first != student.NoTerm {
			sum.Rows[first] = max(sum.Rows[first], 1)
		}
	}
	return sum, nil
}

// weigh scores a term's roster, and gathers what the holds look at.
func (s *snapshot) weigh(model *scoring.Model, term int) ([]scoring.Score, scoring.Roster, error) {
	scores, coverage, err := s.score(model, term)
	boundary := scoring.Roster{Moment: student.BoundaryOf(term), Scores: scores, Coverage: coverage}
	if before := model.Rules().Calendar.Previous(term); before >= 0 {
		boundary.SizeBefore = s.summary.Rosters[before]
	}
	return scores, boundary, err
}

// score works out the hazard of everyone on a term's roster, on all cores.
func (s *snapshot) score(model *scoring.Model, term int) ([]scoring.Score, scoring.Coverage, error) {
	coverages, firstTerm := make([]scoring.Coverage, len(s.pages)), s.summary.FirstTerm()
	err := parallel.Try(len(s.pages), func() func(int) error {
		var entries []roster.Entry
		var row student.Row
		scorer := model.NewScorer()
		return func(i int) (err error) {
			p := &s.pages[i]
			entries, err = roster.ReadMoment(entries[:0], p.content, student.BoundaryOf(term))
			p.scores = make([]scoring.Score, len(entries))
			for n := 0; err == nil && n < len(entries); n++ {
				if err = entries[n].Unpack(&row, firstTerm); err == nil {
					coverages[i].Add(&row)
					p.scores[n] = scoring.ScoreOf(&row, scorer.Hazard(&row))
				}
			}
			return err
		}
	})
	var coverage scoring.Coverage
	scores := make([]scoring.Score, 0, s.summary.Rosters[term])
	for i := range s.pages {
		p, from := &s.pages[i], len(scores)
		scores = append(scores, p.scores...)
		p.scores = scores[from:]
		coverage.Merge(coverages[i])
	}
	return scores, coverage, err
}
