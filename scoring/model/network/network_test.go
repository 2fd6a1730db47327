package network

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring/model"
	"termrisk/student"
)

func smallData() *model.Data {
	random := model.Options{}.Random(0)
	var rows []*student.Row
	for i := range 60 {
		row := &student.Row{Student: strconv.Itoa(i / 3), Index: i%3 + 1, Outcome: student.Stayed}
		rows = append(rows, row)
		if random.IntN(3) == 0 {
			row.Outcome = student.Left
		}
	}
	data := model.NewData(make([]model.Column, 6), rows, func([]float64, int) {})
	for k := range data.X {
		data.X[k] = random.NormFloat64()
	}
	return data
}

func structuralShape() Shape {
	c := &Committee{Shape: Shape{{Activation: sigmoid}, {Activation: sigmoid}, {Activation: identity}}}
	c.addDomain(0, 0, 4)
	c.addDomain(2, 4, 2)
	return c.Shape
}

// The differences are taken in double precision through apply, which scoring uses. So this also
// shows that training and scoring run the same network.
func TestGradientsPassFiniteDifferences(t *testing.T) {
	data := smallData()
	inputs := newInputs(data, nil)
	rows := data.All()
	poisson := rowwise(model.Poisson, make([]float64, len(rows)), data.Events)
	for name, test := range map[string]struct {
		shape Shape
		loss  loss
	}{
		"mlp": {deep(1)(6), bernoulli(data)}, "cnn": {convolutional(6), bernoulli(data)}, "deepsurv": {deep(1)(6), partial(data)},
		"mtlr": {denseLayer(6, horizon, identity), multiTask(data)}, "n-mtlr": {deep(horizon)(6), multiTask(data)}, "pem-snn": {structuralShape(), poisson},
	} {
		weights := test.shape.randomWeights(model.Options{}.Random(1))
		require.NoError(t, test.shape.check(6, len(weights)))
		b := newBatch(test.shape, inputs.table(data))
		gradient := make([]float32, len(weights))
		test.loss(rows, b.forward(weights, rows))
		b.backward(weights, gradient)

		value := func(k int, step float32) float64 {
			moved := slices.Clone(weights)
			outputs := make([]float32, test.shape.outputs()*len(rows))
			moved[k] += step
			for i := range rows {
				for o, output := range test.shape.apply(moved, inputs.encode(nil, 0, data.At(i)), nil) {
					outputs[o*len(rows)+i] = float32(output)
				}
			}
			return test.loss(rows, outputs)
		}
		for k := range weights {
			const step = 1e-4 // small enough to cross few of ReLU's corners
			assert.InDelta(t, (value(k, step)-value(k, -step))/(2*step), gradient[k], 0.02, "%s: weight %d", name, k)
		}
	}
}

func TestAThresholdOnTheScoreIsAMajorityVote(t *testing.T) {
	data := smallData()
	c := &Committee{Inputs: newInputs(data, nil), Shape: structuralShape(), Networks: model.Baselines{0, 0}, Weights: make([][][]float32, 1)}
	for run := range runs {
		c.Weights[0] = append(c.Weights[0], c.Shape.randomWeights(model.Options{}.Random(run)))
	}
	for i := range data.Rows {
		for threshold := -0.3; threshold < 0.3; threshold += 0.05 {
			votes := 0
			for _, weights := range c.Weights[0] {
				if outputs := c.Shape.apply(weights, c.Inputs.encode(nil, 1, data.At(i)), nil); outputs[0]+outputs[1] > threshold {
					votes++
				}
			}
			require.Equal(t, votes > runs/2, c.Score(1, data.At(i)) > threshold)
		}
	}
}
