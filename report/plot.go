package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// colour is a class of the page's style sheet, which has a shade of it for light and for dark.
type colour string

// The colours are Okabe and Ito's, which people with colour blindness can tell apart.
const (
	blue      colour = "blue"
	vermilion colour = "vermilion"
	green     colour = "green"
	orange    colour = "orange"
	purple    colour = "purple"
	sky       colour = "sky"
	darkGrey  colour = "slate"
	grey      colour = "grey"
)

var palette = []colour{blue, vermilion, green, orange, purple, sky}

// figure is a chart of lines or of bars. Its positions are percentages and its words are the page's own
// text, so they keep their size at any width, wrap in any script and follow the reader's colours.
type figure struct {
	Title, Caption string
	X, Y           scale
	Lines          []line // the last is on top
	Legend         []line
	Bars           []bar
	Reference      *float64 // where a line runs down through the bars
}

// line is a series as SVG paths.
type line struct {
	Name, Class        string
	Path, Dots, Ribbon string
}

// bar is an Interval on a scale.
type bar struct {
	Name     string
	Colour   colour
	Dot      *float64
	From, To float64
}

// point is a value with an optional interval.
type point struct{ x, y, low, high float64 }

// series is one line of a chart.
type series struct {
	name         string // for the legend, if any
	colour       colour
	bold, dashed bool
	points       []point
}

func (s *series) add(x, y float64) { s.addRange(x, y, math.NaN(), math.NaN()) }

func (s *series) addRange(x, y, low, high float64) {
	if isFinite(y) {
		s.points = append(s.points, point{x, y, low, high})
	}
}

// lineChart draws the first series on top, and shades any intervals.
func lineChart(title, caption string, x, y axis, all ...series) figure {
	var xs, ys []float64
	for _, s := range all {
		for _, p := range s.points {
			xs = append(xs, p.x)
			ys = append(ys, p.y, p.low, p.high)
		}
	}
	f := figure{Title: title, Caption: caption, X: x.fit(xs), Y: y.fit(ys)}
	for _, s := range all {
		drawn := s.draw(f.X, f.Y)
		f.Lines = append(f.Lines, drawn)
		if s.name != "" && len(s.points) > 0 {
			f.Legend = append(f.Legend, drawn)
		}
	}
	slices.Reverse(f.Lines)
	return f
}

func (s *series) draw(across, up scale) line {
	const fewPoints = 20
	place := func(x, y float64) string { return fmt.Sprintf("%.2f,%.2f", across.at(x), 100-up.at(y)) }
	var centres, lows, highs []string
	for _, p := range s.points {
		centres = append(centres, place(p.x, p.y))
		if isFinite(p.low) && isFinite(p.high) {
			lows = append(lows, place(p.x, p.low))
			highs = append(highs, place(p.x, p.high))
		}
	}
	slices.Reverse(lows)
	l := line{Name: s.name, Class: string(s.colour), Path: strings.Join(centres, " "), Ribbon: strings.Join(append(highs, lows...), " ")}
	if s.bold {
		l.Class += " bold"
	} else if s.dashed {
		l.Class += " dashed"
	}
	if len(centres) == 1 || s.bold && len(centres) <= fewPoints {
		for _, centre := range centres {
			l.Dots += "M" + centre + "h0" // a circle would be stretched with the plot, but a round cap is not
		}
	}
	return l
}

// figure draws the rows from the top down, with a line at the reference value unless that is NaN.
func (c *Intervals) figure(reference float64, x axis) figure {
	values := []float64{reference}
	for _, row := range c.Rows {
		values = append(values, row.Value, row.Low, row.High)
	}
	f := figure{Title: c.Title, X: x.fit(values)}
	if isFinite(reference) {
		f.Reference = new(f.X.at(reference))
	}
	for _, row := range c.Rows {
		b := bar{Name: row.Name, Colour: blue}
		if row.Highlight {
			b.Colour = vermilion
		}
		if isFinite(row.Value) {
			b.Dot = new(f.X.at(row.Value))
		}
		if isFinite(row.Low) && isFinite(row.High) {
			b.From, b.To = f.X.at(row.Low), f.X.at(row.High)
		}
		f.Bars = append(f.Bars, b)
	}
	return f
}
