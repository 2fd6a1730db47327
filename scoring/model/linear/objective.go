package linear

import (
	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
)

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
	return d.blockwise(func(b *block, scores []float64, room *scratch) (sum float64) {
		for k, score := range scores {
			value, slope, weight := term(b.rows[k], score)
			sum, room.slopes[k], room.weights[k] = sum+value, slope, weight
		}
		return sum
	})
}

// logistic is the objective of model.Bernoulli.
func (d *design) logistic() objective { return d.blockwise(bernoulli) }

func bernoulli(b *block, logits []float64, room *scratch) float64 {
	return model.BernoulliRows(logits, b.events, room.slopes[:], room.weights[:])
}

// blockwise takes a function that sums a block's values, and puts its slopes and weights in room.
func (d *design) blockwise(terms func(b *block, scores []float64, room *scratch) float64) objective {
	return func(beta []float64) surface {
		return d.sum(d.size(), func(s *surface, b *block, room *scratch) {
			n := len(b.rows)
			s.value += terms(b, d.scores(room.scores[:n], b, beta), room)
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
