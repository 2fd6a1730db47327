package trees

import "math"

// gradientPair is a slope and a weight in one integer, so that one addition sums both, and sums are the
// same in any order and so on any number of cores.
type gradientPair int64

// units converts between pairs and numbers.
type units struct{ slope, weight float64 }

// unitsFor is the finest units in which sums up to the given sizes fit.
func unitsFor(slopes, weights float64) units {
	power := func(size float64) float64 { return math.Exp2(math.Ceil(math.Log2(size+1)) - 30) }
	return units{power(slopes), power(weights)}
}

func (u units) pack(slope, weight float64) gradientPair {
	return gradientPair(math.RoundToEven(slope/u.slope))<<32 + gradientPair(weight/u.weight+0.5)
}

func (u units) unpack(p gradientPair) (slope, weight float64) {
	return float64(p>>32) * u.slope, float64(uint32(p)) * u.weight
}

// histogram sums pairs by the bin of one feature.
type histogram [maxBins]gradientPair

// split sends the rows of a feature's bins up to and with bin to the left. Its gain is 0 if there is none.
type split struct {
	feature, bin int
	gain         float64
	left         gradientPair
	tried        int // how many cuts it was the best of
}

// criterion scores a split by the sum of slope² / weight over its sides. With the residual as slope
// and 1 as weight that is Gini's criterion; with a likelihood's derivatives, Newton's; and with
// observed less expected events over expected events, the log-rank statistic.
type criterion struct {
	units
	minWeight, ridge float64
}

// best finds the best cut of one feature.
func (c *criterion) best(feature int, bins []gradientPair, total gradientPair) split {
	slope, weight := c.unpack(total)
	best := split{feature: feature}
	unsplit := slope * slope / (weight + c.ridge)
	var left gradientPair
	for bin, sum := range bins {
		if sum == 0 {
			continue
		}
		left += sum
		leftSlope, leftWeight := c.unpack(left)
		rightSlope := slope - leftSlope
		rightWeight := weight - leftWeight
		if rightWeight < c.minWeight {
			break
		}
		if leftWeight < c.minWeight {
			continue
		}
		best.tried++
		gain := leftSlope*leftSlope/(leftWeight+c.ridge) + rightSlope*rightSlope/(rightWeight+c.ridge) - unsplit
		if gain > best.gain+1e-12 {
			best.bin = bin
			best.gain = gain
			best.left = left
		}
	}
	return best
}
