package testbed

import (
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// KafkaFaults makes an embedded Kafka do what a real one does on a bad day. Faults count requests and
// not time, so one that is set in Client.Intercept strikes the request that follows.
type KafkaFaults struct {
	t       testing.TB
	cluster *kfake.Cluster
}

// NewKafkaFaults returns the faults of a cluster.
func NewKafkaFaults(t testing.TB, cluster *kfake.Cluster) KafkaFaults { return KafkaFaults{t, cluster} }

// KafkaFaults returns the faults of a bed from NewEmbedded.
func (b *Bed) KafkaFaults() KafkaFaults { return NewKafkaFaults(b.t, b.Embedded.Kafka) }

// Throttle answers the next requests of a kind with nothing but a throttle, as Kafka answers a fetch over its quota.
func (f KafkaFaults) Throttle(key kmsg.Key, requests int, length time.Duration) {
	for range requests {
		f.cluster.ControlKey(key.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
			response := request.ResponseKind()
			response.(kmsg.SetThrottleResponse).SetThrottle(int32(length.Milliseconds()))
			return response, nil, true
		})
	}
}

// Omit serves the next requests of a kind as if they had not asked for their last partition or, if they
// name none, their last topic. It takes Fetch, ListOffsets, Produce, OffsetForLeaderEpoch, Metadata and DescribeConfigs.
func (f KafkaFaults) Omit(key kmsg.Key, requests int) {
	f.cluster.ControlKey(key.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if requests > 0 && omitLast(request) {
			requests--
		}
		if requests == 0 {
			f.cluster.DropControl()
		}
		return nil, nil, false
	})
}

// DropWrites serves requests to produce as if they had no records for a topic, until it is ended. That is how
// it looks when the topic's broker fails, and the others do not. It reports whether it has struck.
func (f KafkaFaults) DropWrites(topic string) (hasStruck func() bool, end func()) {
	var struck, ended atomic.Bool
	f.cluster.ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if ended.Load() {
			f.cluster.DropControl()
			return nil, nil, false
		}
		produce := request.(*kmsg.ProduceRequest)
		asked := len(produce.Topics)
		produce.Topics = slices.DeleteFunc(produce.Topics, func(t kmsg.ProduceRequestTopic) bool { return t.Topic == topic })
		struck.CompareAndSwap(false, len(produce.Topics) < asked)
		return nil, nil, false
	})
	return struck.Load, func() { ended.Store(true) }
}

func omitLast(request kmsg.Request) (omitted bool) {
	fields := reflect.ValueOf(request).Elem()
	asked := fields.FieldByName("Topics")
	if !asked.IsValid() {
		asked = fields.FieldByName("Resources")
	}
	if asked.Len() == 0 {
		return false
	}
	if partitions := asked.Index(asked.Len() - 1).FieldByName("Partitions"); partitions.IsValid() && partitions.Len() > 1 {
		asked = partitions
	}
	asked.SetLen(asked.Len() - 1)
	return true
}

// Truncate is an unclean election: the partition gets a new leader epoch and loses its records from an
// offset on, which must be the first of a batch and outside any transaction. It returns once that is so.
func (f KafkaFaults) Truncate(topic string, partition int32, offset int64) {
	f.t.Helper()
	const marker = "truncate"
	cut := false
	// A control function is the only code of ours that runs while the cluster is still.
	f.cluster.ControlKey(kmsg.DescribeGroups.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if !slices.Contains(request.(*kmsg.DescribeGroupsRequest).Groups, marker) {
			return nil, nil, false
		}
		cut = cutLog(f.log(topic, partition), offset)
		return request.ResponseKind(), nil, true
	})
	client, err := kgo.NewClient(kgo.SeedBrokers(f.cluster.ListenAddrs()[0]))
	require.NoError(f.t, err)
	defer client.Close()
	_, err = client.SeedBrokers()[0].Request(f.t.Context(), &kmsg.DescribeGroupsRequest{Groups: []string{marker}})
	require.NoError(f.t, err)
	require.True(f.t, cut, "no batch of %s partition %d starts at %d", topic, partition, offset)
}

// log finds kfake's record of a partition. It has no call that cuts a log's end, so this reaches into its fields.
func (f KafkaFaults) log(topic string, partition int32) reflect.Value {
	topics := field(field(reflect.ValueOf(f.cluster).Elem(), "data"), "tps")
	return topics.MapIndex(reflect.ValueOf(topic)).MapIndex(reflect.ValueOf(partition)).Elem()
}

func cutLog(log reflect.Value, offset int64) (found bool) {
	segments := field(log, "segments")
	for s := range segments.Len() {
		batches := field(segments.Index(s), "index")
		for b := range batches.Len() {
			if field(batches.Index(b), "firstOffset").Int() != offset {
				continue
			}
			batches.SetLen(b)
			segments.SetLen(s + 1)
			field(log, "highWatermark").SetInt(offset)
			field(log, "lastStableOffset").SetInt(offset)
			field(log, "epoch").SetInt(field(log, "epoch").Int() + 1)
			return true
		}
	}
	return false
}

// field returns an unexported field in a form that can be set.
func field(of reflect.Value, name string) reflect.Value {
	f := of.FieldByName(name)
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}
