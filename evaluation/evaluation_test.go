package evaluation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/student"
)

// sampleOf reads a student a line and a term a letter: s stayed, l left, g graduated, and a space for no row.
func sampleOf(careers ...string) *Sample {
	var rows []*student.Row
	for who, career := range careers {
		index := 0
		for term, letter := range career {
			if outcome, ok := map[rune]student.Outcome{'s': student.Stayed, 'l': student.Left, 'g': student.Graduated}[letter]; ok {
				index++
				rows = append(rows, &student.Row{Student: fmt.Sprintf("%05d", who), Period: student.Period{Moment: student.BoundaryOf(term)}, Index: index, Outcome: outcome, Continuing: index > 1})
			}
		}
	}
	return NewSample(yearlyRules(10), rows)
}

func TestLeadTimeCountsTermsAwayAndStartsAfreshOnReturn(t *testing.T) {
	s := sampleOf("s  l", "l l", "sl")
	flags := Certain([]bool{true, false, true, false, false, false})
	assert.InDelta(t, 2.0/4, s.Value(s.CatchRate(flags)), 1e-12)
	assert.InDelta(t, 1.0/4, s.Value(s.CaughtAhead(flags)), 1e-12)
	assert.InDelta(t, (3.0+0)/2, s.Value(s.LeadTime(flags)), 1e-12)
}

func TestTimesToEventStopWhereTheDataHasAGap(t *testing.T) {
	s := sampleOf("s l", "sss l")
	times := timesToEvent(s.Rules.Calendar, s.Rows)
	assert.Equal(t, timeToEvent{student.Left, 3, 3}, times[0])
	assert.Equal(t, student.Stayed, times[2].outcome)
	assert.Equal(t, timeToEvent{student.Left, 1, 1}, times[5])
}

func TestTimingOfLeavers(t *testing.T) {
	follow := sampleOf("ssl", "l", "sl", "ssg", "  l").followUp(3)
	second := Path{Departs: []float64{0.1, 0.3, 0.2}}
	mae, early := follow.timing(follow.predictedTerms([]Path{second, {Departs: []float64{0, 0, 0.1}}, second, second, second}))
	everyone := Weights{1, 1, 1, 1, 1}
	// One term early, two late, right, no leaver, and right as only one term is in view.
	assert.InDelta(t, 3.0/4, mae(everyone), 1e-12)
	assert.InDelta(t, 1.0/2, early(everyone), 1e-12)
}

func TestCalibrationKeepsTiesTogether(t *testing.T) {
	s := sampleOf("l", "s", "s", "s", "l", "l")
	hazards := []float64{0.1, 0.1, 0.1, 0.1, 0.7, 0.7}
	bins := s.Calibration(hazards)
	require.Len(t, bins, 2)
	assert.InDeltaSlice(t, []float64{0.1, 0.25, 0.7, 1}, []float64{bins[0].Predicted, bins[0].Observed.Value, bins[1].Predicted, bins[1].Observed.Value}, 1e-12)
	assert.InDelta(t, (4*0.15+2*0.3)/6, s.Value(s.CalibrationError(hazards)), 1e-12)
	assert.InDelta(t, 3/1.8, s.Value(s.ObservedOverExpected(hazards)), 1e-12)
}

// Each student's four rows are alike, so resampling rows would give an interval half as wide.
func TestBootstrapResamplesWholeStudents(t *testing.T) {
	const students = 900
	careers := make([]string, students)
	for i := range careers {
		careers[i] = "ssss"
	}
	s := sampleOf(careers...)
	half := s.mean(func(i int32) float64 { return float64(s.student[i] % 2) })
	estimates, err := s.Bootstrap(t.Context(), 1000, 1, half, half)
	require.NoError(t, err)
	assert.InEpsilon(t, 2*Z95*0.5/math.Sqrt(students), estimates[0].High-estimates[0].Low, 0.1)
	gap := estimates[0].Minus(estimates[1])
	assert.Equal(t, []float64{0, 0, 0}, []float64{gap.Value, gap.Low, gap.High}, "the difference is paired")
}

func TestPlanAgreesWithTryingEveryCutoff(t *testing.T) {
	_, s, hazards := peerSample(t)
	const horizon, lastTerm = 2, 6
	plan, err := (&HeldOut{Sample: s, Hazards: hazards}).Plan(horizon)
	require.NoError(t, err)
	for _, stage := range plan.Stages {
		try := func(cutoff float64) (invited, reached float64) {
			for i, row := range s.Rows {
				if row.Term < lastTerm && hazards[i] >= cutoff && (stage.Index == AllIndexes || stage.Index == row.Index) {
					invited++
					reached += indicator(row.Outcome.Departed() || row.Outcome == student.Stayed && s.departed[i+1])
				}
			}
			return invited, reached
		}
		rows, leavers := try(0)
		assert.Equal(t, []int{int(rows), int(leavers)}, []int{stage.Rows, stage.Leavers})
		bestF1 := 0.0
		most := map[int]float64{}
		for hundredths := range 40 {
			invited, reached := try(float64(hundredths) / 100)
			bestF1 = max(bestF1, 2*reached/(invited+leavers))
			for percent := 1; invited >= enoughInvited && float64(percent)*invited <= 100*reached; percent++ {
				most[percent] = max(most[percent], invited)
			}
		}
		assert.InDelta(t, bestF1, stage.BestF1.F1(), 1e-12)
		require.Len(t, stage.Precisions, len(most))
		for i, rule := range stage.Precisions {
			invited, reached := try(rule.Cutoff)
			assert.InDeltaSlice(t, []float64{most[i+1], invited / rows, reached / leavers}, []float64{invited, rule.Share, rule.Sensitivity}, 1e-12)
		}
	}
	_, err = (&HeldOut{Sample: s, Hazards: hazards}).Plan(9)
	assert.ErrorContains(t, err, "followed for the whole horizon")
}

func TestProjectionRegressionRecoversAPlantedModel(t *testing.T) {
	var counts binnedCounts
	random := rand.New(rand.NewPCG(1, 2))
	intercepts := []float64{-3, -1}
	for range 200_000 {
		index := random.IntN(2)
		band := outerBand - 20 + random.IntN(41)
		counts.add(index, band, random.Float64() < 1/(1+math.Exp(-intercepts[index]-0.7*bandWidth*float64(band-outerBand))), 1)
		counts.add(2, band, false, 1)
	}
	stages := []regression{counts.fit()}
	assert.InDelta(t, 0.7, stages[0].slope, 0.02)
	assert.InDeltaSlice(t, intercepts, stages[0].intercepts[:2], 0.04)
	assert.InDelta(t, 0, chance(stages, 0, 9, 1, 0.5), 1e-12, "an unseen index follows the last seen, at which nobody went")
}
