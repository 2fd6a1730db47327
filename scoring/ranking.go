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
	Reasons []Reason
}

// Rank flags and explains the rows that a plan was made from, and returns them in order of rank.
func (m *Model) Rank(plan *Plan, rows []*student.Row) []Ranked {
	ranked := make([]Ranked, len(rows))
	parallel.Spans(len(rows), spanRows, func(from, to int) {
		scorer := m.NewScorer()
		for i := from; i < to; i++ {
			verdict := plan.Thresholds.Judge(plan.Scores[i])
			ranked[i] = Ranked{plan.Scores[i], verdict, scorer.Reasons(rows[i], verdict.WonOnTie)}
		}
	})
	slices.SortFunc(ranked, func(a, b Ranked) int { return ByRank(a.Score, b.Score) })
	return ranked
}
