package scoring_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"termrisk/scoring"
	"termrisk/simulate"
)

// BenchmarkKinds times each kind on a college of the usual size.
func BenchmarkKinds(b *testing.B) {
	c := simulated(b, simulate.Options{Students: 20_000, Seed: 9, Totals: true})
	for _, kind := range scoring.Kinds {
		options := scoring.FitOptions{Kind: kind.Name}
		b.Run("fit/"+kind.Name, func(b *testing.B) {
			for b.Loop() {
				_, err := scoring.Fit(b.Context(), c.rules, c.train, options)
				require.NoError(b, err)
			}
		})
		b.Run("reasons/"+kind.Name, func(b *testing.B) {
			scorer := c.fit(b, kind.Name).NewScorer()
			for i := 0; b.Loop(); i++ {
				scorer.Reasons(c.test[i%len(c.test)], false)
			}
		})
		b.Run("hazard/"+kind.Name, func(b *testing.B) {
			scorer := c.fit(b, kind.Name).NewScorer()
			for i := 0; b.Loop(); i++ {
				scorer.Hazard(c.test[i%len(c.test)])
			}
		})
	}
}
