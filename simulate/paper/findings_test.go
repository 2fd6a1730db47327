package paper

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/evaluation"
)

func TestFindingsJudgeTheMeanOverTheSeeds(t *testing.T) {
	seed := func(trueRate, naive, lifeTable float64) trial {
		line := evaluation.LifeLine{NaiveEver: naive}
		line.EverDeparted = lifeTable
		return trial{trueRate: trueRate, life: line}
	}
	for name, test := range map[string]struct {
		trials []trial
		// The naive rate must be at least 3 points low, and the life table within half a point.
		naiveBias, lifeTableError float64
		holds                     bool
	}{
		"one seed may miss": {[]trial{seed(0.30, 0.28, 0.306), seed(0.32, 0.27, 0.318)}, 3.5, 0.4, true},
		"the mean may not":  {[]trial{seed(0.30, 0.29, 0.310), seed(0.32, 0.28, 0.318)}, 2.5, 0.6, false},
	} {
		byName := map[string]Finding{}
		for _, finding := range findings(test.trials) {
			byName[finding.Name] = finding
		}

		rate := byName["true departure rate, %"]
		assert.InDeltaSlice(t, []float64{30, 31, 32}, []float64{rate.Lowest, rate.Mean, rate.Highest}, 1e-9, name)
		assert.Empty(t, rate.Claim, name)

		naive := byName["naive rate below it, points"]
		require.Equal(t, "at least 3", naive.Claim, name)
		assert.InDelta(t, test.naiveBias, naive.Mean, 1e-9, name)
		assert.Equal(t, test.holds, naive.Holds, name)

		lifeTable := byName["life table off by, points"]
		require.Equal(t, "within 0.5 of 0", lifeTable.Claim, name)
		assert.InDelta(t, test.lifeTableError, lifeTable.Mean, 1e-9, name)
		assert.Equal(t, test.holds, lifeTable.Holds, name)
	}
}

func TestWhatRandomFlagsCatchIsShown(t *testing.T) {
	random := evaluation.Scorecard{Metrics: map[string]evaluation.Estimate{"catch_rate": {Value: 0.4}}}
	found := findings([]trial{{cards: map[string]evaluation.Scorecard{evaluation.Random: random}}})
	at := slices.IndexFunc(found, func(f Finding) bool { return f.Name == "random flags catch, %" })
	require.GreaterOrEqual(t, at, 0)
	assert.Equal(t, 40.0, found[at].Mean)
}
