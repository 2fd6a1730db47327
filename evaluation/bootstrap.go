package evaluation

import (
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"termrisk/internal/parallel"
)

// Replicates is how many resamples an interval rests on, unless asked otherwise.
const Replicates = 200

// Weights says how many times each of a sample's students counts. A byte each keeps them in the cache,
// and no resample draws a student 256 times.
type Weights []uint8

// Statistic is a metric of a sample under any weighting of its students. It is NaN where undefined.
// The sorting is done when it is made, so a call takes linear time.
type Statistic func(Weights) float64

// Number is a float64 that JSON writes as null where it is undefined.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if x := float64(n); !math.IsNaN(x) && !math.IsInf(x, 0) {
		return json.Marshal(x)
	}
	return []byte("null"), nil
}

// Estimate is a value with its 95% interval.
type Estimate struct {
	Value, Low, High float64

	replicates []float64
}

// undefined is an estimate that cannot be made, or may not be shown.
var undefined = Estimate{Value: math.NaN(), Low: math.NaN(), High: math.NaN()}

// MarshalJSON implements json.Marshaler.
func (e Estimate) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Value Number `json:"value"`
		Low   Number `json:"low"`
		High  Number `json:"high"`
	}{Number(e.Value), Number(e.Low), Number(e.High)})
}

// newEstimate takes the percentile interval, unless the statistic was undefined in over a tenth of the resamples.
func newEstimate(value float64, replicates []float64) Estimate {
	e := Estimate{Value: value, Low: math.NaN(), High: math.NaN(), replicates: replicates}
	defined := slices.DeleteFunc(slices.Clone(replicates), math.IsNaN)
	if len(defined) > 0 && 10*len(defined) >= 9*len(replicates) {
		slices.Sort(defined)
		e.Low = stat.Quantile(0.025, stat.Empirical, defined, nil)
		e.High = stat.Quantile(0.975, stat.Empirical, defined, nil)
	}
	return e
}

// Minus is the paired difference of two estimates from the same sample, seed and number of replicates.
func (e Estimate) Minus(other Estimate) Estimate {
	differences := make([]float64, len(e.replicates))
	for i := range differences {
		differences[i] = e.replicates[i] - other.replicates[i]
	}
	return newEstimate(e.Value-other.Value, differences)
}

// apply is the estimate of a function of the statistic.
func (e Estimate) apply(f func(float64) float64) Estimate {
	replicates := make([]float64, len(e.replicates))
	for i, x := range e.replicates {
		replicates[i] = f(x)
	}
	return newEstimate(f(e.Value), replicates)
}

// recentred suits a distance. Resampling adds noise to one, and so lifts its percentiles above the
// value itself; this moves the resamples back until their mean is the value.
func (e Estimate) recentred() Estimate {
	bias := stat.Mean(e.replicates, nil) - e.Value
	moved := e.apply(func(x float64) float64 { return max(x-bias, 0) })
	moved.Value = e.Value
	return moved
}

// unitWeights counts each student once.
func (c *columns) unitWeights() Weights {
	if len(c.student) == 0 {
		return nil
	}
	return slices.Repeat(Weights{1}, int(c.student[len(c.student)-1])+1)
}

// Value is a statistic of the sample as it is.
func (s *Sample) Value(statistic Statistic) float64 { return statistic(s.unitWeights()) }

// Bootstrap estimates statistics by resampling students, each with all their rows. Scores and flags
// stay as they are. A seed gives the same resamples in every call, on any number of cores.
func (s *Sample) Bootstrap(ctx context.Context, replicates int, seed uint64, statistics ...Statistic) ([]Estimate, error) {
	unitWeights := s.unitWeights()
	values := make([][]float64, len(statistics))
	for i := range values {
		values[i] = make([]float64, replicates)
	}
	err := parallel.Try(replicates, func() func(int) error {
		weights := make(Weights, len(unitWeights))
		return func(replicate int) error {
			clear(weights)
			random := rand.New(rand.NewPCG(seed, uint64(replicate)))
			for range weights {
				weights[random.IntN(len(weights))]++
			}
			for i, statistic := range statistics {
				values[i][replicate] = statistic(weights)
			}
			return ctx.Err()
		}
	})
	estimates := make([]Estimate, len(statistics))
	for i, statistic := range statistics {
		estimates[i] = newEstimate(statistic(unitWeights), values[i])
	}
	return estimates, err
}

// batch collects statistics, each with where its estimate goes, for one run of the bootstrap.
type batch struct {
	statistics []Statistic
	setters    []func(Estimate)
}

func (b *batch) add(statistic Statistic, set func(Estimate)) {
	b.statistics = append(b.statistics, statistic)
	b.setters = append(b.setters, set)
}

func (b *batch) into(estimate *Estimate, statistic Statistic) {
	b.add(statistic, func(e Estimate) { *estimate = e })
}

func (b *batch) merge(other batch) {
	b.statistics = append(b.statistics, other.statistics...)
	b.setters = append(b.setters, other.setters...)
}

// run bootstraps the statistics on a sample, and puts each estimate where it goes.
func (b *batch) run(ctx context.Context, s *Sample, replicates int, seed uint64) error {
	estimates, err := s.Bootstrap(ctx, replicates, seed, b.statistics...)
	for i, set := range b.setters {
		set(estimates[i])
	}
	return err
}

// ratio is one sum over rows divided by another. They are summed by student first.
func (s *Sample) ratio(terms func(place int32) (numerator, denominator float64)) Statistic {
	type share struct {
		student                int32
		numerator, denominator float64
	}
	var shares []share
	for _, i := range s.places {
		numerator, denominator := terms(i)
		if n := len(shares); n > 0 && shares[n-1].student == s.student[i] {
			shares[n-1].numerator += numerator
			shares[n-1].denominator += denominator
		} else if numerator != 0 || denominator != 0 {
			shares = append(shares, share{s.student[i], numerator, denominator})
		}
	}
	return func(weights Weights) float64 {
		var numerator, denominator float64
		for _, share := range shares {
			weight := float64(weights[share.student])
			numerator += weight * share.numerator
			denominator += weight * share.denominator
		}
		if denominator == 0 {
			return math.NaN()
		}
		return numerator / denominator
	}
}

// mean is the mean of a value over rows.
func (s *Sample) mean(value func(place int32) float64) Statistic {
	return s.ratio(func(i int32) (float64, float64) { return value(i), 1 })
}
