package kafkaio_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/connection"
	"termrisk/internal/kafkaio"
	"termrisk/internal/testbed"
)

const topic = "topic"

// cluster is an embedded Kafka with one topic, our client, and another that writes.
type cluster struct {
	*kfake.Cluster
	testbed.KafkaFaults
	t          *testing.T
	client     *kafkaio.Client
	partitions []kafkaio.Partition
	producer   *kgo.Client
}

func newCluster(t *testing.T, brokers int, partitions int32) *cluster {
	t.Parallel()
	fake, err := kfake.NewCluster(kfake.NumBrokers(brokers), kfake.SeedTopics(partitions, topic))
	require.NoError(t, err)
	t.Cleanup(fake.Close)
	c := &cluster{Cluster: fake, KafkaFaults: testbed.NewKafkaFaults(t, fake), t: t}
	c.client, err = kafkaio.Connect(t.Context(), connection.Kafka{Brokers: fake.ListenAddrs(), Compression: "none"})
	require.NoError(t, err)
	t.Cleanup(c.client.Close)
	c.partitions, err = c.client.Partitions(t.Context(), topic)
	require.NoError(t, err)
	c.producer = c.kgo(kgo.DisableIdempotentWrite())
	return c
}

func (c *cluster) kgo(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(c.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerLinger(0), kgo.MetadataMinAge(10*time.Millisecond), kgo.RetryBackoffFn(func(int) time.Duration { return 10 * time.Millisecond }))...)
	require.NoError(c.t, err)
	c.t.Cleanup(client.Close)
	return client
}

// write sends each value in a batch of its own.
func (c *cluster) write(partition int32, values ...string) {
	for _, value := range values {
		require.NoError(c.t, c.producer.ProduceSync(c.t.Context(), &kgo.Record{Topic: topic, Partition: partition, Value: []byte(value)}).FirstErr())
	}
}

// elect is a clean election of partition 0's leader.
func (c *cluster) elect(broker int32) { require.NoError(c.t, c.MoveTopicPartition(topic, 0, broker)) }

// count counts the requests of a kind from now on.
func (c *cluster) count(key kmsg.Key) *atomic.Int32 {
	var requests atomic.Int32
	c.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		requests.Add(1)
		return nil, nil, false
	})
	return &requests
}

// follower reads as the journal does.
type follower struct {
	*cluster
	reader *kafkaio.Reader
	at     kafkaio.Offsets
}

func (c *cluster) follow() *follower {
	f := &follower{cluster: c, reader: c.client.NewReader(), at: kafkaio.Offsets{}}
	for _, p := range c.partitions {
		f.at[p] = 0
	}
	return f
}

func describe(partition int32, offset int64, value []byte) string {
	return fmt.Sprintf("%d/%d %s", partition, offset, value)
}

// sync reads until Advance says that there is no more.
func (f *follower) sync() (read []string, err error) {
	for moved := true; moved && err == nil; {
		moved, err = f.reader.Advance(f.t.Context(), f.at, func(p kafkaio.Partition, m *kafkaio.Message) error {
			read = append(read, describe(p.Index, m.Offset, m.Value))
			return nil
		})
	}
	return read, err
}

func (f *follower) requireReads(want ...string) {
	f.t.Helper()
	read, err := f.sync()
	require.NoError(f.t, err)
	require.ElementsMatch(f.t, want, read)
}
