package membership_test

import (
	"errors"
	"strings"
	"sync/atomic"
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

// It runs on the real loops, since stepped consumers read every partition whoever owns it.
func TestAReplicaThatLosesKafkaStandsAside(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.SmallCollege)
	model := testbed.SmallModel(t, bed.Config.Rules, 0)
	first := bed.NewReplica(app.Options{Model: model, NoMaintenance: true})
	var isCutOff atomic.Bool
	first.Deployment.Kafka.Intercept = func(_ string, call func() error) error {
		if isCutOff.Load() {
			return errors.New("cut off")
		}
		return call()
	}
	bed.Run(first.Run)
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	bed.OpenTerm("T1", false)
	bed.Serve(model)

	isCutOff.Store(true)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(9), "T0", 0))
	bed.Settle()
	require.Equal(t, testbed.IDs(0, 1, 2, 3, 9), bed.Hear().Flagged)
}
