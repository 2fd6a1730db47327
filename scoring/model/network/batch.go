package network

import (
	"github.com/viterin/vek/vek32"
)

// batchRows is how many rows one step of training sees.
const batchRows = 256

// loss returns the log likelihood of a batch, and replaces the outputs by its derivatives. Output k
// of rows[i] is at k*len(rows)+i.
type loss func(rows []int, outputs []float32) float64

// table is what a network trains on: its inputs, row after row.
type table struct {
	width  int
	inputs []float32
}

// batch runs a network on many rows at once. It keeps each unit's values side by side, so that
// every inner loop is a long one over rows, which vector instructions suit.
type batch struct {
	shape          Shape
	units          [][]unit
	table          table
	values, deltas [][]float32 // by layer; the inputs are layer 0
	n              int
	fanOut         []float32
	// readers lists, for each value of a hidden layer, the units that read it. They are always consecutive.
	readers [][]readers
}

type readers struct {
	first   int
	weights []int
}

func newBatch(shape Shape, t table) *batch {
	b := &batch{shape: shape, table: t}
	b.units, _ = shape.units()
	b.values = [][]float32{make([]float32, t.width*batchRows)}
	b.deltas = [][]float32{nil}
	for _, units := range b.units {
		below := make([]readers, len(b.values[len(b.values)-1])/batchRows)
		for at, u := range units {
			for k := range u.inputs {
				r := &below[u.from+k]
				if r.weights == nil {
					r.first = at
				}
				r.weights = append(r.weights, u.weights+k)
			}
		}
		b.readers = append(b.readers, below)
		b.values = append(b.values, make([]float32, len(units)*batchRows))
		b.deltas = append(b.deltas, make([]float32, len(units)*batchRows))
	}
	return b
}

// span is the values of count units of a layer, from one on.
func (b *batch) span(layer []float32, from, count int) []float32 {
	return layer[from*b.n : (from+count)*b.n]
}

// forward returns the outputs for at most batchRows rows.
func (b *batch) forward(weights []float32, rows []int) []float32 {
	b.n = len(rows)
	inputs := b.values[0]
	n := b.n
	for i, row := range rows {
		for j, x := range b.table.inputs[row*b.table.width : (row+1)*b.table.width] {
			inputs[j*n+i] = x
		}
	}
	var values []float32
	for l, units := range b.units {
		for at, u := range units {
			below := b.span(b.values[l], u.from, u.inputs)
			sums := vek32.MatMul_Into(b.span(b.values[l+1], at, 1), weights[u.weights:][:u.inputs], below, u.inputs)
			vek32.AddNumber_Inplace(sums, weights[u.weights+u.inputs])
		}
		values = b.span(b.values[l+1], 0, len(units))
		b.shape[l].Activation.forward(values)
	}
	return values
}

// backward sets the gradient, once a loss has put its derivatives in place of the outputs. The last
// layer has no activation. It overwrites the hidden values.
func (b *batch) backward(weights, gradient []float32) {
	clear(gradient)
	deltas := b.values[len(b.units)]
	for l := len(b.units) - 1; ; l-- {
		for at, u := range b.units[l] {
			delta := b.span(deltas, at, 1)
			for k := range u.inputs {
				gradient[u.weights+k] += vek32.Dot(delta, b.span(b.values[l], u.from+k, 1))
			}
			gradient[u.weights+u.inputs] += vek32.Sum(delta)
		}
		if l == 0 {
			return
		}
		for at, r := range b.readers[l] {
			b.fanOut = b.fanOut[:0]
			for _, w := range r.weights {
				b.fanOut = append(b.fanOut, weights[w])
			}
			above := b.span(deltas, r.first, len(b.fanOut))
			delta := vek32.MatMul_Into(b.span(b.deltas[l], at, 1), b.fanOut, above, len(b.fanOut))
			b.shape[l-1].Activation.backward(delta, b.span(b.values[l], at, 1))
		}
		deltas = b.deltas[l]
	}
}

func (a activation) forward(values []float32) {
	switch a {
	case relu:
		vek32.MaximumNumber_Inplace(values, 0)
	case sigmoid:
		vek32.MaximumNumber_Inplace(values, -20)
		vek32.MinimumNumber_Inplace(values, 20)
		vek32.Neg_Inplace(values)
		vek32.Exp_Inplace(values)
		vek32.AddNumber_Inplace(values, 1)
		vek32.Inv_Inplace(values)
	}
}

// backward multiplies deltas by the activation's derivative at values, which it overwrites.
func (a activation) backward(deltas, values []float32) {
	switch a {
	case relu: // 1 where the value is positive, without a branch
		vek32.MulNumber_Inplace(values, 1e20)
		vek32.MinimumNumber_Inplace(values, 1)
		vek32.Mul_Inplace(deltas, values)
	case sigmoid:
		vek32.Mul_Inplace(deltas, values)
		vek32.Neg_Inplace(values)
		vek32.AddNumber_Inplace(values, 1)
		vek32.Mul_Inplace(deltas, values)
	}
}
