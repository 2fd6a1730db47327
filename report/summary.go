package report

import (
	"cmp"
	"slices"

	"termrisk/evaluation"
)

// Summary is a command's answer for someone at a terminal, in the page's own words and rounding.
type Summary struct {
	Paragraphs []string
	Tables     []Table
}

// EvaluationSummary says what the flags would have reached, whether the chances came true, and who was treated otherwise.
func EvaluationSummary(r *evaluation.Result) Summary {
	s := Summary{Paragraphs: evaluationAnswer(r)}
	if isTooFew(r.Departures) {
		return s
	}
	t := Table{Header: []string{"Who is flagged", "Leavers reached", "A term ahead", "Flagged who left", "AUC"}}
	for _, card := range r.Scorecards {
		m := card.Metrics
		t.Rows = append(t.Rows, []string{
			nameOf(card), percent(m["catch_rate"].Value), percent(m["caught_a_term_ahead"].Value), percent(m["precision"].Value), twoPlaces(m["auc"].Value),
		})
	}
	s.Tables = []Table{t}
	return s
}

// PlanSummary says how many must be invited to flag how many leavers as they leave.
func PlanSummary(plan *evaluation.Plan) Summary {
	t := Table{Header: []string{"Invite", "Students a term", "Leavers flagged " + leavingWindow(plan), "Invited who leave"}}
	for _, share := range []int{1, 2, 5, 10, 15, 20, 30, 50} {
		i := plan.Stages[0].Shares[share-1]
		t.Rows = append(t.Rows, []string{sprintf("%d%%", share), decimal(i.PerTerm, 0), percent(i.Sensitivity), percent(i.Precision)})
	}
	return Summary{Paragraphs: []string{planAnswer(plan)}, Tables: []Table{t}}
}

// leavingWindow sets the plan's measure apart from "reached", which counts a flag in any earlier term.
func leavingWindow(plan *evaluation.Plan) string {
	if plan.Horizon > 1 {
		return "in that term"
	}
	return "in their last term"
}

func planAnswer(plan *evaluation.Plan) string {
	const usualPercent = 10
	all := plan.Stages[0]
	when := "that term"
	if plan.Horizon > 1 {
		when = "within " + plural(plan.Horizon, "term")
	}
	usual := all.Shares[usualPercent-1]
	half := slices.IndexFunc(all.Shares, func(i evaluation.Invitation) bool { return i.Sensitivity >= 0.5 })
	return sprintf("Of the students who start a term, %s leave %s. Inviting the %d%% at highest risk (about %s a term) flags %s of those leavers %s, and %s of the invited leave. "+
		"To flag half of them then, invite %d%% (about %s a term).",
		percent(float64(all.Leavers)/float64(all.Rows)), when, usualPercent, headCount(usual.PerTerm), percent(usual.Sensitivity), leavingWindow(plan), percent(usual.Precision),
		half+1, headCount(all.Shares[half].PerTerm))
}

// ComparisonSummary says which kind to use, and how each did on each board.
func ComparisonSummary(c *evaluation.Comparison) Summary {
	s := Summary{Paragraphs: comparisonAnswer(c)}
	for _, board := range c.Boards {
		if !isTooFew(board.Departures) {
			t := leaderboard(&board)
			t.Caption = cmp.Or(board.Level, t.Caption)
			s.Tables = append(s.Tables, t)
		}
	}
	return s
}
