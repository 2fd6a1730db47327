package app_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/app"
	"termrisk/internal/testbed"
	"termrisk/student"
)

func TestTheServiceCountsSessionsTowardsTheirTerm(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, strings.NewReplacer(
		"2020-01-13}", "2020-01-13, sessions: [T0a, T0b]}",
		"2020-08-24}", "2020-08-24, sessions: [T1a, T1b]}",
	).Replace(testbed.SmallCollege))
	model := testbed.SmallModel(t, b.Config.Rules, 0)
	b.ServeStepped(app.Options{Model: model, NoMaintenance: true})
	b.Class(16, "T0a", "T1a", testbed.ByNumber)
	b.OpenTerm("T1", false)
	require.Equal(t, testbed.IDs(0, 1, 2, 3), b.Hear().Flagged)

	b.Send(b.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(0), "T0b", 4))
	b.Send(b.Config.Topics.Of(student.Enrolment),
		testbed.Status(testbed.ID(1), "T1b", "withdrawn"),
		testbed.Status(testbed.ID(2), "T1b", "enrolled"), testbed.Status(testbed.ID(2), "T1a", "withdrawn"),
		testbed.Status(testbed.ID(3), "T1a", "withdrawn"))
	b.Send(b.Config.Topics.Control, `{"action":"open_term","term":"T1b"}`)
	assert.EqualValues(t, 1, b.Settle().Rejected)
	heard := b.Hear()
	assert.Equal(t, testbed.IDs(1, 2), heard.Flagged)
	assert.Equal(t, heard.Scores[testbed.ID(8)].Hazard, heard.Scores[testbed.ID(0)].Hazard, "both have a GPA of 2")
}
