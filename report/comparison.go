package report

import "termrisk/evaluation"

// ComparisonSection shows a comparison's overall leaderboard. Its chart leaves the yardsticks out, as they cannot be served.
func ComparisonSection(c *evaluation.Comparison) *Section {
	board := &c.Boards[0]
	s := &Section{Title: "Would another kind of model do better?", Paragraphs: comparisonAnswer(c)}
	if isTooFew(board.Departures) {
		return s
	}
	s.Paragraphs = append(s.Paragraphs, c.Notes...)
	s.Table = new(leaderboard(board))
	chart := Intervals{Title: "How well each kind ranks students", Axis: "AUC, with its 95% interval"}
	for _, standing := range board.Standings {
		if auc := standing.Metrics["auc"]; !standing.Yardstick {
			chart.Rows = append(chart.Rows, Interval{
				Name:  standing.Kind,
				Value: auc.Value, Low: auc.Low, High: auc.High,
				Highlight: standing.Kind == board.Recommended,
			})
		}
	}
	if len(chart.Rows) > 1 {
		s.Chart = &chart
	}
	return s
}

func comparisonAnswer(c *evaluation.Comparison) []string {
	board := &c.Boards[0]
	if isTooFew(board.Departures) {
		return []string{sprintf("The terms after %s have %s: too few leavers to tell one kind of model from another.", c.Through, plural(board.Departures, "departure"))}
	}
	return []string{board.Advice(), sprintf("Each kind was fitted once, on the terms up to %s, and judged on the %s after it. "+
		"AUC is the chance that a leaver scores above a student who stays in the same term; 0.5 is guessing. "+
		"A kind is clearly beaten if it is at least %s behind the best, and by more than chance.",
		c.Through, plural(board.Departures, "departure"), threePlaces(evaluation.ClearMargin))}
}

func leaderboard(board *evaluation.Board) Table {
	t := Table{Caption: "Kinds of model, by AUC", Header: []string{"Kind", "AUC", "Behind the best", "Leavers reached", "Verdict"}}
	for _, standing := range board.Standings {
		m := standing.Metrics
		gap := undefined
		if behind, ok := m["auc_gap"]; ok && standing.Kind != board.Best {
			gap = threePlaces(behind.Value)
		}
		t.Rows = append(t.Rows, []string{standing.Kind, withInterval(m["auc"], threePlaces), gap, percent(m["catch_rate"].Value), board.Verdict(&standing)})
	}
	return t
}
