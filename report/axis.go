package report

import (
	"math"
	"slices"
	"strconv"
)

// axis is a label and a way to mark values.
type axis struct {
	label    string
	marks    func(low, high float64) []float64 // in order; the first and the last enclose the values
	text     func(float64) string
	fromZero bool
	ratios   bool     // on a log scale
	names    []string // of the values 0, 1 and so on, in place of marks
}

func percentAxis(label string) axis {
	return axis{label: label, marks: roundMarks(0.001), text: func(x float64) string { return markNumber(100*x) + "%" }, fromZero: true}
}

func numberAxis(label string) axis {
	return axis{label: label, marks: roundMarks(0.001), text: markNumber}
}

func wholeAxis(label string) axis { return axis{label: label, marks: roundMarks(1), text: markNumber} }

func namedAxis(label string, names []string) axis {
	ends := func(_, _ float64) []float64 { return []float64{0, float64(max(len(names)-1, 1))} }
	return axis{label: label, marks: ends, names: names}
}

// widestRatio is where a ratio axis ends.
const widestRatio = 100.0

// ratioAxis shows a halving as far from 1 as a doubling.
func ratioAxis(label string) axis {
	return axis{label: label, text: markNumber, ratios: true, marks: func(low, high float64) []float64 {
		ladders := [][]float64{{0.67, 0.8, 1, 1.25, 1.5}, {0.5, 0.7, 1, 1.4, 2}, {0.25, 0.5, 1, 2, 4}, {0.1, 0.3, 1, 3, 10}}
		if at := slices.IndexFunc(ladders, func(marks []float64) bool { return marks[0] <= low && high <= marks[4] }); at >= 0 {
			return ladders[at]
		}
		return []float64{1 / widestRatio, 0.1, 1, 10, widestRatio}
	}}
}

func markNumber(x float64) string { return minusSign(strconv.FormatFloat(x+0, 'g', 6, 64)) }

// roundMarks are multiples of 1, 2 or 5 times a power of ten, at least leastStep apart, and few enough for a phone.
func roundMarks(leastStep float64) func(low, high float64) []float64 {
	return func(low, high float64) (marks []float64) {
		const mostSteps, slack = 5, 1e-9
		rough := max((high-low)/mostSteps, leastStep)
		step := math.Pow(10, math.Floor(math.Log10(rough)))
		for _, multiple := range []float64{1, 2, 5, 10} {
			if step*multiple >= rough-slack {
				step *= multiple
				break
			}
		}
		first := math.Floor(low/step + slack)
		last := max(math.Ceil(high/step-slack), first+1)
		for n := first; n <= last; n++ {
			marks = append(marks, n*step)
		}
		return marks
	}
}

// scale is an axis that has been fitted to a chart's values.
type scale struct {
	Label string
	Marks []mark
	Names []string // spread evenly from end to end

	low, high float64
	ratios    bool
}

// mark is a value's text, at so many percent along a scale.
type mark struct {
	At   float64
	Text string
}

func (a axis) fit(values []float64) scale {
	values = slices.DeleteFunc(values, func(x float64) bool { return !isFinite(x) })
	if a.fromZero || len(values) == 0 {
		values = append(values, 0)
	}
	marks := a.marks(slices.Min(values), slices.Max(values))
	s := scale{Label: a.label, low: marks[0], high: marks[len(marks)-1], ratios: a.ratios}
	if a.names != nil {
		s.Names = endsAndMiddle(a.names)
		return s
	}
	for _, value := range marks {
		s.Marks = append(s.Marks, mark{s.at(value), a.text(value)})
	}
	return s
}

// endsAndMiddle picks as many names as always fit, however long they are.
func endsAndMiddle(names []string) []string {
	last := len(names) - 1
	if last == 0 {
		return names
	}
	if last%2 == 1 {
		return []string{names[0], names[last]}
	}
	return []string{names[0], names[last/2], names[last]}
}

// at is how many percent along the scale a value is.
func (s scale) at(x float64) float64 {
	share := (x - s.low) / (s.high - s.low)
	if s.ratios {
		share = math.Log(x/s.low) / math.Log(s.high/s.low)
	}
	return math.Round(1e4*share)/100 + 0
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
