// Package kernel holds the learners that compare a row with stored training rows. A [Machine] is a
// support vector machine, whose stored rows are its landmarks; with a linear kernel it has none.
// [Neighbours] is nearest neighbours, and [TimeRegression] a machine for the term of leaving.
package kernel

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
	"termrisk/scoring/model/linear"
)

const (
	// maxLandmarks is the size of Nyström's approximation to the radial kernel. With no more rows
	// than this the kernel is exact.
	maxLandmarks = 128
	// maxClassRows is the most leavers, and the most stayers, that a radial machine is fitted on.
	maxClassRows = 20_000
)

// Machine is a linear score of the standardised columns and term_index or, if it has Landmarks, of
// their radial kernel with each of those.
type Machine struct {
	Scale     model.Scale  `json:"scale"`
	Landmarks [][]float64  `json:"landmarks,omitempty"`
	Gamma     float64      `json:"gamma,omitempty"`
	Linear    linear.Model `json:"linear"`
}

// features writes the features of a row that already has its term_index into the buffer, if they fit.
func (m *Machine) features(buffer, x []float64) []float64 {
	if len(m.Landmarks) == 0 {
		return m.Scale.Append(buffer, x)
	}
	z := m.Scale.Append(make([]float64, 0, model.UsualColumns), x)
	for _, landmark := range m.Landmarks {
		buffer = append(buffer, m.kernel(z, landmark))
	}
	return buffer
}

func (m *Machine) kernel(a, b []float64) float64 {
	distance := 0.0
	for j := range a {
		distance += float64((a[j] - b[j]) * (a[j] - b[j]))
	}
	return math.Exp(-m.Gamma * distance)
}

func (m *Machine) width() int { return cmp.Or(len(m.Landmarks), len(m.Scale.Means)) }

// Score implements model.Scorer.
func (m *Machine) Score(index int, x []float64) float64 {
	x = model.AppendWithIndex(make([]float64, 0, model.UsualColumns), index, x)
	return m.Linear.Score(0, m.features(make([]float64, 0, maxLandmarks), x))
}

// Check implements model.Scorer.
func (m *Machine) Check(columns int) error {
	if slices.ContainsFunc(m.Landmarks, func(z []float64) bool { return len(z) != columns+1 }) {
		return errors.New("its landmarks do not fit its columns")
	}
	return cmp.Or(m.Scale.Check(columns+1), m.Linear.Check(m.width()))
}

// roundStored rounds a stored value to a hundredth of a standard deviation, which keeps the file short.
func roundStored(z float64) float64 { return math.Round(100*z)/100 + 0 }

// fitMachine fits a regression whose penalty is ridge times the squared norm in the kernel's space.
func fitMachine(ctx context.Context, data *model.Data, radial bool, r linear.Regression, ridge float64, random *rand.Rand) (*Machine, error) {
	data = data.WithIndex()
	m := &Machine{Scale: model.NewDistanceScale(data)}
	if radial {
		m.chooseLandmarks(data, random)
	}
	penalty := mat.NewSymDense(m.width(), nil)
	for j := range m.width() {
		penalty.SetSym(j, j, ridge*(1+1e-6)) // a little over, as two landmarks may be the same
		for k := j + 1; k < len(m.Landmarks); k++ {
			penalty.SetSym(j, k, ridge*m.kernel(m.Landmarks[j], m.Landmarks[k]))
		}
	}
	r.Penalty = penalty
	encode := func(x []float64, i int) { m.features(x[:0], data.At(i)) }
	features := model.NewData(make([]model.Column, m.width()), data.Rows, encode)
	fit, err := r.Fit(ctx, features)
	if err != nil {
		return nil, err
	}
	m.Linear = *fit
	return m, nil
}

// chooseLandmarks draws rows, and widens the kernel to their spread.
func (m *Machine) chooseLandmarks(data *model.Data, random *rand.Rand) {
	for _, i := range model.Sample(data.All(), maxLandmarks, random) {
		z := m.Scale.Append(nil, data.At(i))
		for j := range z {
			z[j] = roundStored(z[j])
		}
		m.Landmarks = append(m.Landmarks, z)
	}
	variance := 0.0
	column := make([]float64, len(m.Landmarks))
	for j := range data.Columns {
		for k, z := range m.Landmarks {
			column[k] = z[j]
		}
		variance += stat.PopVariance(column, nil)
	}
	m.Gamma = 0.5 / max(variance, 1)
}

// RadialSVM is a support vector classifier with the radial kernel.
func RadialSVM(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	return calibrated.CrossFit(ctx, data, options, func(data *model.Data) (*Machine, error) {
		random := options.Random(1)
		rows := sampleClasses(data, data.All(), maxClassRows, random)
		return classify(ctx, data.Subset(rows), true, random)
	})
}

// LinearSVM is a support vector classifier with the linear kernel.
func LinearSVM(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	return calibrated.CrossFit(ctx, data, options, func(data *model.Data) (*Machine, error) { return classify(ctx, data, false, nil) })
}

// sampleClasses draws, of the given rows, at most size leavers and size stayers.
func sampleClasses(data *model.Data, rows []int, size int, random *rand.Rand) []int {
	var classes [2][]int
	for _, i := range rows {
		classes[int(data.Events[i])] = append(classes[int(data.Events[i])], i)
	}
	stayers := model.Sample(classes[0], size, random)
	leavers := model.Sample(classes[1], size, random)
	sample := slices.Concat(stayers, leavers)
	slices.Sort(sample)
	return sample
}

// classify weighs the stayers down to the leavers, or the widest margin would call everyone a stayer.
func classify(ctx context.Context, data *model.Data, radial bool, random *rand.Rand) (*Machine, error) {
	const ridge = 20
	leavers := floats.Sum(data.Events)
	weights := make([]float64, len(data.Rows))
	for i, event := range data.Events {
		weights[i] = event + (1-event)*leavers/max(float64(len(weights))-leavers, 1)
	}
	return fitMachine(ctx, data, radial, linear.Regression{Likelihood: model.SquaredHinge, Targets: data.Events, Weights: weights}, ridge, random)
}
