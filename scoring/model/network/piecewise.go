package network

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
	"termrisk/student"
)

// The settings of the structural network's paper.
const (
	runs        = 30
	hiddenUnits = 11
	eventWeight = 1.4
	paperRate   = 0.01
)

// Committee is piecewise exponential networks: one for each term_index, trained many times over.
// A network's outputs add up to the log rate, less the baseline that calibration supplies.
type Committee struct {
	Inputs    Inputs          `json:"inputs"`
	Shape     Shape           `json:"layers"`
	Networks  model.Baselines `json:"network_of_index"`
	Weights   [][][]float32   `json:"weights"`           // by network, then by run
	OfOutputs []int           `json:"domains,omitempty"` // each output's place in student.Domains, if it has one
}

// byRun is each run's outputs.
type byRun [][len(student.Domains)]float64

func (c *Committee) outputs(into byRun, index int, x []float64) byRun {
	inputs := c.Inputs.encode(make([]float64, 0, model.UsualColumns), index, x)
	buffer := make([]float64, 0, usualUnits)
	for _, weights := range c.Weights[c.Networks.Of(index)] {
		var outputs [len(student.Domains)]float64
		copy(outputs[:], c.Shape.apply(weights, inputs, buffer))
		into = append(into, outputs)
	}
	return into
}

// Score implements model.Scorer. It is the median run's, which is above a threshold exactly when more than
// half of the runs' scores are, so any threshold on the hazard is a majority vote.
func (c *Committee) Score(index int, x []float64) float64 {
	scores := make([]float64, 0, runs)
	for _, outputs := range c.outputs(make(byRun, 0, runs), index, x) {
		scores = append(scores, outputs[0]+outputs[1]+outputs[2])
	}
	slices.Sort(scores)
	return scores[(len(scores)-1)/2]
}

// Check implements model.Scorer.
func (c *Committee) Check(columns int) error {
	if err := cmp.Or(c.Inputs.check(columns), c.Networks.Check(len(c.Weights))); err != nil {
		return err
	}
	for _, network := range c.Weights {
		if len(network) == 0 {
			return errors.New("one of its networks has no runs")
		}
		for _, weights := range network {
			if err := c.Shape.check(c.Inputs.Width, len(weights)); err != nil {
				return err
			}
		}
	}
	unknownDomain := func(d int) bool { return d < 0 || d >= len(student.Domains) }
	if len(c.OfOutputs) > len(student.Domains) || slices.ContainsFunc(c.OfOutputs, unknownDomain) {
		return errors.New("its outputs do not fit the domains")
	}
	return nil
}

// Structural is a calibrated Committee whose networks keep the domains apart.
type Structural struct{ calibrated.Model }

// BlankStructural returns a model that a file's parameters can be read into.
func BlankStructural() model.Model { return &Structural{calibrated.Model{Scorer: &Committee{}}} }

// Domains implements model.Structural. It takes the mean of the runs, since which is the median depends on every domain.
func (s *Structural) Domains(index int, x []float64) (domains [len(student.Domains)]float64) {
	c := s.Scorer.(*Committee)
	all := c.outputs(nil, index, x)
	for _, outputs := range all {
		for k, domain := range c.OfOutputs {
			domains[domain] += s.Calibration.Slopes[0].Value * outputs[k] / float64(len(all))
		}
	}
	return domains
}

// Piecewise is the piecewise exponential model with one fully connected hidden layer.
func Piecewise(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	c := &Committee{Inputs: newInputs(data, nil)}
	c.Shape = denseLayer(c.Inputs.Width, hiddenUnits, sigmoid).dense(1, identity)
	return c.fit(ctx, data, options)
}

// PiecewiseStructural gives each domain its own hidden units and then one unit of its own, so the
// domains meet only in a sum.
func PiecewiseStructural(ctx context.Context, data *model.Data, options model.Options) (*Structural, error) {
	c := &Committee{Inputs: newInputs(data, nil), Shape: Shape{{Activation: sigmoid}, {Activation: sigmoid}, {Activation: identity}}}
	c.Inputs.Order = c.Inputs.Order[:0]
	for place, domain := range student.Domains {
		from := len(c.Inputs.Order)
		for j, column := range data.Columns {
			if column.Domain == domain {
				c.Inputs.Order = append(c.Inputs.Order, j)
			}
		}
		if inputs := len(c.Inputs.Order) - from; inputs > 0 {
			c.addDomain(place, from, inputs)
		}
	}
	if len(data.Columns) == 0 {
		c.addDomain(0, 0, c.Inputs.Width)
	}
	m, err := c.fit(ctx, data, options)
	if err != nil {
		return nil, err
	}
	return &Structural{*m}, nil
}

func (c *Committee) addDomain(place, from, inputs int) {
	k := len(c.OfOutputs)
	byLayer := []Block{
		{From: from, Inputs: inputs, Units: hiddenUnits, Positions: 1},
		{From: k * hiddenUnits, Inputs: hiddenUnits, Units: 1, Positions: 1},
		{From: k, Inputs: 1, Units: 1, Positions: 1},
	}
	for l, block := range byLayer {
		c.Shape[l].Blocks = append(c.Shape[l].Blocks, block)
	}
	c.OfOutputs = append(c.OfOutputs, place)
}

// fit trains the runs. Each holds out one fold of students: to know when to stop, and to give the
// calibration held-out scores. That calibration also undoes the event weight.
func (c *Committee) fit(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	const folds = 5
	c.Networks = model.NewBaselines(data)
	events := slices.Clone(data.Events)
	offsets := make([]float64, len(data.Rows))
	floats.Scale(eventWeight, events)
	members := make([][]int, c.Networks.Count())
	for network := range members {
		members[network] = data.Where(func(i int) bool { return c.Networks.Of(data.Indexes[i]) == network })
		logRate := math.Log(floats.Sum(model.Pick(events, members[network])) / float64(len(members[network])))
		for _, i := range members[network] {
			offsets[i] = logRate
		}
		c.Weights = append(c.Weights, make([][]float32, runs))
	}

	fold := data.Folds(folds, options.Random(runs))
	inputs := c.Inputs.table(data)
	scores := make([]float64, len(data.Rows))
	heldOut := make([][]float32, runs)
	err := parallel.Try(runs, func() func(int) error {
		t := trainer{batch: newBatch(c.Shape, inputs), loss: rowwise(model.Poisson, offsets, events), rate: paperRate}
		return func(run int) (err error) {
			heldOut[run], err = c.train(ctx, t, run, options.Random(run), members, func(i int) bool { return fold[i] == run%folds })
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	for run := range heldOut {
		for i, score := range heldOut[run] {
			if fold[i] == run%folds {
				scores[i] += float64(score) / (runs / folds)
			}
		}
	}
	return calibrated.Platt(ctx, data, c, scores)
}

// train is one run, and returns its score of every row. Each term_index starts from a network that
// has learnt from them all, so one with few leavers is not left to guess.
func (c *Committee) train(ctx context.Context, t trainer, run int, random *rand.Rand, members [][]int, heldOut func(i int) bool) ([]float32, error) {
	t.random = random
	trainOn := func(start []float32, rows []int) ([]float32, error) {
		training := slices.DeleteFunc(slices.Clone(rows), heldOut)
		validation := slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !heldOut(i) })
		return t.train(ctx, start, training, validation)
	}
	all := slices.Concat(members...)
	pooled, err := trainOn(c.Shape.randomWeights(random), all)
	if err != nil {
		return nil, err
	}
	scores := make([]float32, len(all))
	for network, rows := range members {
		weights, err := trainOn(pooled, rows)
		if err != nil {
			return nil, err
		}
		c.Weights[network][run] = t.centre(weights, rows, scores)
	}
	return scores, nil
}

// centre returns weights whose every output has a mean of zero over the rows, and sets those rows' scores.
func (b *batch) centre(weights []float32, rows []int, scores []float32) []float32 {
	centred := slices.Clone(weights)
	last := b.units[len(b.units)-1]
	var level float32
	for chunk := range slices.Chunk(rows, batchRows) {
		outputs := b.forward(weights, chunk)
		for k, u := range last {
			values := b.span(outputs, k, 1)
			share := vek32.Sum(values) / float32(len(rows))
			centred[u.weights+u.inputs] -= share
			level += share
			for i, row := range chunk {
				scores[row] += values[i]
			}
		}
	}
	for _, row := range rows {
		scores[row] -= level
	}
	for k, weight := range centred { // four decimals make the file of so many networks a third shorter
		centred[k] = float32(math.Round(1e4*float64(weight)) / 1e4)
	}
	return centred
}
