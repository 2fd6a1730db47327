package linear

import (
	"math"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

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
	events, z      []float64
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
		b.events = model.Pick(data.Events, b.rows)
		b.z = make([]float64, len(b.rows)*len(data.Columns))
		for k, i := range b.rows {
			for j, x := range data.At(i) {
				b.z[j*len(b.rows)+k] = x
			}
		}
		for j := range data.Columns {
			vek.SubNumber_Inplace(b.column(j), d.Means[j])
			vek.MulNumber_Inplace(b.column(j), 1/d.Spreads[j])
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

// interceptsOnly is the parameters that give every row the same score.
func (d *design) interceptsOnly(score float64) []float64 {
	return append(slices.Repeat([]float64{score}, d.count), make([]float64, len(d.kept))...)
}

// dropAliased drops, and names, each column that the baselines and the columns before it span.
// It is a Cholesky factorisation that skips vanishing pivots.
func (d *design) dropAliased() (names []string) {
	const tolerance = 1e-10
	unitWeights := d.rowwise(func(int, float64) (_, _, weight float64) { return 0, 0, 1 })
	gram := unitWeights(d.interceptsOnly(0)).information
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
		factor = append(factor, append(row, math.Sqrt(residual)))
		pivots = append(pivots, p)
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

// effects is the part of a fit that the columns make.
func (d *design) effects(fit maximum, aliased []string) Effects {
	e := Effects{Slopes: d.slopes(fit), Aliased: aliased, Penalised: fit.penalised}
	for _, p := range fit.separated {
		if k := p - (len(fit.beta) - len(d.kept)); k >= 0 {
			e.Separated = append(e.Separated, d.data.Columns[d.kept[k]].Name)
		}
	}
	return e
}

// model is a fit in the columns' own units.
func (d *design) model(fit maximum, aliased []string) *Model {
	m := &Model{Baselines: d.baselines, Effects: d.effects(fit, aliased)}
	for b := range d.count {
		m.Intercepts = append(m.Intercepts, d.intercept(fit, b))
	}
	return m
}
