package linear

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring/model"
	"termrisk/student"
)

// peerData is the table of testdata/peers.R.
func peerData() *model.Data {
	var rows []*student.Row
	var x [][]float64
	for i := 1; i <= 1500; i++ {
		row := &student.Row{Student: strconv.Itoa(i), Index: i%4 + 1, Outcome: student.Stayed}
		a := 10 + 3*math.Sin(1.7*float64(i))
		b := indicator(i%7 < 2)
		draw := float64((int64(i*i)*7919+int64(i)*104729)%10007) / 10007
		hazard := model.Sigmoid(1 - 0.3*float64(row.Index) - 0.2*a + 0.7*b)
		switch {
		case draw < 0.7*hazard:
			row.Outcome = student.Left
		case draw < hazard:
			row.Outcome = student.Transferred
		case draw > 0.9:
			row.Outcome = student.Graduated
		}
		rows = append(rows, row)
		x = append(x, []float64{a, b, math.Cos(0.9 * float64(i))})
	}
	return model.NewData([]model.Column{{Name: "a"}, {Name: "b", Binary: true}, {Name: "noise"}}, rows, func(into []float64, i int) { copy(into, x[i]) })
}

func TestFitsAgreeWithR(t *testing.T) {
	var answers map[string]struct{ Slopes, Errors, Hazards []float64 }
	text, err := os.ReadFile("testdata/peers.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &answers))
	data := peerData()
	ctx := t.Context()
	agree := func(name string, m model.Model, slopes []Estimate, tolerance float64) {
		answer := answers[name]
		require.Len(t, answer.Slopes, len(slopes), name)
		for j, slope := range answer.Slopes {
			assert.InDelta(t, slope, slopes[j].Value, tolerance, name)
		}
		for j, stdError := range answer.Errors {
			assert.InDelta(t, stdError, slopes[j].StdError, tolerance, name)
		}
		assert.InDeltaSlice(t, answer.Hazards, data.Scores(m.Hazard)[:8], tolerance, name)
	}

	for name, fit := range map[string]func(context.Context, *model.Data, model.Options) (*Model, error){"logistic": Logistic, "cox": Cox} {
		m, err := fit(ctx, data, model.Options{})
		require.NoError(t, err)
		agree(name, m, m.Slopes, 1e-6)
	}
	for name, fit := range map[string]func(context.Context, *model.Data, model.Options) (*Parametric, error){"weibull": Weibull, "gompertz": Gompertz} {
		m, err := fit(ctx, data, model.Options{})
		require.NoError(t, err)
		agree(name, m, m.Slopes, 1e-6)
	}
	for _, name := range []string{"ridge", "lasso"} {
		d := newDesign(data, model.NewBaselines(data), nil)
		beta, err := d.shrink(ctx, d.interceptsOnly(0), 0.02, name == "lasso", fineTolerance)
		require.NoError(t, err)
		m := d.model(maximum{beta: beta}, nil)
		agree(name, m, m.Slopes, 1e-6)
	}
	pem, err := PiecewiseExponential(ctx, data, model.Options{})
	require.NoError(t, err)
	for j, slope := range answers["pem"].Slopes { // of all terms together; each term's own come from the same fit on its rows
		assert.InDelta(t, slope, pem.Slopes[j].Value, 1e-6)
		assert.InDelta(t, answers["pem"].Errors[j], pem.Slopes[j].StdError, 1e-6)
	}
	competing, err := CompetingRisks(ctx, data, model.Options{})
	require.NoError(t, err)
	agree("competing", competing, competing.Left.Slopes, 0.005) // ours has the weak penalty
}
