package student

import "slices"

// LooksHalfRegistered reports whether the departure rate of the term before the newest stands so far
// above those of the earlier terms that the newest term's roster must be unfinished.
func LooksHalfRegistered(earlierRates []float64, rate float64) bool {
	usual := slices.Max(earlierRates)
	return rate > 2*usual && rate > usual+0.10
}
