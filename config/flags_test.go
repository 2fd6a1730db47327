package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFlagPolicies(t *testing.T) {
	parse := func(flags string) (*Config, error) {
		return Parse([]byte("terms: [{id: T1, starts: 2020-01-01}]\nflags: {" + flags + "}"))
	}
	for flags, want := range map[string]string{
		"":                                "the 15% at highest risk",
		"capacity: 30, per_group: true":   "the 30 at highest risk in each group",
		"groups: {Law: 5%, 101: 20}":      "some groups have a capacity of their own",
		"hazard: 0.07":                    "hazard of 7% or more",
		"hazard: 7 %, per_group: false":   "hazard of 7% or more",
		"precision: 0.29":                 "29% of them leave that term",
		"precision: 30%, horizon: 2":      "30% of them leave within 2 terms",
		"best_f1: true":                   "best F1",
		"best_f1: false, capacity: 12.5%": "the 12.5% at highest risk",
	} {
		cfg, err := parse(flags)
		require.NoError(t, err, flags)
		assert.Contains(t, cfg.Policy.String(), want)
	}
	for flags, want := range map[string]string{
		"capacity: 10%, hazard: 0.1":    "line 2: flags takes one policy",
		"precision: 30%, best_f1: true": "line 2: flags takes one policy",
		"hazard: 10":                    "line 2: flags.hazard must be",
		"hazard: nan":                   "line 2: flags.hazard must be",
		"precision: 12.5%":              "line 2: flags.precision must be a whole percentage",
		"horizon: 2":                    "goes with precision or best_f1",
		"best_f1: true, horizon: 0":     "line 2: flags.horizon is from 1",
		"groups: {Law: lots}":           `line 2: flags.groups: "Law"`,
	} {
		_, err := parse(flags)
		assert.ErrorContains(t, err, want, flags)
	}
}
