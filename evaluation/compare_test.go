package evaluation

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/student"
)

func TestTheSimplestKindThatIsNotClearlyBeatenIsRecommended(t *testing.T) {
	standing := func(kind string, auc, noise float64) Standing {
		return Standing{Kind: kind, Yardstick: kind == "yardstick", Metrics: map[string]Estimate{"auc": newEstimate(auc, []float64{auc - noise, auc + noise})}}
	}
	for recommended, simplestFirst := range map[string][]Standing{
		"best":          {standing("simple", 0.70, 0.01), standing("best", 0.75, 0), standing("yardstick", 0.9, 0)},
		"within chance": {standing("simple", 0.60, 0.01), standing("within chance", 0.70, 0.06), standing("best", 0.75, 0)},
		"a hair behind": {standing("a hair behind", 0.748, 0), standing("best", 0.75, 0)},
		"":              {standing("yardstick", 0.9, 0)},
	} {
		board := Board{Rows: 2000, Departures: 100, Standings: simplestFirst}
		board.rank()
		assert.Equal(t, recommended, board.Recommended)
	}
}

func TestEntryOnlyForgetsWhatCameAfterAdmission(t *testing.T) {
	rows := []*student.Row{
		{Student: "new", Attributes: []student.Value{{Text: "arts"}}},
		{Student: "new", Attributes: []student.Value{{Text: "law"}}, Continuing: true},
		{Student: "old", Continuing: true},
	}
	assert.Len(t, atEntry(rows, false), 3)
	entrants := atEntry(rows, true)
	require.Len(t, entrants, 2)
	assert.Equal(t, "arts", entrants[1].Attributes[0].Text)
	assert.True(t, math.IsNaN(entrants[1].Covariates[student.GPA]))
	assert.Equal(t, "law", rows[1].Attributes[0].Text, "the table is left as it was")
}
