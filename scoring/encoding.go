package scoring

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"termrisk/internal/parallel"
	"termrisk/student"
)

// MaxLevels is the most values that a category in a model may have.
const MaxLevels = 500

// inputStats is what some rows show of one input.
type inputStats struct {
	present        int
	sum, low, high float64
	levels         map[string]int
}

// learnEncoding sets each input's encoding from the training rows. It sums fixed parts in order, so
// the means do not depend on the number of cores.
func learnEncoding(inputs []Input, rows []*student.Row) error {
	const partRows = 1024 // stay in the cache while every input reads them
	parts := make([][]inputStats, (len(rows)+partRows-1)/partRows)
	parallel.Spans(len(rows), partRows, func(from, to int) {
		for i := range inputs {
			parts[from/partRows] = append(parts[from/partRows], inputs[i].count(rows[from:to]))
		}
	})
	for i := range inputs {
		all := parts[0][i]
		for _, part := range parts[1:] {
			all.merge(part[i])
		}
		if err := inputs[i].learn(all, len(rows)); err != nil {
			return err
		}
	}
	return nil
}

func (in *Input) count(rows []*student.Row) inputStats {
	c := inputStats{low: math.Inf(1), high: math.Inf(-1), levels: map[string]int{}}
	for _, row := range rows {
		if v := in.Value(row); v.Text != "" {
			c.levels[v.Text]++
			c.present++
		} else if !v.Missing() {
			c.sum += v.Number
			c.low = min(c.low, v.Number)
			c.high = max(c.high, v.Number)
			c.present++
		}
	}
	return c
}

func (c *inputStats) merge(part inputStats) {
	c.present += part.present
	c.sum += part.sum
	c.low = min(c.low, part.low)
	c.high = max(c.high, part.high)
	for level, count := range part.levels {
		c.levels[level] += count
	}
}

func (in *Input) learn(c inputStats, rows int) error {
	if len(c.levels) > MaxLevels {
		return fmt.Errorf("attribute %s has %d different values, and a category may have %d: make it a number or audit_only", in.Name, len(c.levels), MaxLevels)
	}
	in.Indicator = c.present > 0 && c.present < rows
	in.Means = []float64{}
	if c.low < c.high {
		in.Means = append(in.Means, c.sum/float64(c.present))
	}
	commonestFirst := func(a, b string) int { return cmp.Or(c.levels[b]-c.levels[a], cmp.Compare(a, b)) }
	in.Levels = slices.SortedFunc(maps.Keys(c.levels), commonestFirst)
	for i := 1; i < len(in.Levels); i++ {
		in.Means = append(in.Means, float64(c.levels[in.Levels[i]])/float64(c.present))
	}
	return nil
}
