package network

import (
	"cmp"
	"context"
	"slices"

	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
)

// Single is one network for every term_index.
type Single struct {
	Inputs  Inputs    `json:"inputs"`
	Shape   Shape     `json:"layers"`
	Weights []float32 `json:"weights"`
}

// Score implements model.Scorer. Several outputs are MTLR's, and give the log odds of departing in
// the first of their terms.
func (s *Single) Score(index int, x []float64) float64 {
	outputs := s.outputs(make([]float64, 0, usualUnits), index, x)
	if len(outputs) == 1 {
		return outputs[0]
	}
	return outputs[0] - model.Softmax(outputs[1:])
}

func (s *Single) outputs(buffer []float64, index int, x []float64) []float64 {
	inputs := s.Inputs.encode(make([]float64, 0, model.UsualColumns), index, x)
	return s.Shape.apply(s.Weights, inputs, buffer)
}

// Later implements model.Follower. Only MTLR has outputs for later terms.
func (s *Single) Later(*model.Data) func(index int, x []float64) []float64 {
	return func(index int, x []float64) (hazards []float64) {
		outputs := s.outputs(nil, index, x)
		for ahead := 1; ahead < len(outputs); ahead++ {
			chances := slices.Clone(outputs[ahead:]) // of the terms that are still to come
			model.Softmax(chances)
			hazards = append(hazards, chances[0])
		}
		return hazards
	}
}

// Check implements model.Scorer.
func (s *Single) Check(columns int) error {
	return cmp.Or(s.Inputs.check(columns), s.Shape.check(s.Inputs.Width, len(s.Weights)))
}

// architecture is a network's shape, and the loss to train it on.
type architecture struct {
	shape func(inputs int) Shape
	loss  loss
	// proportional networks give log hazard ratios, and so are not told the term_index.
	proportional bool
}

func deep(outputs int) func(int) Shape {
	return func(inputs int) Shape { return denseLayer(inputs, 32, relu).dense(16, relu).dense(outputs, identity) }
}

func convolutional(inputs int) Shape {
	window := min(3, inputs)
	filters := Block{Inputs: window, Units: 4, Positions: inputs - window + 1}
	return Shape{{Blocks: []Block{filters}, Activation: relu}}.dense(16, relu).dense(1, identity)
}

func bernoulli(data *model.Data) loss {
	offsets := slices.Repeat([]float64{model.Logit(data.Rate())}, len(data.Rows))
	return rowwise(model.Bernoulli, offsets, data.Events)
}

// Perceptron is a multilayer perceptron for the logistic hazard.
func Perceptron(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	return architecture{shape: deep(1), loss: bernoulli(data)}.fit(ctx, data, options)
}

// Convolutional slides filters along a row's inputs, for the logistic hazard.
func Convolutional(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	return architecture{shape: convolutional, loss: bernoulli(data)}.fit(ctx, data, options)
}

// DeepSurv is a network under Cox's partial likelihood (Katzman and others, 2018).
func DeepSurv(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	return architecture{shape: deep(1), loss: partial(data), proportional: true}.fit(ctx, data, options)
}

// MTLR is multi-task logistic regression (Yu and others, 2011): a network without a hidden layer.
func MTLR(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	shallow := func(inputs int) Shape { return denseLayer(inputs, horizon, identity) }
	return architecture{shape: shallow, loss: multiTask(data)}.fit(ctx, data, options)
}

// NeuralMTLR is MTLR with hidden layers (Fotso, 2018).
func NeuralMTLR(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	return architecture{shape: deep(horizon), loss: multiTask(data)}.fit(ctx, data, options)
}

func (r architecture) fit(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	const rate, folds = 0.01, 8
	var baselines model.Baselines
	if !r.proportional {
		baselines = model.NewBaselines(data)
	}
	s := &Single{Inputs: newInputs(data, baselines)}
	random := options.Random(0)
	s.Shape = r.shape(s.Inputs.Width)
	fold := data.Folds(folds, random)
	training := data.Where(func(i int) bool { return fold[i] != 0 })
	validation := data.Where(func(i int) bool { return fold[i] == 0 })
	t := trainer{batch: newBatch(s.Shape, s.Inputs.table(data)), loss: r.loss, rate: rate, random: random}
	var err error
	s.Weights, err = t.train(ctx, s.Shape.randomWeights(random), training, validation)
	if err != nil {
		return nil, err
	}
	return calibrated.Offset(ctx, data, s, r.proportional)
}
