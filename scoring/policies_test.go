package scoring

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachPolicyFlagsItsStudents(t *testing.T) {
	roster := []Score{
		{"a", "arts", 1, 0.5}, {"b", "arts", 2, 0.3}, {"c", "arts", 1, 0.3},
		{"d", "law", 9, 0.2}, {"e", "law", 2, 0.1}, {"f", "", 0, 0.05},
	}
	late := Score{"g", "music", 1, 0.9}
	model := &Model{Description: Description{Cutoffs: &Cutoffs{
		Horizon: 1, Precision: []float64{0.05, 0.2}, F1: 0.2, F1ByIndex: map[int]float64{1: 0.4, 2: 0.1},
	}}}
	for name, c := range map[string]struct {
		policy Policy
		want   string
	}{
		"a tie goes by id":            {Policy{Capacity: HeadCount(2)}, "abg"},
		"each group":                  {Policy{Capacity: HeadCount(1), PerGroup: true}, "adfg"},
		"the rest share the capacity": {Policy{Capacity: HeadCount(1), Groups: map[string]Capacity{"arts": HeadCount(2)}}, "abdg"},
		"the rest have it each":       {Policy{Capacity: HeadCount(1), PerGroup: true, Groups: map[string]Capacity{"arts": HeadCount(0), "music": HeadCount(0)}}, "df"},
		"a cutoff takes every tie":    {Policy{Hazard: 0.3}, "abcg"},
		"precision":                   {Policy{Precision: 2}, "abcdg"},
		"best F1":                     {Policy{BestF1: true}, "abdeg"},
		"out of reach":                {Policy{Precision: 3}, ""},
	} {
		stored, err := json.Marshal(c.policy.Freeze(roster, model))
		require.NoError(t, err)
		var thresholds Thresholds
		require.NoError(t, json.Unmarshal(stored, &thresholds))
		var flagged strings.Builder
		for _, score := range append(roster, late) {
			if thresholds.Judge(score).Flagged {
				flagged.WriteString(score.Student)
			}
		}
		assert.Equal(t, c.want, flagged.String(), name)
	}

	require.NoError(t, Policy{Hazard: 0.1}.Check(&Model{}))
	require.NoError(t, Policy{Precision: 2}.Check(model))
	assert.ErrorContains(t, Policy{BestF1: true}.Check(&Model{}), "the model has none")
	assert.ErrorContains(t, Policy{Precision: 3}.Check(model), "reach 2% at best")
	assert.ErrorContains(t, Policy{BestF1: true, Horizon: 2}.Check(model), "chosen for 1")
}
