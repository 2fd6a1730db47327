package kafkaio_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/kafkaio"
)

// answerFetch has the next fetch get no records of partition 0, and this high watermark.
func (c *cluster) answerFetch(highWatermark int64, batches []byte) {
	c.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind().(*kmsg.FetchResponse)
		response.Topics = []kmsg.FetchResponseTopic{{Topic: topic, Partitions: []kmsg.FetchResponseTopicPartition{
			{HighWatermark: highWatermark, LastStableOffset: highWatermark, RecordBatches: batches},
		}}}
		return response, nil, true
	})
}

func TestSilenceIsNotTheEnd(t *testing.T) {
	for name, fault := range map[string]func(*cluster){
		"throttled":                      func(c *cluster) { c.Throttle(kmsg.Fetch, 3, 5*time.Millisecond) },
		"a partition left out":           func(c *cluster) { c.Omit(kmsg.Fetch, 3) },
		"no records, but a later end":    func(c *cluster) { c.answerFetch(2, nil) },
		"no records and no offsets":      func(c *cluster) { c.answerFetch(-1, nil) },
		"an end before what was read":    func(c *cluster) { c.answerFetch(0, nil) },
		"only the stump of a long batch": func(c *cluster) { c.answerFetch(2, []byte{11: 200, 60: 0}) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, 1, 1)
			f := c.follow()
			c.write(0, "a")
			f.requireReads("0/0 a")
			c.write(0, "b")
			fault(c)
			f.requireReads("0/1 b")
		})
	}
}

func TestOnePartitionsEndIsNotAnothers(t *testing.T) {
	c := newCluster(t, 1, 3)
	f := c.follow()
	for n, want := range []string{"1/0 a", "1/1 a", "1/2 a"} { // whichever is asked for last
		c.write(1, "a")
		c.Omit(kmsg.Fetch, 1+n%2)
		f.requireReads(want)
	}
}

func TestABrokerThatNeverAnswersForAPartitionIsAnError(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.client.SetPatience(200 * time.Millisecond)
	c.Omit(kmsg.Fetch, 1000)
	fetches := c.count(kmsg.Fetch)
	_, err := c.follow().sync()
	require.ErrorContains(t, err, "topic partition 0: the broker gave no answer for it")
	require.Less(t, fetches.Load(), int32(10))
}

func TestANewLeadersLaggingHighWatermarkIsNotTheEnd(t *testing.T) {
	c := newCluster(t, 1, 1)
	f := c.follow()
	c.write(0, "a")
	f.requireReads("0/0 a")
	c.write(0, "acknowledged")
	c.elect(0)
	_, err := c.client.Partitions(t.Context(), topic)
	require.NoError(t, err)

	lagging := 3 // requests
	c.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind()
		switch response := response.(type) {
		case *kmsg.FetchResponse:
			response.Topics = []kmsg.FetchResponseTopic{{Topic: topic, Partitions: []kmsg.FetchResponseTopicPartition{{HighWatermark: 1, LastStableOffset: 1}}}}
		case *kmsg.ListOffsetsResponse:
			response.Topics = []kmsg.ListOffsetsResponseTopic{{Topic: topic, Partitions: []kmsg.ListOffsetsResponseTopicPartition{{ErrorCode: kerr.OffsetNotAvailable.Code}}}}
		default:
			return nil, nil, false
		}
		c.KeepControl()
		if lagging--; lagging == 0 {
			c.DropControl()
		}
		return response, nil, true
	})
	f.requireReads("0/1 acknowledged")
}

func TestReadingCostsOneRequestInTheUsualCase(t *testing.T) {
	c := newCluster(t, 1, 3)
	f := c.follow()
	c.write(0, "a")
	f.requireReads("0/0 a")
	c.elect(0)
	f.requireReads()

	var requests []string
	c.client.Intercept = func(operation string, call func() error) error {
		requests = append(requests, operation)
		return call()
	}
	f.requireReads()
	require.Equal(t, []string{"Fetch"}, requests)
}

func TestWhatAReplyLeavesOutIsAskedForAgain(t *testing.T) {
	for name, fault := range map[string]func(*cluster, kmsg.Key){
		"throttled": func(c *cluster, key kmsg.Key) { c.Throttle(key, 2, time.Millisecond) },
		"partial":   func(c *cluster, key kmsg.Key) { c.Omit(key, 2) },
	} {
		t.Run(name+" offsets", func(t *testing.T) {
			c := newCluster(t, 1, 2)
			c.write(1, "a", "b")
			fault(c, kmsg.ListOffsets)
			ends, err := c.client.Edges(t.Context(), c.partitions, kafkaio.End)
			require.NoError(t, err)
			require.Equal(t, kafkaio.Offsets{c.partitions[0]: 0, c.partitions[1]: 2}, ends)
		})
		t.Run(name+" topics", func(t *testing.T) {
			c := newCluster(t, 1, 2)
			fault(c, kmsg.Metadata)
			partitions, err := c.client.Partitions(t.Context(), topic)
			require.NoError(t, err)
			require.Equal(t, c.partitions, partitions)
		})
		t.Run(name+" settings", func(t *testing.T) {
			c := newCluster(t, 1, 1)
			require.NoError(t, c.CreateTopic("compacted", 1, kafkaio.KeepLatest))
			fault(c, kmsg.DescribeConfigs)
			retentions, err := c.client.Retentions(t.Context(), topic, "compacted")
			require.NoError(t, err)
			require.Equal(t, kafkaio.Retention{Compacted: true}, retentions["compacted"])
		})
	}
}

func TestATopicListedWithoutAllItsPartitionsIsAskedForAgain(t *testing.T) {
	c := newCluster(t, 1, 3)
	id := c.TopicInfo(topic).TopicID
	for _, listed := range [][]kmsg.MetadataResponseTopicPartition{{}, {{Partition: 0}, {Partition: 2}}, {{Partition: 0}, {Partition: 1}}} {
		c.ControlKey(kmsg.Metadata.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
			response := request.ResponseKind().(*kmsg.MetadataResponse)
			response.Topics = []kmsg.MetadataResponseTopic{{Topic: new(topic), TopicID: id, Partitions: listed}}
			return response, nil, len(request.(*kmsg.MetadataRequest).Topics) > 0
		})
		partitions, err := c.client.Partitions(t.Context(), topic)
		require.NoError(t, err)
		require.Equal(t, c.partitions, partitions)
	}
}

func TestABatchThatAReplyLeavesOutIsNeitherAcknowledgedNorSentAgain(t *testing.T) {
	c := newCluster(t, 1, 1)
	inTime := func(context.Context) (time.Time, error) { return time.Now().Add(time.Minute), nil }
	for _, guard := range []func(context.Context) (time.Time, error){nil, inTime} {
		w := c.client.NewWriter(c.partitions)
		w.Guard = guard
		w.Stored = func(kafkaio.Partition, int64, int) { t.Error("acknowledged") }
		c.Omit(kmsg.Produce, 1)
		w.Add(topic, &kafkaio.Message{Value: []byte("a")})
		require.ErrorContains(t, w.Flush(t.Context()), "topic partition 0: the broker did not say whether it stored the records")
	}
	c.follow().requireReads()
}
