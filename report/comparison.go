package report

import "termrisk/evaluation"

// ComparisonSection shows a comparison's overall leaderboard. It leaves the yardsticks out, as they cannot be served.
func ComparisonSection(c *evaluation.Comparison) *Section {
	board := &c.Boards[0]
	s := &Section{
		Title: "Would another kind of model do better?",
		Paragraphs: append([]string{board.Advice(), sprintf("Each kind was fitted once, on the terms up to %s, and judged on the %s after it. "+
			"AUC is the chance that a leaver scores above a student who stays in the same term; 0.5 is guessing. "+
			"A kind is clearly beaten if it is at least %s behind the best, and by more than chance.",
			c.Through, plural(board.Departures, "departure"), threePlaces(evaluation.ClearMargin))}, c.Notes...),
		Chart: &Intervals{Title: "How well each kind ranks students", Axis: "AUC, with its 95% interval"},
		Table: &Table{Caption: "Kinds of model, best first", Header: []string{"Kind", "AUC", "Behind the best", "Leavers flagged in time"}},
	}
	for _, standing := range board.Standings {
		if standing.Yardstick {
			continue
		}
		auc := standing.Metrics["auc"]
		gap := undefined
		if standing.Kind != board.Best {
			gap = withInterval(standing.Metrics["auc_gap"], threePlaces)
		}
		s.Chart.Rows = append(s.Chart.Rows, Interval{
			Name:  standing.Kind,
			Value: auc.Value, Low: auc.Low, High: auc.High,
			Highlight: standing.Kind == board.Recommended,
		})
		s.Table.Rows = append(s.Table.Rows, []string{
			standing.Kind, withInterval(auc, threePlaces), gap, percent(standing.Metrics["catch_rate"].Value),
		})
	}
	if len(s.Chart.Rows) == 0 {
		s.Chart, s.Table = nil, nil
	}
	return s
}
