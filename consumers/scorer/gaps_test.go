package scorer_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/app"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/internal/testbed"
	"termrisk/live/query"
	"termrisk/student"
)

func TestRecordsThatExpiredUnreadStopScoringUntilAccepted(t *testing.T) {
	bed, replica := testbed.SteppedClass(t)
	topics := bed.Config.Topics
	replica.Stop()
	lost := &kgo.Record{Topic: topics.Of(student.Grades), Key: []byte("k"), Value: []byte(testbed.Grade(testbed.ID(8), "T0", 0))}
	bed.Produce(lost)
	bed.Expire(topics.Of(student.Grades))
	bed.Send(topics.Of(student.Grades), testbed.Grade(testbed.ID(9), "T0", 0))
	bed.ServeStepped(app.Options{NoMaintenance: true})

	gap := fmt.Sprintf("%s partition %d, offsets %d to %[3]d", topics.Of(student.Grades), lost.Partition, lost.Offset)
	require.Equal(t, []string{gap}, bed.AwaitGap().Gaps)
	bed.Class(16, "T1", "T2", func(n int) float64 { return 4 - testbed.ByNumber(n) })
	run := bed.OpenTerm("T2", true)
	require.Equal(t, events.Held, run.Status, "force does not override a gap")
	require.Contains(t, run.Detail, gap)
	require.Equal(t, testbed.IDs(0, 1, 2, 3), bed.Hear().Flagged, "nothing is scored meanwhile")
	bed.Send(topics.Control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, testbed.ID(0)))
	bed.Await(func(s *query.Status) bool { return s.Flagged == 3 && !bed.Snapshot().Mentions(testbed.ID(0)) }) // but an erasure does not wait

	bed.AcceptGaps()
	bed.Await(func(s *query.Status) bool { return *s.OpenTerm == "T2" && len(s.Gaps) == 0 })
	require.Equal(t, testbed.IDs(12, 13, 14, 15), bed.Hear().Flagged)

	// What was read before it expired is lost only with Redis, and that is a new gap.
	bed.Restore(nil, "")
	require.Contains(t, fmt.Sprint(bed.AwaitGap().Gaps), "offsets 0 to")
	require.Equal(t, testbed.IDs(12, 13, 14, 15), bed.Hear().Flagged)
}

func TestWhatExpiredBeforeTheDeploymentIsNoGap(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.SmallCollege)
	grades := bed.Config.Topics.Of(student.Grades)
	bed.CreateTopic(kafkaio.Topic{Name: grades, Partitions: 1})
	bed.Send(grades, "long gone")
	bed.Expire(grades)
	bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	require.Equal(t, events.Completed, bed.OpenTerm("T1", false).Status)
}

func TestATopicThatWasMadeAgainIsAGap(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	grades, admin := bed.Config.Topics.Of(student.Grades), kadm.NewClient(bed.Kafka)
	replica.Stop()
	_, err := admin.DeleteTopic(t.Context(), grades)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		_, err := bed.Deployment().Kafka.Partitions(t.Context(), grades)
		return err != nil
	}, testbed.Patience, testbed.Patience/1000)
	bed.Kafka.PurgeTopicsFromClient(grades)
	require.NoError(t, bed.Deployment().Kafka.Create(t.Context(), []kafkaio.Topic{{Name: grades}}))
	for range 20 { // past the old offsets, where only the topic's id can tell
		bed.Send(grades, testbed.Grade(testbed.ID(9), "T0", 0))
	}
	bed.Serve(nil)
	require.Contains(t, bed.AwaitGap().Gaps[0], "deleted and made again")
	bed.AcceptGaps()
	bed.Settle()
	require.Equal(t, testbed.IDs(0, 1, 2, 3, 9), bed.Hear().Flagged)
}
