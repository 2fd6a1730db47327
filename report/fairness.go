package report

import (
	"cmp"
	"math"
	"slices"
)

func (e *evidence) fairness() part {
	p := part{Title: "Is it fair?"}
	p.addParagraph("%s", e.fairnessAnswer())
	if len(e.result.Fairness) == 0 {
		return p
	}
	p.addParagraph("A gap compares how often a group's leavers had no flag in the term they left with everyone else's. One threshold for all tends to miss more leavers " +
		"in groups at lower risk, and about one gap in twenty looks clear by chance. Audit attributes are never given to the model.")
	for _, audit := range e.result.Fairness {
		t := grid{
			Caption: "By " + displayName(audit.Field), Note: hiddenNote(audit.Hidden),
			Header: []string{"", "Students", "Flagged", "Leavers reached", "Missed that term", "Gap, in points", "Left per 100 expected", "F1"},
		}
		for _, l := range audit.Levels {
			t.add(
				l.Level,
				sprintf("%d", l.Students),
				percent(l.FlagRate.Value),
				percent(l.CatchRate.Value),
				percent(l.FalseNegativeRate.Value),
				withInterval(l.FalseNegativeGap, points),
				withInterval(l.ObservedOverExpected, perHundred),
				twoPlaces(l.F1.Value),
			)
		}
		p.Tables = append(p.Tables, t)
	}
	if chart := e.gapChart(); len(chart.Rows) > 0 {
		p.Figures = []figure{chart.figure(0, numberAxis(chart.Axis))}
	}
	return p
}

func (e *evidence) gapChart() Intervals {
	const mostRows = 16
	chart := Intervals{Title: "Whose leavers are missed more often?", Axis: "Points more than everyone else's"}
	for _, audit := range e.result.Fairness {
		for _, l := range audit.Levels {
			if gap := l.FalseNegativeGap; !math.IsNaN(gap.Value) {
				chart.Rows = append(chart.Rows, Interval{
					Name:  displayName(audit.Field) + ": " + l.Level,
					Value: 100 * gap.Value, Low: 100 * gap.Low, High: 100 * gap.High,
					Highlight: gap.Low > 0,
				})
			}
		}
	}
	if len(chart.Rows) > mostRows {
		slices.SortStableFunc(chart.Rows, func(a, b Interval) int { return cmp.Compare(b.Low, a.Low) })
		chart.Rows = chart.Rows[:mostRows]
		chart.Title = sprintf("%s The %d clearest", chart.Title, mostRows)
	}
	return chart
}
