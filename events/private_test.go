package events_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/events"
	"termrisk/student"
)

func TestAScoreShowsNoPrivateAttribute(t *testing.T) {
	rules := &student.Rules{Attributes: []student.Attribute{
		{Name: "marks", Type: student.Number, Domain: student.Academic},
		{Name: "fee_holds", Type: student.Number, Domain: student.Economic, Shown: true},
		{Name: "postcode_band", Type: student.Number, Domain: student.Economic},
		{Name: "children", Type: student.Number, Domain: student.Social},
		{Name: "age", Type: student.Number, AuditOnly: true},
	}}
	row := &student.Row{Student: "S1", Attributes: []student.Value{{Number: 1}, {Number: 2}, {Number: 3}, {Number: 4}, {Number: 5}}}
	var score struct{ Covariates map[string]float64 }
	require.NoError(t, json.Unmarshal(events.NewScores(rules, "T", "m").Append(nil, events.Score{Row: row}), &score))
	assert.Equal(t, map[string]float64{"marks": 1, "fee_holds": 2}, score.Covariates)
}
