package console

import (
	"fmt"
	"math"
	"slices"

	"termrisk/live/query"
)

// chart is a student's risk over time. Its positions are percentages of the plot, so it fits any
// width and its text stays the size of the page's.
type chart struct {
	Grid       []mark
	Terms      []mark
	Dots       []dot
	Lines      []line
	Thresholds []line
}

type mark struct{ At, Text string }

type dot struct {
	X, Y, Title string
	Flagged     bool
}

type line struct{ X1, Y1, X2, Y2 string }

func share(x float64) string { return fmt.Sprintf("%.2f%%", 100*x) }

// newChart gives each term an equal band, and spreads its scores over it. It returns nil without scores.
func newChart(scores []query.Score) *chart {
	const mostLabels = 5 // that fit a phone
	var terms [][]query.Score
	highest := 0.0
	for _, s := range scores {
		if s.Hazard == nil {
			continue
		}
		if n := len(terms); n == 0 || terms[n-1][0].Term != s.Term {
			terms = append(terms, nil)
		}
		terms[len(terms)-1] = append(terms[len(terms)-1], s)
		highest = max(highest, *s.Hazard)
		if s.Threshold != nil {
			highest = max(highest, *s.Threshold)
		}
	}
	if len(terms) == 0 {
		return nil
	}
	steps := []float64{0.01, 0.02, 0.05, 0.1, 0.2, 0.25}
	step := steps[slices.IndexFunc(steps, func(step float64) bool { return 4*step >= highest })]
	lines := max(math.Ceil(highest/step), 1)
	y := func(hazard float64) string { return share(1 - hazard/(lines*step)) }

	c := &chart{}
	band := 1 / float64(len(terms))
	for i := range int(lines) + 1 {
		c.Grid = append(c.Grid, mark{y(float64(i) * step), fmt.Sprintf("%.0f%%", 100*float64(i)*step)})
	}
	for t, term := range terms {
		if every := (len(terms) + mostLabels - 1) / mostLabels; (len(terms)-1-t)%every == 0 {
			c.Terms = append(c.Terms, mark{share((float64(t) + 0.5) * band), term[0].Term})
		}
		for i, s := range term {
			x := func(within float64) string {
				return share((float64(t) + (float64(i)+within)/float64(len(term))) * band)
			}
			d := dot{x(0.5), y(*s.Hazard), s.Term + ": " + percent(*s.Hazard), s.Flagged}
			if n := len(c.Dots); n > 0 {
				c.Lines = append(c.Lines, line{c.Dots[n-1].X, c.Dots[n-1].Y, d.X, d.Y})
			}
			c.Dots = append(c.Dots, d)
			if s.Threshold != nil {
				c.Thresholds = append(c.Thresholds, line{x(0), y(*s.Threshold), x(1), y(*s.Threshold)})
			}
		}
	}
	return c
}
