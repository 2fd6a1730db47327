package kernel

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/scoring/model"
	"termrisk/student"
)

func TestLateLeaversStandInForThoseCutOff(t *testing.T) {
	rows := []*student.Row{
		{Student: "cut off", Outcome: student.Stayed},
		{Student: "graduate", Outcome: student.Graduated},
		{Student: "late", Outcome: student.Stayed}, {Student: "late", Outcome: student.Left},
	}
	data := model.NewData(nil, rows, func([]float64, int) {})
	// Two rows outlast their own term, and the records follow one of them further.
	assert.Equal(t, []float64{1, 2}, censoringWeights(data, data.Futures(math.MaxInt))[1:])
}
