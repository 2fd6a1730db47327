package linear

import (
	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
)

// expansion is the log likelihood to second order at a point: its value, gradient and negated curvature.
type expansion struct {
	value       float64
	gradient    []float64
	information *mat.SymDense
}

func newExpansion(size int) expansion {
	return expansion{gradient: make([]float64, size), information: mat.NewSymDense(size, nil)}
}

// objective gives the expansion at any parameters.
type objective func(beta []float64) expansion

// scratch is one worker's space for a number per row of a block.
type scratch struct{ scores, slopes, weights, weighted [blockRows]float64 }

// sum adds up a fixed number of parts in order, so the result does not depend on the number of cores.
func (d *design) sum(size int, add func(*expansion, *block, *scratch)) expansion {
	parts := make([]expansion, min(16, max(len(d.blocks), 1)))
	n := len(d.blocks)
	parallel.Each(len(parts), func(i int) {
		part := newExpansion(size)
		buffers := &scratch{}
		for _, b := range d.blocks[i*n/len(parts) : (i+1)*n/len(parts)] {
			add(&part, b, buffers)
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
	return d.blockwise(func(b *block, scores []float64, buffers *scratch) (sum float64) {
		for k, score := range scores {
			value, slope, weight := term(b.rows[k], score)
			sum += value
			buffers.slopes[k] = slope
			buffers.weights[k] = weight
		}
		return sum
	})
}

// logistic is the objective of model.Bernoulli.
func (d *design) logistic() objective { return d.blockwise(bernoulli) }

func bernoulli(b *block, logits []float64, buffers *scratch) float64 {
	return model.BernoulliRows(logits, b.events, buffers.slopes[:], buffers.weights[:])
}

// blockwise takes a function that sums a block's values, and puts its slopes and weights in the buffers.
func (d *design) blockwise(terms func(b *block, scores []float64, buffers *scratch) float64) objective {
	return func(beta []float64) expansion {
		return d.sum(d.size(), func(s *expansion, b *block, buffers *scratch) {
			n := len(b.rows)
			s.value += terms(b, d.scores(buffers.scores[:n], b, beta), buffers)
			d.addGradient(s.gradient, b, buffers.slopes[:n])
			d.addInformation(s.information, 0, 0, b, buffers)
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
func (d *design) addInformation(information *mat.SymDense, top, left int, b *block, buffers *scratch) {
	raw := information.RawSymmetric()
	n := len(b.rows)
	line := func(p int) []float64 { return raw.Data[(top+p)*raw.Stride+left:] }
	d.addGradient(line(b.baseline), b, buffers.weights[:n])
	for k, j := range d.kept {
		weighted := vek.Mul_Into(buffers.weighted[:n], buffers.weights[:n], b.column(j))
		cells := line(d.count + k)[d.count+k:]
		for l, other := range d.kept[k:] {
			cells[l] += vek.Dot(weighted, b.column(other))
		}
	}
}
