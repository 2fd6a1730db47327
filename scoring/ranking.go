package scoring

import (
	"slices"

	"termrisk/internal/parallel"
	"termrisk/student"
)

// ScoreOf pairs a row with its hazard.
func ScoreOf(row *student.Row, hazard float64) Score {
	return Score{Student: row.Student, Group: row.Group, Index: row.Index, Hazard: hazard}
}

// Ranked is one line of a scored roster.
type Ranked struct {
	Score
	Verdict
	Explanation
}

// Rank scores, flags and explains a roster, and returns it in order of rank.
func (m *Model) Rank(roster []*student.Row, policy Policy) []Ranked {
	scores := make([]Score, len(roster))
	for i, hazard := range m.Hazards(roster) {
		scores[i] = ScoreOf(roster[i], hazard)
	}
	thresholds := policy.Freeze(scores, m)
	ranked := make([]Ranked, len(roster))
	parallel.Spans(len(roster), spanRows, func(from, to int) {
		scorer := m.NewScorer()
		for i := from; i < to; i++ {
			verdict := thresholds.Judge(scores[i])
			ranked[i] = Ranked{scores[i], verdict, scorer.Explain(roster[i], verdict.WonOnTie)}
		}
	})
	slices.SortFunc(ranked, func(a, b Ranked) int { return ByRank(a.Score, b.Score) })
	return ranked
}
