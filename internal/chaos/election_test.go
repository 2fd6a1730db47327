package chaos

import (
	"context"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/kafkaio"
	"termrisk/internal/testbed"
	"termrisk/internal/testbed/servers"
	"termrisk/student"
)

// pair is a topic of one partition on brokers 2 and 3. Broker 1 cannot take part, as the controller must stay up.
// Its requests go to the controller alone, since one to a frozen broker would hang.
type pair struct {
	*college
	topic      string
	third      *servers.Broker
	controller *kgo.Broker
}

func (c *college) newPair(topic string) *pair {
	port := servers.FreePort()
	properties := append(slices.Clone(brokers[1].Properties), "node.id=3", "listeners=PLAINTEXT://"+servers.Address(port))
	p := &pair{college: c, topic: topic, third: &servers.Broker{Dir: c.t.TempDir(), Port: port, Properties: properties}, controller: c.Kafka.SeedBrokers()[0]}
	c.t.Cleanup(func() { // the other tests expect two brokers
		_ = brokers[1].Signal(syscall.SIGCONT)
		_ = p.third.Signal(syscall.SIGKILL)
		_, err := p.controller.Request(context.WithoutCancel(c.t.Context()), &kmsg.UnregisterBrokerRequest{BrokerID: 3})
		require.NoError(c.t, err)
	})
	require.NoError(c.t, p.third.Start())
	var move kadm.AlterPartitionAssignmentsReq
	move.Assign(topic, 0, []int32{2, 3})
	servers.Until(c.t, testbed.Patience, func() bool {
		moved, err := kadm.NewClient(c.Kafka).AlterPartitionAssignments(c.t.Context(), move)
		return err == nil && moved.Error() == nil
	})
	p.await(2, 2, 3)
	return p
}

// await waits for a leader and these replicas in sync.
func (p *pair) await(leader int32, inSync ...int32) {
	p.t.Helper()
	servers.Until(p.t, testbed.Patience, func() bool {
		request := &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &p.topic}}}
		response, err := request.RequestWith(p.t.Context(), p.controller)
		require.NoError(p.t, err)
		partition := response.Topics[0].Partitions[0]
		slices.Sort(partition.ISR)
		return partition.Leader == leader && (inSync == nil || slices.Equal(partition.ISR, inSync))
	})
}

func (p *pair) electUncleanly() {
	request := kmsg.NewPtrElectLeadersRequest()
	request.ElectionType = int8(kadm.ElectLiveReplica)
	request.Topics = []kmsg.ElectLeadersRequestTopic{{Topic: p.topic, Partitions: []int32{0}}}
	servers.Eventually(p.t, testbed.Patience, func() error {
		response, err := request.RequestWith(p.t.Context(), p.controller)
		require.NoError(p.t, err)
		return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
	})
}

// grade sends each of some students a grade.
func (p *pair) grade(points float64, students ...int) {
	w, err := p.Deployment().Kafka.TopicWriter(p.t.Context(), p.topic)
	require.NoError(p.t, err)
	for _, id := range testbed.IDs(students...) {
		w.Add(p.topic, &kafkaio.Message{Value: []byte(testbed.Grade(id, "T0", points)), Time: time.Now().UnixNano()})
	}
	require.NoError(p.t, w.Flush(p.t.Context()))
}

// It is not parallel, as the other tests share the brokers.
func TestAnUncleanElectionWhileTermriskIsStopped(t *testing.T) {
	c := newCollege(t, servers.StartRedis(t, servers.RedisConfig{}).Address, 0)
	grades := c.Config.Topics.Of(student.Grades)
	c.createFeeds()
	c.Class(16, "T0", "T1", testbed.ByNumber)
	service := c.serve()
	c.OpenTerm("T1", false)
	p := c.newPair(grades)
	r := newReaders(t, c.Deployment().Kafka, grades)
	r.requireSame(16)

	require.NoError(t, p.third.Signal(syscall.SIGKILL)) // a frozen one may yet be sent the answer to its last fetch
	p.await(2, 2)
	p.grade(3.9, 14, 15) // only broker 2 has these
	r.requireSame(2)
	c.Settle()
	require.Zero(t, service.End(syscall.SIGTERM))

	require.NoError(t, brokers[1].Signal(syscall.SIGSTOP))
	p.await(-1)
	require.NoError(t, p.third.Start())
	p.electUncleanly()
	p.await(3, 3)
	require.NoError(t, brokers[1].Signal(syscall.SIGCONT))
	p.await(3, 2, 3)
	p.grade(0, 8, 9) // at the same offsets

	theirs, loss := r.readTheirs(2)
	require.NotNil(t, loss, "franz-go read %v", theirs)
	require.Equal(t, []int64{16, 18}, []int64{loss.ResetTo, loss.ConsumedTo})
	_, err := r.readOurs()
	require.ErrorIs(t, err, kafkaio.ErrTruncated)
	require.ErrorContains(t, err, "offsets 16 to 17 are gone")
	r.at[r.at.Partitions()[0]] = loss.ResetTo
	ours, err := r.readOurs()
	require.NoError(t, err)
	require.Equal(t, theirs, ours)

	service.Start()
	require.Equal(t, []string{grades + " partition 0, offsets 16 to 17 (the log was cut back)"}, c.AwaitGap().Gaps)
	c.AcceptGaps()
	c.Settle()
	require.Equal(t, testbed.IDs(0, 1, 2, 8, 9), c.Hear().Flagged)
}
