package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// The colours are Okabe and Ito's, which people with colour blindness can tell apart.
var (
	blue       = color.NRGBA{0, 114, 178, 255}
	vermilion  = color.NRGBA{213, 94, 0, 255}
	green      = color.NRGBA{0, 158, 115, 255}
	orange     = color.NRGBA{230, 159, 0, 255}
	purple     = color.NRGBA{204, 121, 167, 255}
	sky        = color.NRGBA{86, 180, 233, 255}
	darkGrey   = color.NRGBA{28, 37, 48, 255}
	grey       = color.NRGBA{137, 149, 163, 255}
	lightGrey  = color.NRGBA{228, 233, 238, 255}
	palette    = []color.NRGBA{blue, vermilion, green, orange, purple, sky}
	plotWidth  = vg.Points(380)
	plotHeight = vg.Points(215)
)

// point is a value with an optional interval.
type point struct{ x, y, low, high float64 }

// series is one line of a chart.
type series struct {
	name         string // for the legend, if any
	colour       color.NRGBA
	bold, dashed bool
	points       []point
}

func (s *series) add(x, y float64) { s.addRange(x, y, math.NaN(), math.NaN()) }

func (s *series) addRange(x, y, low, high float64) {
	if !math.IsNaN(y) {
		s.points = append(s.points, point{x, y, low, high})
	}
}

// axis is a label and a way to mark values.
type axis struct {
	label    string
	ticks    plot.Ticker
	fromZero bool
	ratios   bool // on a log scale
}

func percentAxis(label string) axis {
	return axis{label: label, ticks: roundTicks(0, func(x float64) string { return tickNumber(100*x) + "%" }), fromZero: true}
}

// ratioAxis shows a halving as far from 1 as a doubling.
func ratioAxis(label string) axis {
	return axis{label: label, ratios: true, ticks: plot.TickerFunc(func(low, high float64) (ticks []plot.Tick) {
		marks := []float64{0.25, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3, 4}
		if high/low > 6 {
			marks = []float64{0.01, 0.1, 0.3, 1, 3, 10, 100}
		}
		for _, mark := range marks {
			ticks = append(ticks, plot.Tick{Value: mark, Label: tickNumber(mark)})
		}
		return slices.DeleteFunc(ticks, func(t plot.Tick) bool { return t.Value < low || t.Value > high })
	})}
}

func numberAxis(label string) axis { return axis{label: label, ticks: roundTicks(0, tickNumber)} }

func wholeAxis(label string) axis { return axis{label: label, ticks: roundTicks(1, tickNumber)} }

func tickNumber(x float64) string { return strconv.FormatFloat(x+0, 'g', 6, 64) }

// roundTicks marks multiples of 1, 2 or 5 times a power of ten, at least leastStep apart.
func roundTicks(leastStep float64, label func(float64) string) plot.Ticker {
	return plot.TickerFunc(func(low, high float64) (ticks []plot.Tick) {
		const most = 7
		rough := max((high-low)/most, leastStep, 1e-9)
		step := math.Pow(10, math.Floor(math.Log10(rough)))
		for _, multiple := range []float64{1, 2, 5, 10} {
			if step*multiple >= rough {
				step *= multiple
				break
			}
		}
		for n := math.Ceil(low/step - 1e-9); n*step <= high+1e-9*step; n++ {
			ticks = append(ticks, plot.Tick{Value: min(max(n*step, low), high), Label: label(n * step)})
		}
		return ticks
	})
}

func newPlot(x, y axis) *plot.Plot {
	p := plot.New()
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 9.5}
	p.BackgroundColor = color.Transparent
	for a, own := range map[*plot.Axis]axis{&p.X: x, &p.Y: y} {
		a.Label.Text = sanitise(own.label)
		a.Tick.Marker = own.ticks
		a.Label.Padding = 4
		a.Label.TextStyle.Font, a.Tick.Label.Font = sans, sans
		a.Label.TextStyle.Color, a.Tick.Label.Color = darkGrey, darkGrey
		a.Color = color.Transparent
		a.Tick.Color = color.Transparent
		a.Tick.Length = 1
		if own.fromZero {
			a.Min = 0
		} else if own.ratios {
			a.Scale = plot.LogScale{}
			a.Min, a.Max = 0.8, 1.25
		}
	}
	return p
}

func stroke(colour color.Color, width vg.Length, xys ...plotter.XY) *plotter.Line {
	return &plotter.Line{XYs: xys, LineStyle: draw.LineStyle{Color: colour, Width: width}}
}

func dots(colour color.Color, radius vg.Length, xys ...plotter.XY) *plotter.Scatter {
	return &plotter.Scatter{XYs: xys, GlyphStyle: draw.GlyphStyle{Color: colour, Radius: radius, Shape: draw.CircleGlyph{}}}
}

// lineChart draws the first series on top, and shades any intervals.
func lineChart(title, caption string, x, y axis, lines ...series) figure {
	p := newPlot(x, y)
	f := figure{Title: title, Caption: caption}
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: lightGrey, Width: 0.75}})
	for _, s := range slices.Backward(lines) {
		s.draw(p)
	}
	for _, s := range lines {
		if s.name != "" && len(s.points) > 0 {
			f.Legend = append(f.Legend, s.legendEntry())
		}
	}
	p.Y.Max += (p.Y.Max - p.Y.Min) / 25
	f.Image = image(p, plotHeight)
	return f
}

func (s *series) draw(p *plot.Plot) {
	const fewPoints = 20
	var centres, lows, highs plotter.XYs
	for _, at := range s.points {
		centres = append(centres, plotter.XY{X: at.x, Y: at.y})
		if !math.IsNaN(at.low) {
			lows = append(lows, plotter.XY{X: at.x, Y: at.low})
			highs = append(highs, plotter.XY{X: at.x, Y: at.high})
		}
	}
	slices.Reverse(lows)
	if len(lows) > 1 {
		p.Add(&plotter.Polygon{XYs: []plotter.XYs{append(highs, lows...)}, Color: color.NRGBA{s.colour.R, s.colour.G, s.colour.B, 36}})
	}
	line := stroke(s.colour, 1.1, centres...)
	if s.bold {
		line.Width = 2.2
	} else if s.dashed {
		line.Dashes = []vg.Length{3, 2.5}
	}
	p.Add(line)
	if len(centres) == 1 || s.bold && len(centres) <= fewPoints {
		p.Add(dots(s.colour, 2.4, centres...))
	}
}

func (s *series) legendEntry() legendEntry {
	border := "2px solid"
	if s.bold {
		border = "4px solid"
	} else if s.dashed {
		border = "2px dashed"
	}
	return legendEntry{s.name, template.CSS(fmt.Sprintf("border-top:%s #%02x%02x%02x", border, s.colour.R, s.colour.G, s.colour.B))}
}

// figure draws the rows from the top down, with a line at the reference value unless that is NaN.
func (c *Intervals) figure(reference float64, x axis) figure {
	const longestName, rowHeight, axisHeight = 30, 17, 40
	var names plot.ConstantTicks
	for i, row := range c.Rows {
		name := []rune(sanitise(row.Name))
		if len(name) > longestName {
			name = append(name[:longestName-1], '…')
		}
		names = append(names, plot.Tick{Value: float64(-i), Label: cmp.Or(string(name), " ")})
	}
	p := newPlot(x, axis{ticks: names})
	p.Add(&plotter.Grid{Vertical: draw.LineStyle{Color: lightGrey, Width: 0.75}})
	p.Y.Min = 0.5 - float64(len(c.Rows))
	p.Y.Max = 0.5
	if !math.IsNaN(reference) {
		p.Add(stroke(grey, 1, plotter.XY{X: reference, Y: p.Y.Min}, plotter.XY{X: reference, Y: p.Y.Max}))
	}
	for i, row := range c.Rows {
		colour := blue
		y := float64(-i)
		if row.Highlight {
			colour = vermilion
		}
		if plotter.CheckFloats(row.Low, row.High) == nil {
			p.Add(stroke(colour, 1.5, plotter.XY{X: row.Low, Y: y}, plotter.XY{X: row.High, Y: y}))
		}
		if plotter.CheckFloats(row.Value) == nil {
			p.Add(dots(colour, 3, plotter.XY{X: row.Value, Y: y}))
		}
	}
	return figure{Title: c.Title, Image: image(p, vg.Length(axisHeight+rowHeight*len(c.Rows)))}
}

func image(p *plot.Plot, height vg.Length) template.URL {
	const margin = 3
	canvas := vgsvg.New(plotWidth, height)
	p.Draw(draw.Crop(draw.New(canvas), margin, -margin, margin, -margin))
	var svg bytes.Buffer
	_, _ = canvas.WriteTo(&svg) // a buffer does not fail
	// Arial has the same widths, and is there where Liberation is not.
	text := bytes.ReplaceAll(svg.Bytes(), []byte("font-family:Liberation Sans;"), []byte("font-family:Liberation Sans,Arial,sans-serif;"))
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(text))
}
