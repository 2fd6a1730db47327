package network

import (
	"errors"
	"slices"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
)

// Inputs turns a row into what a network reads: the standardised columns and then, if there are
// Baselines, a one for the row's baseline and a zero for each other.
type Inputs struct {
	model.Scale
	Order     []int           `json:"order"` // of the columns
	Baselines model.Baselines `json:"baseline_of_index,omitempty"`
	Width     int             `json:"width"` // at least 1, so that data without columns still has a network
}

func newInputs(data *model.Data, baselines model.Baselines) Inputs {
	in := Inputs{Scale: model.NewDistanceScale(data), Order: make([]int, len(data.Columns)), Baselines: baselines}
	for j := range in.Order {
		in.Order[j] = j
	}
	in.Width = in.needed()
	return in
}

func (in *Inputs) needed() int {
	if len(in.Baselines) == 0 {
		return max(len(in.Order), 1)
	}
	return len(in.Order) + in.Baselines.Count()
}

// encode writes a row's inputs into the buffer, if they fit.
func (in *Inputs) encode(buffer []float64, index int, x []float64) []float64 {
	for _, j := range in.Order {
		buffer = append(buffer, in.Standard(j, x[j]))
	}
	for len(buffer) < in.Width {
		buffer = append(buffer, 0)
	}
	if len(in.Baselines) > 0 {
		buffer[len(in.Order)+in.Baselines.Of(index)] = 1
	}
	return buffer
}

func (in *Inputs) table(data *model.Data) table {
	t := table{in.Width, make([]float32, in.Width*len(data.Rows))}
	parallel.Spans(len(data.Rows), model.SpanRows, func(from, to int) {
		buffer := make([]float64, 0, in.Width)
		for i := from; i < to; i++ {
			for j, z := range in.encode(buffer, data.Indexes[i], data.At(i)) {
				t.inputs[i*in.Width+j] = float32(z)
			}
		}
	})
	return t
}

func (in *Inputs) check(columns int) error {
	strayColumn := slices.ContainsFunc(in.Order, func(j int) bool { return j < 0 || j >= columns })
	strayBaseline := slices.ContainsFunc(in.Baselines, func(b int) bool { return b < 0 || b >= len(in.Baselines) })
	if strayColumn || strayBaseline || in.Width != in.needed() {
		return errors.New("its network's inputs do not fit its columns")
	}
	return in.Check(columns)
}
