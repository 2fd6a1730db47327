package linear

import (
	"math"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
)

// blockRows is short enough for a block to stay in the processor's cache, and long enough for vector instructions.
const blockRows = 256

// design is a regression: a parameter for each baseline, then one for each kept column,
// standardised so that one tolerance suits them all.
type design struct {
	model.Scale
	data      *model.Data
	baselines model.Baselines
	count     int   // of baselines
	kept      []int // columns, with missing indicators last
	blocks    []*block
}

// block is rows that share a baseline and a fold, stored column after column.
type block struct {
	baseline, fold int
	rows           []int
	z              []float64
}

func (b *block) column(j int) []float64 { return b.z[j*len(b.rows) : (j+1)*len(b.rows)] }

// newDesign lays the data out. Folds may be nil.
func newDesign(data *model.Data, baselines model.Baselines, folds []int) *design {
	d := &design{Scale: model.NewScale(data), data: data, baselines: baselines, count: baselines.Count()}
	for _, indicators := range []bool{false, true} {
		for j, column := range data.Columns {
			if column.Indicator == indicators {
				d.kept = append(d.kept, j)
			}
		}
	}
	if folds == nil {
		folds = make([]int, len(data.Rows))
	}
	filling := make([]*block, d.count*(slices.Max(folds)+1))
	for i, index := range data.Indexes {
		b := &filling[folds[i]*d.count+baselines.Of(index)]
		if *b == nil || len((*b).rows) == blockRows {
			*b = &block{baseline: baselines.Of(index), fold: folds[i], rows: make([]int, 0, blockRows)}
			d.blocks = append(d.blocks, *b)
		}
		(*b).rows = append((*b).rows, i)
	}
	parallel.Each(len(d.blocks), func(at int) {
		b := d.blocks[at]
		b.z = make([]float64, len(b.rows)*len(data.Columns))
		for k, i := range b.rows {
			for j, x := range data.At(i) {
				b.z[j*len(b.rows)+k] = (x - d.Means[j]) / d.Spreads[j]
			}
		}
	})
	return d
}

// only is the design on some of its folds.
func (d *design) only(keep func(fold int) bool) *design {
	part := *d
	part.blocks = slices.DeleteFunc(slices.Clone(d.blocks), func(b *block) bool { return !keep(b.fold) })
	return &part
}

func (d *design) size() int { return d.count + len(d.kept) }

// level is the parameters that give every row the same score.
func (d *design) level(score float64) []float64 {
	return append(slices.Repeat([]float64{score}, d.count), make([]float64, len(d.kept))...)
}

// dropAliased drops, and names, each column that the baselines and the columns before it span.
// It is a Cholesky factorisation that skips vanishing pivots.
func (d *design) dropAliased() (names []string) {
	const tolerance = 1e-10
	gram := d.rowwise(func(int, float64) (_, _, weight float64) { return 0, 0, 1 })(d.level(0)).information
	var factor [][]float64
	var pivots, kept []int
	for p := range d.size() {
		row := make([]float64, len(pivots), len(pivots)+1)
		for k, q := range pivots {
			row[k] = (gram.At(p, q) - floats.Dot(row[:k], factor[k][:k])) / factor[k][k]
		}
		residual := gram.At(p, p) - floats.Dot(row, row)
		if p >= d.count && residual <= tolerance*gram.At(p, p) {
			names = append(names, d.data.Columns[d.kept[p-d.count]].Name)
			continue
		}
		factor, pivots = append(factor, append(row, math.Sqrt(residual))), append(pivots, p)
		if p >= d.count {
			kept = append(kept, d.kept[p-d.count])
		}
	}
	d.kept = kept
	return names
}

// weakPenalty is the precision of a normal prior that leaves plausible effects nearly untouched: a
// standard deviation of 2.5 for a yes-or-no column or for two standard deviations of any other, and
// of 10 around the pooled rate for each of the given number of baseline parameters.
func (d *design) weakPenalty(baselines int) []float64 {
	const slope, baseline = 2.5, 10.0
	penalty := slices.Repeat([]float64{1 / (baseline * baseline)}, baselines)
	for _, j := range d.kept {
		deviation := slope / 2
		if d.data.Columns[j].Binary {
			deviation = slope * d.Spreads[j]
		}
		penalty = append(penalty, 1/(deviation*deviation))
	}
	return penalty
}

// surface is the log likelihood at a point, with its gradient and negated curvature.
type surface struct {
	value       float64
	gradient    []float64
	information *mat.SymDense
}

func newSurface(size int) surface {
	return surface{gradient: make([]float64, size), information: mat.NewSymDense(size, nil)}
}

// objective gives the surface at any parameters.
type objective func(beta []float64) surface

// scratch is one worker's room for a number per row of a block.
type scratch struct{ scores, slopes, weights, weighted [blockRows]float64 }

// sum adds up a fixed number of parts in order, so the result does not depend on the number of cores.
func (d *design) sum(size int, add func(*surface, *block, *scratch)) surface {
	parts, n := make([]surface, min(16, max(len(d.blocks), 1))), len(d.blocks)
	parallel.Each(len(parts), func(i int) {
		part, room := newSurface(size), &scratch{}
		for _, b := range d.blocks[i*n/len(parts) : (i+1)*n/len(parts)] {
			add(&part, b, room)
		}
		parts[i] = part
	})
	sum := parts[0]
	for _, part := range parts[1:] {
		sum.value += part.value
		floats.Add(sum.gradient, part.gradient)
		sum.information.AddSym(sum.information, part.information)
	}
	return sum
}

// rowTerm is what row i adds to a log likelihood, given its score: see model.Likelihood.
type rowTerm func(i int, score float64) (value, slope, weight float64)

// ofEvents applies a likelihood to whether each row departed.
func (d *design) ofEvents(likelihood model.Likelihood) rowTerm {
	events := d.data.Events
	return func(i int, score float64) (_, _, _ float64) { return likelihood(score, events[i]) }
}

// rowwise is the objective of a likelihood that is a sum over rows.
func (d *design) rowwise(term rowTerm) objective {
	return func(beta []float64) surface {
		return d.sum(d.size(), func(s *surface, b *block, room *scratch) {
			n, total := len(b.rows), 0.0
			for k, score := range d.scores(room.scores[:n], b, beta) {
				value, slope, weight := term(b.rows[k], score)
				total, room.slopes[k], room.weights[k] = total+value, slope, weight
			}
			s.value += total
			d.addGradient(s.gradient, b, room.slopes[:n])
			d.addInformation(s.information, 0, 0, b, room)
		})
	}
}

// scores writes the score of each row of a block.
func (d *design) scores(into []float64, b *block, beta []float64) []float64 {
	if len(d.kept) == 0 {
		return vek.Repeat_Into(into, beta[b.baseline], len(b.rows))
	}
	slopes := make([]float64, len(d.data.Columns))
	for k, j := range d.kept {
		slopes[j] = beta[d.count+k]
	}
	vek.AddNumber_Inplace(vek.MatMul_Into(into, slopes, b.z, len(slopes)), beta[b.baseline])
	return into
}

// addGradient adds each row of a block, times its slope.
func (d *design) addGradient(gradient []float64, b *block, slopes []float64) {
	gradient[b.baseline] += vek.Sum(slopes)
	for k, j := range d.kept {
		gradient[d.count+k] += vek.Dot(slopes, b.column(j))
	}
}

// addInformation adds each row's outer product, times its weight, to the upper triangle of the
// square whose corner is at top and left.
func (d *design) addInformation(information *mat.SymDense, top, left int, b *block, room *scratch) {
	raw, n := information.RawSymmetric(), len(b.rows)
	line := func(p int) []float64 { return raw.Data[(top+p)*raw.Stride+left:] }
	d.addGradient(line(b.baseline), b, room.weights[:n])
	for k, j := range d.kept {
		weighted, cells := vek.Mul_Into(room.weighted[:n], room.weights[:n], b.column(j)), line(d.count + k)[d.count+k:]
		for l, other := range d.kept[k:] {
			cells[l] += vek.Dot(weighted, b.column(other))
		}
	}
}

// slopes undoes the standardising of the slopes, which are the last parameters of a fit.
func (d *design) slopes(fit maximum) []Estimate {
	slopes := make([]Estimate, len(d.data.Columns))
	for k, j := range d.kept {
		contrast := make([]float64, len(fit.beta))
		contrast[len(contrast)-len(d.kept)+k] = 1 / d.Spreads[j]
		slopes[j] = fit.estimate(contrast)
	}
	return slopes
}

// intercept undoes the standardising of parameter p: it is the score where every column is zero.
func (d *design) intercept(fit maximum, p int) Estimate {
	contrast := make([]float64, len(fit.beta))
	contrast[p] = 1
	for k, j := range d.kept {
		contrast[len(contrast)-len(d.kept)+k] = -d.Means[j] / d.Spreads[j]
	}
	return fit.estimate(contrast)
}

// model is a fit in the columns' own units.
func (d *design) model(fit maximum, aliased []string) *Model {
	m := &Model{Baselines: d.baselines, Effects: Effects{d.slopes(fit), aliased, fit.penalised}}
	for b := range d.count {
		m.Intercepts = append(m.Intercepts, d.intercept(fit, b))
	}
	return m
}
