package trees

import (
	"slices"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
)

// maxBins is what a byte can tell apart.
const maxBins = 256

// binned is the data with each feature replaced by the number of its bin.
type binned struct {
	cuts    [][]float32 // by feature; a value above cut k is past bin k
	columns [][]uint8   // by feature, then by row
}

func newBinned(data *model.Data) *binned {
	const sampleRows = 20_000
	n := len(data.Rows)
	features := len(data.Columns) + 1
	b := &binned{make([][]float32, features), make([][]uint8, features)}
	parallel.Each(features, func(f int) {
		values := make([]float32, n)
		for i := range values {
			if f < len(data.Columns) {
				values[i] = float32(data.X[i*len(data.Columns)+f])
			} else {
				values[i] = float32(data.Indexes[i])
			}
		}
		// The extremes join the sample, so that a rare yes-or-no column keeps its cut.
		sample := []float32{slices.Min(values), slices.Max(values)}
		for k, size := 0, min(n, sampleRows); k < size; k++ {
			sample = append(sample, values[k*n/size])
		}
		cuts := cutsOf(sample)
		column := make([]uint8, n)
		for i, value := range values {
			bin := 0
			for step := maxBins / 2; step > 0; step /= 2 {
				if next := bin + step; next <= len(cuts) {
					bin += step * indicator(value > cuts[next-1])
				}
			}
			column[i] = uint8(bin)
		}
		b.cuts[f], b.columns[f] = cuts, column
	})
	return b
}

// cutsOf cuts between all distinct values if there are few, and otherwise into bins of about equal size.
func cutsOf(sample []float32) (cuts []float32) {
	slices.Sort(sample)
	few := len(slices.Compact(slices.Clone(sample))) <= maxBins
	last := 0
	for k := 1; k < len(sample) && len(cuts) < maxBins-1; k++ {
		binTooSmall := !few && (k-last)*maxBins < len(sample)
		if sample[k] == sample[k-1] || binTooSmall {
			continue
		}
		cut := sample[k-1]/2 + sample[k]/2
		if cut == sample[k] { // the two are neighbours in float32
			cut = sample[k-1]
		}
		cuts = append(cuts, cut)
		last = k
	}
	return cuts
}

// partition moves the rows whose bin is at most the split's to the front, in order, and counts them.
func (b *binned) partition(rows, spare []int32, s split) (left int) {
	column := b.columns[s.feature]
	right := 0
	for _, row := range rows {
		rows[left], spare[right] = row, row
		above := indicator(int(column[row]) > s.bin)
		left += 1 - above
		right += above
	}
	copy(rows[left:], spare[:right])
	return left
}

// lanes is how many features one pass over the rows counts.
const lanes = 4

// sum fills a histogram for each feature with the pairs of the rows. It takes several features a pass,
// so that a run of rows in one bin does not leave each addition waiting for the last.
func (b *binned) sum(histograms []histogram, features []int, rows []int32, pairs []gradientPair) {
	var unused [lanes - 1]histogram
	for k := 0; k < len(features); k += lanes {
		var h [lanes]*histogram
		var c [lanes][]uint8
		for lane := range h {
			f := features[min(k+lane, len(features)-1)]
			c[lane] = b.columns[f]
			if k+lane < len(features) {
				h[lane] = &histograms[k+lane]
				clear(h[lane][:len(b.cuts[f])+1])
			} else {
				h[lane] = &unused[lane-1]
			}
		}
		n := len(pairs)
		h0, h1, h2, h3 := h[0], h[1], h[2], h[3]
		c0, c1, c2, c3 := c[0][:n], c[1][:n], c[2][:n], c[3][:n]
		for _, row := range rows {
			p := pairs[row]
			h0[c0[row]] += p
			h1[c1[row]] += p
			h2[c2[row]] += p
			h3[c3[row]] += p
		}
	}
}
