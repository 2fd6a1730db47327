package logistic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
)

// design is the regression: a parameter for each baseline, then one for each kept column,
// standardised so that one tolerance suits them all.
type design struct {
	data           *model.Data
	baselines      model.Baselines
	kept           []int // columns, with missing indicators last
	means, spreads []float64
	pooledLogit    float64
}

func newDesign(data *model.Data) *design {
	columns, n := len(data.Columns), float64(len(data.Rows))
	d := &design{data: data, baselines: model.NewBaselines(data), means: make([]float64, columns), spreads: make([]float64, columns)}
	events := 0.0
	for i := range data.Rows {
		floats.Add(d.means, data.At(i))
		events += data.Event(i)
	}
	floats.Scale(1/n, d.means)
	d.pooledLogit = model.Logit(events / n)
	for i := range data.Rows {
		for j, x := range data.At(i) {
			d.spreads[j] += (x - d.means[j]) * (x - d.means[j])
		}
	}
	for j := range d.spreads {
		if d.spreads[j] = math.Sqrt(d.spreads[j] / n); d.spreads[j] == 0 {
			d.spreads[j] = 1 // constant, and so dropped as aliased with the baselines
		}
	}
	for _, indicators := range []bool{false, true} {
		for j, column := range data.Columns {
			if column.Indicator == indicators {
				d.kept = append(d.kept, j)
			}
		}
	}
	return d
}

func (d *design) size() int { return d.baselines.Count() + len(d.kept) }

// start is the parameters that give every row the pooled departure rate.
func (d *design) start() []float64 {
	beta := make([]float64, d.size())
	for b := range d.baselines.Count() {
		beta[b] = d.pooledLogit
	}
	return beta
}

// dropAliased drops, and names, each column that the baselines and the columns before it span.
// It is a Cholesky factorisation that skips vanishing pivots.
func (d *design) dropAliased() (names []string) {
	const tolerance = 1e-10
	gram, count := d.evaluate(d.start()).information, d.baselines.Count()
	var factor [][]float64
	var pivots, kept []int
	for p := range d.size() {
		row := make([]float64, len(pivots), len(pivots)+1)
		for k, q := range pivots {
			row[k] = (gram.At(p, q) - floats.Dot(row[:k], factor[k][:k])) / factor[k][k]
		}
		residual := gram.At(p, p) - floats.Dot(row, row)
		if p >= count && residual <= tolerance*gram.At(p, p) {
			names = append(names, d.data.Columns[d.kept[p-count]].Name)
			continue
		}
		factor, pivots = append(factor, append(row, math.Sqrt(residual))), append(pivots, p)
		if p >= count {
			kept = append(kept, d.kept[p-count])
		}
	}
	d.kept = kept
	return names
}

// weakPenalty is the precision of a normal prior that leaves plausible effects nearly untouched: a
// standard deviation of 2.5 for a yes-or-no column or for two standard deviations of any other, and
// of 10 around the pooled rate for a baseline.
func (d *design) weakPenalty() []float64 {
	const slope, baseline = 2.5, 10.0
	penalty := slices.Repeat([]float64{1 / (baseline * baseline)}, d.baselines.Count())
	for _, j := range d.kept {
		deviation := slope / 2
		if d.data.Columns[j].Binary {
			deviation = slope * d.spreads[j]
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

// evaluate sums a fixed number of parts in order, so the result does not depend on the number of cores.
func (d *design) evaluate(beta []float64) surface {
	parts, n := make([]surface, 16), len(d.data.Rows)
	parallel.Each(len(parts), func(i int) { parts[i] = d.evaluateRows(beta, i*n/len(parts), (i+1)*n/len(parts)) })
	sum := parts[0]
	for _, part := range parts[1:] {
		sum.value += part.value
		floats.Add(sum.gradient, part.gradient)
		sum.information.AddSym(sum.information, part.information)
	}
	return sum
}

func (d *design) evaluateRows(beta []float64, from, to int) surface {
	size, count := d.size(), d.baselines.Count()
	s := surface{gradient: make([]float64, size), information: mat.NewSymDense(size, nil)}
	upper, z := s.information.RawSymmetric().Data, make([]float64, len(d.kept))
	for i := from; i < to; i++ {
		x, b := d.data.At(i), d.baselines.Of(d.data.Rows[i].Index)
		for k, j := range d.kept {
			z[k] = (x[j] - d.means[j]) / d.spreads[j]
		}
		value, slope, weight := model.Bernoulli(beta[b]+floats.Dot(beta[count:], z), d.data.Event(i))
		s.value += value
		s.gradient[b] += slope
		floats.AddScaled(s.gradient[count:], slope, z)
		upper[b*size+b] += weight
		floats.AddScaled(upper[b*size+count:(b+1)*size], weight, z)
		for k := range z {
			p := count + k
			floats.AddScaled(upper[p*size+p:(p+1)*size], weight*z[k], z[k:])
		}
	}
	return s
}
