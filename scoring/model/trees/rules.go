package trees

import (
	"math"

	"termrisk/scoring/model"
)

const (
	// minLeafRows is the fewest rows in a leaf of a tree or forest.
	minLeafRows = 50
	// horizon is how many terms ahead a survival forest follows each row.
	horizon = 4
)

// rule is how a tree of a forest judges splits.
type rule interface {
	// score sets the pairs of a node's rows, and returns their total.
	score(pairs []gradientPair, rows []int32) (c criterion, total gradientPair)
	// merit turns the gain of a feature's best split into what features are compared by, or 0 to refuse it.
	merit(s split) float64
}

// scoreByClass gives each row the pair of its class.
func scoreByClass(pairs []gradientPair, rows []int32, classes []uint8, ofClass *[2 * horizon]gradientPair) (total gradientPair) {
	for _, row := range rows {
		pairs[row] = ofClass[classes[row]%(2*horizon)]
		total += pairs[row]
	}
	return total
}

// gini splits to make departures differ between the sides.
type gini struct{ departed []uint8 }

func newGini(data *model.Data) gini {
	g := gini{make([]uint8, len(data.Events))}
	for i, event := range data.Events {
		g.departed[i] = uint8(event)
	}
	return g
}

func (g gini) score(pairs []gradientPair, rows []int32) (criterion, gradientPair) {
	u := units{1, 1}
	ofClass := [2 * horizon]gradientPair{u.pack(0, 1), u.pack(1, 1)}
	return criterion{units: u, minWeight: minLeafRows}, scoreByClass(pairs, rows, g.departed, &ofClass)
}

func (gini) merit(s split) float64 { return s.gain }

// significant is gini, but refuses a split that chance would often match.
type significant struct {
	gini
	variance float64
}

func (r *significant) score(pairs []gradientPair, rows []int32) (criterion, gradientPair) {
	c, total := r.gini.score(pairs, rows)
	departures, n := c.unpack(total)
	r.variance = departures / n * (1 - departures/n)
	return c, total
}

func (r *significant) merit(s split) float64 {
	const level = 0.01
	if s.gain == 0 || logPValue(s.gain/r.variance, s.tried) > math.Log(level) {
		return 0
	}
	return s.gain
}

// logPValue bounds the chance that the best of several cuts reaches this chi-squared statistic: by
// Bonferroni's inequality, or by Lausen and Schumacher's (1992) limit for cuts within the middle 80%.
func logPValue(statistic float64, cuts int) float64 {
	if statistic <= 1 {
		return 0
	}
	b := math.Sqrt(statistic)
	mills := 2 / (b + math.Sqrt(statistic+8/math.Pi)) // bounds the normal tail over the density, and cannot underflow
	bonferroni := 2 * float64(cuts) * mills
	lausenSchumacher := 4/b + (b-1/b)*math.Log(81)
	return -statistic/2 - math.Log(2*math.Pi)/2 + math.Log(min(bonferroni, lausenSchumacher))
}

// futures classes each row by the terms that it was followed for, and by whether it then departed.
type futures []uint8

func newFutures(data *model.Data) futures {
	classes := make(futures, len(data.Rows))
	for i, future := range data.Futures(horizon) {
		classes[i] = uint8(2*(future.Terms-1) + indicator(future.Departs))
	}
	return classes
}

// expected counts a node's rows by class, and gives each class its Nelson-Aalen cumulative hazard there.
func (f futures) expected(rows []int32) (counts [2 * horizon]int, expected [2 * horizon]float64) {
	for _, row := range rows {
		counts[f[row]%(2*horizon)]++
	}
	atRisk := len(rows)
	cumulative := 0.0
	for class := 0; class < len(counts); class += 2 {
		cumulative += float64(counts[class+1]) / float64(max(atRisk, 1))
		expected[class], expected[class+1] = cumulative, cumulative
		atRisk -= counts[class] + counts[class+1]
	}
	return counts, expected
}

// logRank splits on the log-rank statistic.
type logRank struct{ futures }

func (r logRank) score(pairs []gradientPair, rows []int32) (criterion, gradientPair) {
	counts, expected := r.expected(rows)
	n := float64(len(rows))
	events := 0.0
	u := unitsFor(2*n, n)
	var ofClass [2 * horizon]gradientPair
	for class := range ofClass {
		ofClass[class] = u.pack(float64(class%2)-expected[class], expected[class])
		events += float64(class % 2 * counts[class])
	}
	// A side must expect as many departures as minLeafRows of the node's usual rows.
	return criterion{units: u, minWeight: max(minLeafRows*events/n, 1)}, scoreByClass(pairs, rows, r.futures, &ofClass)
}

func (logRank) merit(s split) float64 { return s.gain }

// maxStat splits on the feature whose best log-rank score statistic is the most significant.
type maxStat struct {
	futures
	variance float64
}

func (r *maxStat) score(pairs []gradientPair, rows []int32) (criterion, gradientPair) {
	const minShare = 0.1
	counts, expected := r.expected(rows)
	n := float64(len(rows))
	u := units{unitsFor(2*n, n).slope, 1}
	var ofClass [2 * horizon]gradientPair
	r.variance = 0
	for class := range ofClass {
		residual := float64(class%2) - expected[class]
		ofClass[class] = u.pack(residual, 1)
		r.variance += residual * residual * float64(counts[class]) / n
	}
	return criterion{units: u, minWeight: max(minLeafRows, minShare*n)}, scoreByClass(pairs, rows, r.futures, &ofClass)
}

func (r *maxStat) merit(s split) float64 {
	const level = 0.5
	if s.gain == 0 {
		return 0
	}
	return max(math.Log(level)-logPValue(s.gain/r.variance, s.tried), 0)
}
