package kafkaio

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/internal/connection"
)

func start(t *testing.T, compression string) (*kfake.Cluster, *Client) {
	t.Helper()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.SeedTopics(7, "topic"))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	client, err := Connect(t.Context(), connection.Kafka{Brokers: cluster.ListenAddrs(), Compression: compression})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return cluster, client
}

func readAll(t *testing.T, client *Client) map[string]string {
	t.Helper()
	ends, err := client.TopicEdges(t.Context(), End, "topic")
	require.NoError(t, err)
	read := map[string]string{}
	require.NoError(t, client.NewReader().ReadTo(t.Context(), Offsets{}, ends, func(p Partition, m *Message) error {
		read[string(m.Key)] += fmt.Sprint(p.Index, m.Value == nil, len(m.Value), m.Headers, m.Time)
		return nil
	}))
	return read
}

// kgo partitions as Kafka's Java client does, and is an independent writer of the same format.
func TestWritesWhatAnotherClientWouldInEveryCompression(t *testing.T) {
	for name, codec := range codecs {
		theirCluster, theirs := start(t, "none")
		producer, err := kgo.NewClient(kgo.SeedBrokers(theirCluster.ListenAddrs()...), kgo.ProducerBatchCompression(codec))
		require.NoError(t, err)
		_, ours := start(t, name)
		w, err := ours.TopicWriter(t.Context(), "topic")
		require.NoError(t, err)

		var records []*kgo.Record
		for n := range 600 {
			key, at := fmt.Append(nil, "student ", n%200), time.UnixMilli(1.7e12+int64(n%7))
			value := [][]byte{nil, {}, bytes.Repeat([]byte("x"), 30_000)}[n%3] // several batches a partition
			w.Add("topic", &Message{Key: key, Value: value, Time: at.UnixNano(), Headers: []Header{{Key: "h", Value: key}}})
			records = append(records, &kgo.Record{Topic: "topic", Key: key, Value: value, Timestamp: at, Headers: []kgo.RecordHeader{{Key: "h", Value: key}}})
		}
		require.NoError(t, w.Flush(t.Context()))
		require.NoError(t, producer.ProduceSync(t.Context(), records...).FirstErr())
		producer.Close()
		want := readAll(t, theirs)
		require.Len(t, want, 200)
		require.Equal(t, want, readAll(t, ours), name)
	}
}

func TestFollowsALeaderThatMoves(t *testing.T) {
	cluster, client := start(t, "none")
	w, err := client.TopicWriter(t.Context(), "topic")
	require.NoError(t, err)
	for n := range 30 {
		cluster.ShufflePartitionLeaders()
		w.Add("topic", &Message{Key: fmt.Append(nil, n), Time: time.Now().UnixNano()})
		require.NoError(t, w.Flush(t.Context()))
	}
	require.Len(t, readAll(t, client), 30)
}

func encodedBatch() []byte {
	w := (&Client{}).NewWriter([]Partition{{Topic: "topic"}})
	w.Add("topic", &Message{Key: []byte("key"), Value: []byte("value"), Headers: []Header{{Key: "h"}}})
	return w.encode(w.topics["topic"].queues[0][0])
}

func TestAFlippedByteIsAnErrorAndACutOffBatchIsNot(t *testing.T) {
	u := newUnpacker()
	batch := encodedBatch()
	visits := 0
	each := func(data []byte) (int64, error) {
		return u.Each(&Fetched{batches: data}, func(*Message) error { visits++; return nil })
	}
	next, err := each(append(bytes.Clone(batch), batch[:40]...))
	require.NoError(t, err)
	require.Equal(t, []int{1, 1}, []int{int(next), visits})

	batch[len(batch)-6] ^= 1
	_, err = each(batch)
	require.ErrorContains(t, err, "checksum")
	require.Equal(t, 1, visits)
}

func FuzzBatches(f *testing.F) {
	f.Add(encodedBatch())
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) > crcEnd { // or nothing would get past the checksum
			data = bytes.Clone(data)
			finishBatch(data)
		}
		u := newUnpacker()
		next, _ := u.Each(&Fetched{From: 5, batches: data}, func(m *Message) error {
			require.GreaterOrEqual(t, m.Offset, int64(5))
			return nil
		})
		require.GreaterOrEqual(t, next, int64(5))
	})
}
