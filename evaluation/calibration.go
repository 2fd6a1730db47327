package evaluation

import "math"

// Brier is the mean squared error of the hazards. Whole terms are censored or not, so it needs no weights.
func (s *Sample) Brier(hazards []float64) Statistic {
	return s.mean(func(i int32) float64 { return square(hazards[i] - indicator(s.departed[i])) })
}

func square(x float64) float64 { return x * x }

// ObservedOverExpected is the departures over the sum of the hazards: 1 if the model is right on average.
func (s *Sample) ObservedOverExpected(hazards []float64) Statistic {
	return s.ratio(func(i int32) (float64, float64) { return indicator(s.departed[i]), hazards[i] })
}

// Bin is rows with similar hazards.
type Bin struct {
	Rows      int      `json:"rows"`
	Predicted float64  `json:"predicted"`
	Observed  Estimate `json:"observed"` // with Wilson's interval
}

// bins cuts the rows into tenths by hazard, lowest first. Equal hazards stay together.
func (s *Sample) bins(hazards []float64) (bins []*Sample) {
	const count = 10
	order := rank(s.places, hazards)
	numbers := make([]int8, len(hazards))
	number := int8(0)
	for at := range order {
		r := order[len(order)-1-at]
		if at > 0 && r.score != order[len(order)-at].score {
			number = int8(at * count / len(order))
		}
		numbers[r.place] = number
	}
	var places [count][]int32
	for _, i := range s.places {
		places[numbers[i]] = append(places[numbers[i]], i)
	}
	for _, members := range places {
		if len(members) > 0 {
			bins = append(bins, &Sample{Rules: s.Rules, columns: s.columns, places: members})
		}
	}
	return bins
}

// Calibration sets the mean hazard beside the departure rate, in each tenth of the hazards.
func (s *Sample) Calibration(hazards []float64) (table []Bin) {
	for _, bin := range s.bins(hazards) {
		predicted := bin.Value(bin.mean(func(i int32) float64 { return hazards[i] }))
		table = append(table, Bin{len(bin.places), predicted, wilson(bin.Departures(), len(bin.places))})
	}
	return table
}

// shownCalibration leaves out the tenths that are too small to show.
func (s *Sample) shownCalibration(hazards []float64) []Bin {
	shown, _ := HideSmall(s.Calibration(hazards), func(bin Bin) int { return bin.Rows })
	return append([]Bin{}, shown...)
}

// CalibrationError is the mean distance between the two, over the tenths.
func (s *Sample) CalibrationError(hazards []float64) Statistic {
	var gaps []Statistic
	var shares []float64
	for _, bin := range s.bins(hazards) {
		gaps = append(gaps, bin.mean(func(i int32) float64 { return hazards[i] - indicator(s.departed[i]) }))
		shares = append(shares, float64(len(bin.places))/float64(len(s.places)))
	}
	return func(weights Weights) (sum float64) {
		for i, gap := range gaps {
			sum += shares[i] * math.Abs(gap(weights))
		}
		return sum
	}
}

// Z95 is the normal quantile of a 95% interval.
const Z95 = 1.959963984540054

func wilson(events, trials int) Estimate {
	n := float64(trials)
	p := float64(events) / n
	correction := Z95 * Z95 / n
	centre := (p + correction/2) / (1 + correction)
	halfWidth := Z95 * math.Sqrt(p*(1-p)/n+correction/(4*n)) / (1 + correction)
	return Estimate{Value: p, Low: max(centre-halfWidth, 0), High: min(centre+halfWidth, 1)}
}
