package network

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// trainer maximises a likelihood with Adam (Kingma and Ba, 2015).
type trainer struct {
	*batch
	loss   loss
	rate   float64
	random *rand.Rand
}

// train returns the weights that did best on the held-out rows, which may be those it started from.
// It judges a running average of the weights, which is steadier than the weights themselves.
func (t *trainer) train(ctx context.Context, start []float32, rows, heldOut []int) ([]float32, error) {
	const maxRounds, patience, minSteps, maxSteps = 60, 4, 10, 500
	if len(rows) == 0 || len(heldOut) == 0 {
		return start, nil
	}
	rows, heldOut = slices.Clone(rows), slices.Clone(heldOut)
	t.shuffle(heldOut) // a risk set must not be one student's rows
	steps := min(max(len(rows)/batchRows, minSteps), maxSteps)
	a := newAdam(start, t.rate, 1/float32(steps))
	left := rows[:0]
	best := start
	bestValue := t.value(start, heldOut)
	for round, stale := 0, 0; round < maxRounds && stale < patience; round++ {
		for range steps {
			if len(left) < min(batchRows, len(rows)) {
				t.shuffle(rows)
				left = rows
			}
			n := min(batchRows, len(left))
			t.loss(left[:n], t.forward(a.weights, left[:n]))
			t.backward(a.weights, a.gradient)
			a.step(n)
			left = left[n:]
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		stale++
		if value := t.value(a.average, heldOut); value > bestValue {
			if value-bestValue > 1e-4*math.Abs(value) {
				stale = 0
			}
			best = slices.Clone(a.average)
			bestValue = value
		}
	}
	return best, nil
}

func (t *trainer) shuffle(rows []int) {
	t.random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
}

func (t *trainer) value(weights []float32, rows []int) (sum float64) {
	for chunk := range slices.Chunk(rows, batchRows) {
		sum += t.loss(chunk, t.forward(weights, chunk))
	}
	return sum
}

type adam struct {
	weights, gradient, mean, square, average []float32

	rate      float64
	averaging float32
	steps     float64
}

func newAdam(start []float32, rate float64, averaging float32) *adam {
	zeros := func() []float32 { return make([]float32, len(start)) }
	return &adam{
		weights: slices.Clone(start), average: slices.Clone(start),
		gradient: zeros(), mean: zeros(), square: zeros(),
		rate: rate, averaging: averaging,
	}
}

// step follows a gradient that was summed over some rows.
func (a *adam) step(rows int) {
	// Epsilon keeps the weights of a dead unit from decaying into denormal numbers, which are slow.
	const beta1, beta2, weightDecay, epsilon = 0.9, 0.999, 2e-5, 1e-15
	a.steps++
	rate := float32(a.rate * math.Sqrt(1-math.Pow(beta2, a.steps)) / (1 - math.Pow(beta1, a.steps)))
	perRow := 1 / float32(rows)
	for k, sum := range a.gradient {
		g := sum*perRow - weightDecay*a.weights[k] + epsilon
		a.mean[k] = beta1*a.mean[k] + (1-beta1)*g
		a.square[k] = beta2*a.square[k] + (1-beta2)*(g*g+epsilon*epsilon)
		a.weights[k] += rate * a.mean[k] / (float32(math.Sqrt(float64(a.square[k]))) + 1e-8)
		a.average[k] += a.averaging * (a.weights[k] - a.average[k])
	}
}
