// Package network trains small feed-forward networks on any likelihood: the multilayer perceptron,
// the convolutional network, DeepSurv, MTLR and the piecewise exponential networks.
//
// A [Shape] is a network's [Layer]s without their weights, and [Inputs] turns a row into what it reads.
// A trainer fits the weights to a loss, a batch of rows at a time. [Single] is one fitted network, and
// a [Committee] is many for each term_index.
package network

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

type activation string

const (
	identity activation = "identity"
	relu     activation = "relu"
	sigmoid  activation = "sigmoid"
)

// Block is units that all read one run of the layer below. With more than one position they slide
// along it and keep their weights, which is a convolution.
type Block struct {
	From      int `json:"from"`
	Inputs    int `json:"inputs"`
	Units     int `json:"units"`
	Positions int `json:"positions"`
}

// Layer is blocks side by side.
type Layer struct {
	Blocks     []Block    `json:"blocks"`
	Activation activation `json:"activation"`
}

func (l *Layer) width() (width int) {
	for _, b := range l.Blocks {
		width += b.Units * b.Positions
	}
	return width
}

// Shape is a network without its weights. Those are one list: unit after unit, each with a weight for
// every input and then a bias.
type Shape []Layer

// dense adds a layer whose units read all of the layer below.
func (s Shape) dense(units int, a activation) Shape {
	return append(s, denseLayer(s.outputs(), units, a)...)
}

func denseLayer(inputs, units int, a activation) Shape {
	block := Block{Inputs: inputs, Units: units, Positions: 1}
	return Shape{{Blocks: []Block{block}, Activation: a}}
}

func (s Shape) outputs() int { return s[len(s)-1].width() }

// unit is one output of a layer: where its inputs start in the layer below, and its weights in the list.
type unit struct{ from, inputs, weights int }

// units lists each layer's units, and counts the weights.
func (s Shape) units() (layers [][]unit, weights int) {
	for _, layer := range s {
		var units []unit
		for _, b := range layer.Blocks {
			for position := range b.Positions {
				for u := range b.Units {
					units = append(units, unit{b.From + position, b.Inputs, weights + u*(b.Inputs+1)})
				}
			}
			weights += b.Units * (b.Inputs + 1)
		}
		layers = append(layers, units)
	}
	return layers, weights
}

// randomWeights gives every unit about the same spread of input. The last layer starts small, so
// that a network starts by saying little.
func (s Shape) randomWeights(random *rand.Rand) []float32 {
	layers, count := s.units()
	weights := make([]float32, count)
	for l, units := range layers {
		gain := 1.0
		if l == len(layers)-1 && units[0].inputs > 1 {
			gain = 0.1
		}
		for _, u := range units {
			for k := range u.inputs {
				weights[u.weights+k] = float32(gain * random.NormFloat64() / math.Sqrt(float64(u.inputs)))
			}
		}
	}
	return weights
}

// usualUnits is scratch space that holds the units of most networks, and can stay on the stack.
const usualUnits = 256

// apply returns the outputs for one row. It keeps each layer's values in the buffer, if they fit.
func (s Shape) apply(weights []float32, below, buffer []float64) []float64 {
	for _, layer := range s {
		start := len(buffer)
		for _, b := range layer.Blocks {
			for position := range b.Positions {
				inputs := below[b.From+position:][:b.Inputs]
				for u := range b.Units {
					own := weights[u*(b.Inputs+1):][:b.Inputs+1]
					sum := float64(own[b.Inputs])
					for k, x := range inputs {
						sum += float64(float64(own[k]) * x) // unfused, so that every processor gives the same bits
					}
					buffer = append(buffer, sum)
				}
			}
			weights = weights[b.Units*(b.Inputs+1):]
		}
		below = buffer[start:]
		layer.Activation.apply(below)
	}
	return below
}

func (a activation) apply(values []float64) {
	switch a {
	case relu:
		for k, x := range values {
			values[k] = max(x, 0)
		}
	case sigmoid:
		for k, x := range values {
			values[k] = 1 / (1 + math.Exp(-x))
		}
	}
}

// check fails unless the shape can take this many inputs and weights.
func (s Shape) check(inputs, weights int) error {
	const maxUnits = 1 << 16
	if len(s) == 0 {
		return errors.New("its network has no layers")
	}
	for l, layer := range s {
		for _, b := range layer.Blocks {
			sized := min(b.Inputs, b.Units, b.Positions) > 0 && b.From >= 0 && max(b.From, b.Inputs, b.Units, b.Positions) <= maxUnits
			if !sized || b.From+b.Positions-1+b.Inputs > inputs {
				return fmt.Errorf("layer %d of its network does not fit the one below", l+1)
			}
			weights -= b.Units * (b.Inputs + 1)
		}
		inputs = layer.width()
		known := slices.Contains([]activation{identity, relu, sigmoid}, layer.Activation)
		if inputs == 0 || inputs > maxUnits || !known {
			return fmt.Errorf("layer %d of its network has an impossible size or activation", l+1)
		}
	}
	if weights != 0 {
		return errors.New("its weights do not fit its network")
	}
	return nil
}
