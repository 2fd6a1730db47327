package evaluation

import (
	"context"
	"encoding/json"
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"

	"termrisk/scoring"
	"termrisk/student"
)

// RunResult is how one boundary's hazards and flags turned out.
type RunResult struct {
	Students    int      `json:"students"`
	Departures  int      `json:"departures"`
	Sensitivity Estimate `json:"sensitivity,omitzero"`
	// CatchRate is over this one boundary, and so equals Sensitivity. It is kept for those who subscribe to it.
	CatchRate            Estimate `json:"catch_rate"`
	Precision            Estimate `json:"precision"`
	AUC                  Estimate `json:"auc"`
	Brier                Estimate `json:"brier"`
	ObservedOverExpected Estimate `json:"observed_over_expected"`
	Calibration          []Bin    `json:"calibration"`
	Fairness             []Audit  `json:"fairness"`
	Drift                []Drift  `json:"drift"`
}

// Drift sets the roster's mean of a model's column beside its mean in training, at the same mix of term_index.
type Drift struct {
	Column   string  `json:"column"`
	Input    string  `json:"input"`
	Training float64 `json:"training_mean"`
	Roster   float64 `json:"roster_mean"`
	// Shift is the difference in standard deviations of the roster. It is nil if a number has become constant.
	Shift *float64 `json:"shift"`
}

// ErrLoneLeaver says why a run with one departure is not measured.
var ErrLoneLeaver = errors.New("only one student left, and the measures would tell their flag and rank")

// MeasureRun judges what a boundary published for its rows, which are uncensored and in table order.
func MeasureRun(ctx context.Context, model *scoring.Model, rows []*student.Row, hazards []float64, flags []bool) (*RunResult, error) {
	h := &HeldOut{Sample: NewSample(model.Rules(), rows), Hazards: hazards}
	if h.Departures() == 1 {
		return nil, ErrLoneLeaver
	}
	r := &RunResult{Students: h.Students, Departures: h.Departures(), Calibration: h.shownCalibration(hazards), Drift: drift(model, rows)}
	var pending batch
	pending.add(h.Sensitivity(Certain(flags)), func(e Estimate) { r.Sensitivity, r.CatchRate = e, e })
	pending.into(&r.Precision, h.Precision(Certain(flags)))
	pending.into(&r.AUC, h.AUC(hazards))
	pending.into(&r.Brier, h.Brier(hazards))
	pending.into(&r.ObservedOverExpected, h.ObservedOverExpected(hazards))
	r.Fairness = h.audit(&pending, flags)
	return r, pending.run(ctx, h.Sample, Replicates, 0)
}

func drift(model *scoring.Model, rows []*student.Row) []Drift {
	data := model.Data(rows)
	values := make([]float64, len(rows))
	drifts := make([]Drift, len(model.Columns)-len(model.Seasons.Shifts)) // a change of season is no drift
	for c, column := range model.Columns[:len(drifts)] {
		d := Drift{Column: column.Name, Input: column.Input}
		for i, row := range rows {
			values[i] = data.At(i)[c]
			average := model.Averages[min(row.Index, len(model.Averages)-1)]
			d.Training += average[c] / float64(len(rows))
		}
		var spread float64
		d.Roster, spread = stat.PopMeanStdDev(values, nil)
		if column.Binary { // pooled, so that a feed which has vanished shows
			spread = math.Sqrt((d.Roster*(1-d.Roster) + d.Training*(1-d.Training)) / 2)
		}
		if spread > 1e-9 {
			d.Shift = new((d.Roster - d.Training) / spread)
		}
		drifts[c] = d
	}
	return drifts
}

// UnmarshalJSON implements json.Unmarshaler. What is null is undefined.
func (e *Estimate) UnmarshalJSON(text []byte) error {
	read := struct{ Value, Low, High float64 }{math.NaN(), math.NaN(), math.NaN()}
	err := json.Unmarshal(text, &read)
	*e = Estimate{Value: read.Value, Low: read.Low, High: read.High}
	return err
}
