package chaos

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"termrisk/internal/testbed"
	"termrisk/internal/testbed/servers"
	"termrisk/live/query"
	"termrisk/student"
)

// It is not parallel, as the other tests share the brokers.
func TestBrokerRestarts(t *testing.T) {
	c := newCollege(t, servers.StartRedis(t, servers.RedisConfig{}).Address, 0)
	c.serve()
	turn := 0
	heard := c.live(func(p *phase) {
		turn++
		if p.term == "" {
			return
		}
		c.atAnyStage(p)
		victim := brokers[turn/2%2]
		if victim == brokers[1] {
			require.NoError(t, victim.Signal(syscall.SIGKILL))
		}
		require.NoError(t, victim.Stop())
		require.NoError(t, victim.Start())
	})
	c.requireUndisturbed(heard)
	t.Log("repeats:", heard.Repeats)
}

func TestLeadersMoveAndPartitionsAreAdded(t *testing.T) {
	t.Parallel()
	c := newCollege(t, servers.StartRedis(t, servers.RedisConfig{}).Address, 0)
	c.env = []string{"TERMRISK_KAFKA_REPLICATION=1"}
	c.serve()
	admin := kadm.NewClient(c.Kafka)
	topics := c.Config.Topics
	heard := c.live(func(p *phase) {
		listed, err := admin.ListTopics(t.Context(), topics.Of(student.Enrolment), topics.Of(student.Grades), topics.Of(student.Attendance), topics.Control, topics.Journal, topics.Changes, topics.Scores)
		require.NoError(t, err)
		var moves kadm.AlterPartitionAssignmentsReq
		listed.EachPartition(func(d kadm.PartitionDetail) { moves.Assign(d.Topic, d.Partition, []int32{3 - d.Leader}) })
		c.atAnyStage(p)
		moved, err := admin.AlterPartitionAssignments(t.Context(), moves)
		require.NoError(t, err)
		require.NoError(t, moved.Error())
		servers.Until(t, testbed.Patience, func() bool {
			moving, err := admin.ListPartitionReassignments(t.Context(), listed.TopicsSet())
			return err == nil && len(moving) == 0
		})
		added, err := admin.CreatePartitions(t.Context(), 1, topics.Of(student.Attendance), topics.Of(student.Grades))
		require.NoError(t, err)
		require.NoError(t, added.Error())
		c.Kafka.ForceMetadataRefresh()
	})
	c.requireUndisturbed(heard)
	t.Log("repeats:", heard.Repeats)
}

func TestARebuildFromCompactedInput(t *testing.T) {
	t.Parallel()
	redis := servers.StartRedis(t, servers.RedisConfig{})
	c := newCollege(t, redis.Address, 0)
	grades := c.Config.Topics.Of(student.Grades)
	_, err := kadm.NewClient(c.Kafka).CreateTopic(t.Context(), 1, 1, map[string]*string{
		"cleanup.policy": new("compact"), "segment.ms": new("100"), "min.cleanable.dirty.ratio": new("0.001"),
	}, grades)
	require.NoError(t, err)
	c.serve()
	c.live(func(*phase) {})
	servers.Until(t, testbed.Patience, func() bool { // the newest segment is never compacted, so roll it with a record that changes nothing
		c.Send(grades, `{"student_id":"nobody","term":"T0","course":"C","deleted":true}`)
		records := c.Read(grades)
		return int64(len(records)) < records[len(records)-1].Offset-students/4
	})
	require.NoError(t, redis.FlushAll(t.Context()).Err())
	c.Await(func(s *query.Status) bool { return s.Lag == 0 })
	c.requireUndisturbed(c.Hear())
}
