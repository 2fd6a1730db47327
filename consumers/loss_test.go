package consumers_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/consumers"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/internal/testbed"
	"termrisk/student"
)

// expire deletes all that a topic holds, as retention would.
func expire(t *testing.T, bed *testbed.Bed, topic string) {
	t.Helper()
	admin := kadm.NewClient(bed.Kafka)
	ends, err := admin.ListEndOffsets(t.Context(), topic)
	require.NoError(t, err)
	deleted, err := admin.DeleteRecords(t.Context(), ends.Offsets())
	require.NoError(t, err)
	require.NoError(t, deleted.Error())
}

func awaitGap(bed *testbed.Bed) *consumers.Status {
	return bed.Await(func(s *consumers.Status) bool { return len(s.Gaps) > 0 })
}

func acceptGaps(t *testing.T, bed *testbed.Bed) {
	t.Helper()
	gaps, err := bed.Deployment().AcceptGaps(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, gaps)
}

func TestRecordsThatExpiredUnreadStopScoringUntilAccepted(t *testing.T) {
	bed, replica := openCollege(t)
	topics := bed.Config.Topics
	replica.Stop()
	lost := &kgo.Record{Topic: topics.Of(student.Grades), Key: []byte("k"), Value: []byte(testbed.Grade(id(8), "T0", 0))}
	bed.Produce(lost)
	expire(t, bed, topics.Of(student.Grades))
	bed.Send(topics.Of(student.Grades), testbed.Grade(id(9), "T0", 0))
	bed.Serve(nil)

	gap := fmt.Sprintf("%s partition %d, offsets %d to %[3]d", topics.Of(student.Grades), lost.Partition, lost.Offset)
	require.Equal(t, []string{gap}, awaitGap(bed).Gaps)
	bed.Class(16, "T1", "T2", func(n int) float64 { return 4 - byNumber(n) })
	run := bed.OpenTerm("T2", true)
	require.Equal(t, events.Held, run.Status, "force does not override a gap")
	require.Contains(t, run.Detail, gap)
	require.Equal(t, ids(0, 1, 2, 3), bed.Hear().Flagged, "nothing is scored meanwhile")
	bed.Send(topics.Control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, id(0)))
	bed.Await(func(s *consumers.Status) bool { return s.Flagged == 3 && !bed.Snapshot().Mentions(id(0)) }) // but an erasure does not wait

	acceptGaps(t, bed)
	bed.Await(func(s *consumers.Status) bool { return *s.OpenTerm == "T2" && len(s.Gaps) == 0 })
	require.Equal(t, ids(12, 13, 14, 15), bed.Hear().Flagged)

	// What was read before it expired is lost only with Redis, and that is a new gap.
	bed.Restore(nil, "")
	require.Contains(t, fmt.Sprint(awaitGap(bed).Gaps), "offsets 0 to")
	require.Equal(t, ids(12, 13, 14, 15), bed.Hear().Flagged)
}

func TestWhatExpiredBeforeTheDeploymentIsNoGap(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.SmallCollege)
	grades := bed.Config.Topics.Of(student.Grades)
	_, err := kadm.NewClient(bed.Kafka).CreateTopic(t.Context(), 1, 1, nil, grades)
	require.NoError(t, err)
	bed.Send(grades, "long gone")
	expire(t, bed, grades)
	bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Class(16, "T0", "T1", byNumber)
	require.Equal(t, events.Completed, bed.OpenTerm("T1", false).Status)
}

func TestATopicThatWasMadeAgainIsAGap(t *testing.T) {
	bed, replica := openCollege(t)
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
		bed.Send(grades, testbed.Grade(id(9), "T0", 0))
	}
	bed.Serve(nil)
	require.Contains(t, awaitGap(bed).Gaps[0], "deleted and made again")
	acceptGaps(t, bed)
	bed.Settle()
	require.Equal(t, ids(0, 1, 2, 3, 9), bed.Hear().Flagged)
}

func TestSequencesOutliveTheChangesTopicButNotRedisToo(t *testing.T) {
	bed, replica := openCollege(t)
	topics := bed.Config.Topics
	bed.Settle()
	replica.Stop()
	expire(t, bed, topics.Changes)
	bed.Serve(nil)
	bed.Send(topics.Of(student.Grades), testbed.Grade(id(0), "T0", 4))
	bed.Settle()
	changes := bed.Read(topics.Changes)
	require.Len(t, changes, 1)
	require.Contains(t, string(changes[0].Value), `"sequence":2,"change":"cleared"`)

	bed.Restore(nil, "")
	require.Contains(t, awaitGap(bed).Gaps[0], topics.Changes)
	require.Len(t, bed.Read(topics.Changes), 1)
}

func TestErasuresAndRunsOutliveTheControlTopic(t *testing.T) {
	bed, replica := openCollege(t)
	topics := bed.Config.Topics
	bed.Send(topics.Control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, id(0)))
	bed.Settle()
	replica.Stop()
	expire(t, bed, topics.Control)
	bed.Restore(nil, "")
	bed.Serve(nil)
	awaitGap(bed)
	acceptGaps(t, bed)
	require.Equal(t, "T1", *bed.Settle().OpenTerm)
	require.Equal(t, ids(1, 2, 3), bed.Hear().Flagged)
	require.False(t, bed.Snapshot().Mentions(id(0)))
}

func TestAStaleScoreFromElsewhereIsPutRight(t *testing.T) {
	bed, _ := openCollege(t)
	right := bed.Hear().Scores[id(0)]
	bed.Produce(&kgo.Record{Topic: bed.Config.Topics.Scores, Key: []byte(id(0)), Value: []byte(`{"hazard":0.999}`)})
	require.Eventually(t, func() bool { return bed.Hear().Scores[id(0)].Hazard == right.Hazard }, testbed.Patience, testbed.Patience/200)
	require.Len(t, bed.Hear().Changes, 4)
}
