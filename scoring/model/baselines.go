package model

import (
	"fmt"
	"slices"
)

// minDepartures is how many departures a term_index needs for a baseline of its own.
const minDepartures = 5

// Baselines gives the number of the baseline that each term_index uses. Position 0 is the unknown index.
type Baselines []int

// NewBaselines gives a baseline to each index with enough departures. Any other shares the one
// before it or, if there is none, the one after.
func NewBaselines(data *Data) Baselines {
	departures := make([]int, 2)
	for i, index := range data.Indexes {
		for index >= len(departures) {
			departures = append(departures, 0)
		}
		departures[index] += int(data.Events[i])
	}
	baselines := make(Baselines, len(departures))
	count := 0
	for index := 1; index < len(departures); index++ {
		if departures[index] >= minDepartures {
			count++
		}
		baselines[index] = max(count-1, 0)
	}
	if departures[0] >= minDepartures {
		baselines[0] = count
	}
	return baselines
}

// EveryIndex gives each term_index in the data a baseline of its own, and lists those indexes.
func EveryIndex(data *Data) (baselines Baselines, indexes []int) {
	seen := make([]bool, max(slices.Max(data.Indexes)+1, 2))
	for _, index := range data.Indexes {
		seen[index] = true
	}
	for index := range seen {
		if seen[index] {
			indexes = append(indexes, index)
		}
		baselines = append(baselines, max(len(indexes)-1, 0))
	}
	return baselines, indexes
}

// Of returns the baseline of a term_index, seen in training or not.
func (b Baselines) Of(index int) int { return b[min(index, len(b)-1)] }

// Count is the number of baselines.
func (b Baselines) Count() int { return slices.Max(b) + 1 }

// Name names a baseline by the indexes that it was fitted for.
func (b Baselines) Name(baseline int) string {
	first := slices.Index(b[1:], baseline) + 1
	if first == 0 {
		return "term_index unknown"
	}
	last := first
	for last+1 < len(b) && b[last+1] == baseline {
		last++
	}
	if last > first {
		return fmt.Sprintf("term_index %d-%d", first, last)
	}
	return fmt.Sprintf("term_index %d", first)
}

// Check fails unless every index points at one of count baselines.
func (b Baselines) Check(count int) error {
	if len(b) < 2 || slices.Min(b) < 0 || b.Count() != count {
		return fmt.Errorf("its term indexes do not fit its %d baselines", count)
	}
	return nil
}
