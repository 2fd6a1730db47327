package membership_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"termrisk/app"
	"termrisk/events"
	"termrisk/internal/testbed"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

func TestReplicasShareTheWorkTermAfterTerm(t *testing.T) {
	t.Parallel()
	college := testbed.Simulated(t, simulate.Options{Students: 600, Seed: 5, Meetings: 2})
	college.YAML = strings.Replace(college.YAML, "capacity: 15%", "capacity: 15%, per_group: true", 1)
	model, bed := college.Fit(scoring.DefaultKind), testbed.New(t, college.YAML)
	replicas, before := []*testbed.Replica{bed.Serve(model), bed.Serve(model)}, ""
	for _, term := range []string{"2023-FA", "2024-SP", "2024-FA"} {
		replicas = append(replicas, bed.Serve(model))
		bed.Publish(college.Between(before, term))
		replicas[0].Stop()
		replicas, before = replicas[1:], term
		require.Equal(t, events.Completed, bed.OpenTerm(term, false).Status)
		heard := bed.Hear()
		heard.RequireScoredAs(college.Between("", term), model, term)
		require.Zero(t, heard.Repeats)
	}
}

func TestAReplicaThatLosesKafkaStandsAside(t *testing.T) {
	bed, first := testbed.SteppedClass(t)
	bed.ServeStepped(app.Options{NoMaintenance: true})

	first.Deployment.Kafka.Intercept = func(string, func() error) error { return errors.New("cut off") }
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(9), "T0", 0))
	bed.Settle()
	require.Equal(t, testbed.IDs(0, 1, 2, 3, 9), bed.Hear().Flagged)
}
