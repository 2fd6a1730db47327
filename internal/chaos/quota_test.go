package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/connection"
	"termrisk/internal/kafkaio"
	"termrisk/internal/testbed"
	"termrisk/internal/testbed/servers"
	"termrisk/live/query"
	"termrisk/state"
)

// quota gives termrisk 1% of a thread on each broker. A test that sets it is not parallel, as the others share the brokers.
type quota struct {
	t     *testing.T
	admin *kadm.Client
	hog   *kgo.Client
}

func setQuota(t *testing.T) *quota {
	q := &quota{t: t, admin: kadm.NewClient(newKgo(t)), hog: newKgo(t, kgo.ClientID(clientID))}
	q.alter(kadm.AlterClientQuotaOp{Key: "request_percentage", Value: 1})
	t.Cleanup(q.lift)
	return q
}

func (q *quota) lift() { q.alter(kadm.AlterClientQuotaOp{Key: "request_percentage", Remove: true}) }

func (q *quota) alter(op kadm.AlterClientQuotaOp) {
	entry := kadm.AlterClientQuotaEntry{Entity: kadm.ClientQuotaEntity{{Type: "client-id", Name: new(clientID)}}, Ops: []kadm.AlterClientQuotaOp{op}}
	altered, err := q.admin.AlterClientQuotas(context.WithoutCancel(q.t.Context()), []kadm.AlterClientQuotaEntry{entry})
	require.NoError(q.t, err)
	require.NoError(q.t, altered[0].Err)
}

// useUp returns once both brokers throttle.
func (q *quota) useUp() {
	const enough = 200 // milliseconds
	ctx, cancel := context.WithTimeout(q.t.Context(), testbed.Patience)
	defer cancel()
	for id := range brokers {
		for throttle := int32(0); throttle < enough; {
			response, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, q.hog.Broker(id+1))
			require.NoError(q.t, err)
			throttle = response.ThrottleMillis
		}
	}
}

// squeeze makes the quota so small for a while that every fetch is throttled, and not only some.
func (q *quota) squeeze(length time.Duration) (eased <-chan struct{}) {
	q.alter(kadm.AlterClientQuotaOp{Key: "request_percentage", Value: 0.001})
	q.useUp()
	done := make(chan struct{})
	time.AfterFunc(length, func() {
		defer close(done)
		q.alter(kadm.AlterClientQuotaOp{Key: "request_percentage", Value: 1})
	})
	return done
}

// run runs a command of the binary to its end.
func (c *college) run(args ...string) []byte {
	ctx, cancel := context.WithTimeout(c.t.Context(), testbed.Patience)
	defer cancel()
	output, err := exec.CommandContext(ctx, binary, append(args, "--config", c.ConfigPath)...).CombinedOutput()
	require.NoError(c.t, err, "%v: %s", args, output)
	return output
}

func TestUnderAQuotaNoPastTermIsOpenedAndStatusShowsTheOpenOne(t *testing.T) {
	c := newCollege(t, servers.StartRedis(t, servers.RedisConfig{}).Address, 0)
	c.createFeeds()
	c.Class(16, "T0", "T1", testbed.ByNumber)
	c.Class(16, "T1", "T2", testbed.ByNumber)
	q := setQuota(t)
	q.useUp()
	service := c.serve()
	c.Send(c.Config.Topics.Control, `{"action":"open_term","term":"T2"}`)
	runs := newKgo(t, kgo.ConsumeTopics(c.Config.Topics.Runs))
	ctx, cancel := context.WithTimeout(t.Context(), 2*testbed.Patience)
	defer cancel()
	require.NoError(t, runs.PollFetches(ctx).Err())

	eased := q.squeeze(10 * time.Second)
	var status query.Status
	require.NoError(t, json.Unmarshal(c.run("status", "--json"), &status))
	<-eased
	require.Equal(t, new("T2"), status.OpenTerm)

	require.NotContains(t, service.Output(), "standing aside")

	q.lift()
	c.Settle()
	heard := c.Hear()
	require.Equal(t, testbed.IDs(0, 1, 2), heard.Flagged)
	require.Len(t, heard.Changes, 3)
	for _, change := range heard.Changes {
		require.Equal(t, "T2", change.Term)
	}
}

func (c *college) createFeeds() {
	for _, topic := range c.Config.Topics.Feeds() {
		_, err := kadm.NewClient(c.Kafka).CreateTopic(c.t.Context(), 1, 1, map[string]*string{"retention.ms": new("-1")}, topic)
		require.NoError(c.t, err)
	}
}

func TestBothClientsReadTheSameUnderAQuotaAbortsAndMovingLeaders(t *testing.T) {
	topic := "peers-" + state.NewToken()
	kafka, err := kafkaio.Connect(t.Context(), connection.Kafka{Brokers: []string{servers.Address(brokers[0].Port)}})
	require.NoError(t, err)
	defer kafka.Close()
	require.NoError(t, kafka.Create(t.Context(), []kafkaio.Topic{{Name: topic, Partitions: 3}}))
	r := newReaders(t, kafka, topic)
	producer := newKgo(t, kgo.TransactionalID(topic), kgo.DefaultProduceTopic(topic))
	q := setQuota(t)
	for round := range 2 {
		for _, commit := range []bool{false, true, false, true} {
			require.NoError(t, producer.BeginTransaction())
			var records []*kgo.Record
			for n := range 50 {
				records = append(records, &kgo.Record{Key: fmt.Append(nil, n), Value: fmt.Append(nil, round, commit, n)})
			}
			require.NoError(t, producer.ProduceSync(t.Context(), records...).FirstErr())
			require.NoError(t, producer.EndTransaction(t.Context(), kgo.TransactionEndTry(commit)))
		}
		servers.Until(t, testbed.Patience, func() bool { // markers are written after the commit returns
			stable, stableErr := q.admin.ListCommittedOffsets(t.Context(), topic)
			ends, endErr := q.admin.ListEndOffsets(t.Context(), topic)
			return stableErr == nil && endErr == nil && fmt.Sprint(stable.KOffsets()) == fmt.Sprint(ends.KOffsets())
		})
		if round == 0 {
			q.useUp()
		} else {
			swapLeaders(t, q.admin, topic)
		}
		r.requireSame(100)
	}
}

// swapLeaders has each partition's follower elected.
func swapLeaders(t *testing.T, admin *kadm.Client, topic string) {
	listed, err := admin.ListTopics(t.Context(), topic)
	require.NoError(t, err)
	var moves kadm.AlterPartitionAssignmentsReq
	listed.EachPartition(func(d kadm.PartitionDetail) { moves.Assign(topic, d.Partition, []int32{3 - d.Leader, d.Leader}) })
	moved, err := admin.AlterPartitionAssignments(t.Context(), moves)
	require.NoError(t, err)
	require.NoError(t, moved.Error())
	elected, err := admin.ElectLeaders(t.Context(), kadm.ElectPreferredReplica, listed.TopicsSet())
	require.NoError(t, err)
	require.Len(t, elected[topic], len(listed[topic].Partitions))
	for _, result := range elected[topic] {
		require.NoError(t, result.Err)
	}
}
