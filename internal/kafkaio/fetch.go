package kafkaio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/loop"
)

// fetchBytes bounds the memory of a reader. A batch that is larger still comes whole.
const fetchBytes = 8 << 20

// Fetched is what one partition gave.
type Fetched struct {
	Partition Partition
	From      int64
	Stable    int64
	// OutOfRange means that the partition does not have From: it expired, or the log was cut back.
	OutOfRange bool

	batches []byte
	aborted []kmsg.FetchResponseTopicPartitionAbortedTransaction
}

// Empty reports whether nothing came, not even a marker.
func (f *Fetched) Empty() bool { return len(f.batches) == 0 && !f.OutOfRange }

// Reader reads committed records. It reuses its buffers, so it is not safe for concurrent use.
type Reader struct {
	client  *Client
	buffers [][]byte // one a broker
	turn    int
	unpacker
}

// NewReader returns a reader.
func (c *Client) NewReader() *Reader { return &Reader{client: c, unpacker: newUnpacker()} }

// Fetch reads from each partition at its offset; the result is valid until the next Fetch. If there
// is nothing, it waits at each broker in turn, so partitions that wait should share a leader.
func (r *Reader) Fetch(ctx context.Context, from Offsets, wait time.Duration) (fetched []Fetched, err error) {
	partitions := from.Partitions()
	r.turn++
	if len(partitions) > 0 { // a broker fills a response in the order asked, so take turns to be first
		first := r.turn % len(partitions)
		partitions = slices.Concat(partitions[first:], partitions[:first])
	}
	err = r.client.rerouting(ctx, partitions, func() error {
		fetched = nil
		for i, group := range r.client.ByLeader(partitions) {
			if i == len(r.buffers) {
				r.buffers = append(r.buffers, nil)
			}
			e := &exchange{broker: group.Broker, request: fetchRequest(group, from, wait, fetchBytes), buffer: r.buffers[i]}
			r.buffers[i] = nil
			more, err := r.client.fetch(ctx, e, group, from)
			if err != nil {
				return err
			}
			fetched = append(fetched, more...)
			r.buffers[i] = e.buffer
		}
		return nil
	})
	return fetched, err
}

func fetchRequest(group BrokerPartitions, from Offsets, wait time.Duration, maxBytes int32) *kmsg.FetchRequest {
	request := kmsg.NewPtrFetchRequest()
	request.ReplicaID = -1
	request.IsolationLevel = readCommitted
	request.SessionEpoch = -1
	request.MinBytes, request.MaxBytes = 1, maxBytes
	request.MaxWaitMillis = int32(wait.Milliseconds())
	asked := kmsg.NewFetchRequestTopicPartition()
	asked.PartitionMaxBytes = maxBytes
	for _, run := range group.topics() {
		topic := kmsg.FetchRequestTopic{Topic: run[0].Topic}
		for _, p := range run {
			asked.Partition, asked.FetchOffset = p.Index, from[p]
			topic.Partitions = append(topic.Partitions, asked)
		}
		request.Topics = append(request.Topics, topic)
	}
	return request
}

func (c *Client) fetch(ctx context.Context, e *exchange, group BrokerPartitions, from Offsets) (fetched []Fetched, err error) {
	response, err := call[*kmsg.FetchResponse](ctx, c, e)
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	if err != nil {
		return nil, fmt.Errorf("fetching from Kafka: %w", err)
	}
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			p, err := group.find(topic.Topic, answer.Partition)
			outOfRange := answer.ErrorCode == kerr.OffsetOutOfRange.Code
			if err = cmp.Or(err, kerr.ErrorForCode(answer.ErrorCode)); err != nil && !outOfRange {
				return nil, fmt.Errorf("fetching from %s: %w", p, err)
			}
			fetched = append(fetched, Fetched{p, from[p], answer.LastStableOffset, outOfRange, answer.RecordBatches, answer.AbortedTransactions})
		}
	}
	return fetched, nil
}

// Await returns as soon as any of the partitions has a record at its offset, or the time is up.
func (c *Client) Await(ctx context.Context, from Offsets, wait time.Duration) error {
	groups := c.ByLeader(from.Partitions())
	answers := make(chan error, len(groups))
	for _, group := range groups {
		e := &exchange{broker: group.Broker, request: fetchRequest(group, from, wait, 1)}
		go func() {
			_, err := c.fetch(ctx, e, group, from)
			answers <- err
		}()
	}
	if err := <-answers; !misrouted(err) {
		return err
	}
	return nil // the fetch that follows finds the new leader
}

// ReadTo passes visit every committed record from the offsets in from, which it advances, to at
// least those in to. It steps over records that have expired.
func (r *Reader) ReadTo(ctx context.Context, from, to Offsets, visit func(Partition, *Message) error) error {
	for stalls := 0; ; {
		behind := Offsets{}
		for p, end := range to {
			if from[p] < end {
				behind[p] = from[p]
			}
		}
		if len(behind) == 0 {
			return nil
		}
		moved, err := r.Advance(ctx, behind, visit)
		for p, offset := range behind {
			from[p] = offset
		}
		if err != nil {
			return err
		}
		if moved {
			stalls = 0
			continue
		}
		stalls++
		if stalls > 50 {
			return fmt.Errorf("%s ends before the offset that it reported", behind.Partitions()[0])
		}
		if err := loop.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

// Advance fetches once without waiting, passes visit what came, and moves the offsets past it. It
// steps over records that have expired.
func (r *Reader) Advance(ctx context.Context, from Offsets, visit func(Partition, *Message) error) (moved bool, err error) {
	all, err := r.Fetch(ctx, from, 0)
	if err != nil {
		return false, err
	}
	for i := range all {
		f := &all[i]
		var next int64
		if f.OutOfRange {
			next, err = r.client.Nearest(ctx, f.Partition, f.From)
		} else {
			next, err = r.Each(f, func(m *Message) error { return visit(f.Partition, m) })
		}
		if err != nil {
			return moved, err
		}
		from[f.Partition] = next
		moved = moved || next != f.From
	}
	return moved, nil
}

// Nearest returns the offset closest to the given one that a partition can be read from.
func (c *Client) Nearest(ctx context.Context, p Partition, offset int64) (int64, error) {
	start, err := c.Edges(ctx, []Partition{p}, Start)
	if err != nil {
		return 0, err
	}
	end, err := c.Edges(ctx, []Partition{p}, End)
	return min(max(offset, start[p]), end[p]), err
}
