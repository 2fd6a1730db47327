package kafkaio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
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

	leaderEpoch int32        // of the leader that answered
	epochs      []epochStart // of the batches that Each has walked
}

// Empty reports whether nothing came, not even a marker.
func (f *Fetched) Empty() bool { return len(f.batches) == 0 && !f.OutOfRange }

func (f *Fetched) noteEpoch(batch *kmsg.RecordBatch) {
	if len(f.epochs) == 0 || f.epochs[len(f.epochs)-1].epoch != batch.PartitionLeaderEpoch {
		f.epochs = append(f.epochs, epochStart{batch.PartitionLeaderEpoch, batch.FirstOffset})
	}
}

// Reader reads committed records. It reuses its buffers, so it is not safe for concurrent use.
type Reader struct {
	client    *Client
	buffers   [][]byte // one a broker
	turn      int
	positions map[Partition]Position // where Advance has got to
	unpacker
}

// NewReader returns a reader.
func (c *Client) NewReader() *Reader {
	return &Reader{client: c, positions: map[Partition]Position{}, unpacker: newUnpacker()}
}

// Fetch reads from each partition at its offset; the result is valid until the next Fetch. If there
// is nothing, it waits at each broker in turn, so partitions that wait should share a leader.
//
// A result is Empty only if its leader's offsets show that there is no more. A partition of which that
// is not known is left out if another has records, and is otherwise asked for again.
func (r *Reader) Fetch(ctx context.Context, from Offsets, wait time.Duration) ([]Fetched, error) {
	return r.fetch(ctx, from, wait, func(*Fetched) error { return nil })
}

// fetch is Fetch, with a check of each result that may fail as a request does.
func (r *Reader) fetch(ctx context.Context, from Offsets, wait time.Duration, check func(*Fetched) error) ([]Fetched, error) {
	partitions := from.Partitions()
	r.turn++
	if len(partitions) > 0 { // a broker fills a response in the order asked, so take turns to be first
		first := r.turn % len(partitions)
		partitions = slices.Concat(partitions[first:], partitions[:first])
	}
	var ended, news []Fetched
	open := slices.Clone(partitions)
	err := r.client.rerouting(ctx, partitions, func() (unknown error) {
		news = nil // their buffers are about to be used again
		for i, group := range r.client.ByLeader(open) {
			fetched, err := r.fetchGroup(ctx, i, group, from, wait)
			if isUnanswered(err) {
				unknown = err
			} else if err != nil {
				return err
			}
			for _, f := range fetched {
				if err := check(&f); err != nil {
					return err
				}
				if f.Empty() {
					ended = append(ended, f)
					open = slices.DeleteFunc(open, func(p Partition) bool { return p == f.Partition })
				} else {
					news = append(news, f)
				}
			}
		}
		if len(news) > 0 {
			return nil
		}
		return unknown
	})
	if err != nil {
		return nil, err
	}
	return append(news, ended...), nil
}

// fetchGroup fetches from one broker, into the nth buffer.
func (r *Reader) fetchGroup(ctx context.Context, n int, group BrokerPartitions, from Offsets, wait time.Duration) ([]Fetched, error) {
	if n == len(r.buffers) {
		r.buffers = append(r.buffers, nil)
	}
	if err := r.client.settle(ctx, group); err != nil {
		return nil, fmt.Errorf("fetching from Kafka: %w", err)
	}
	e := &exchange{broker: group.Broker, request: fetchRequest(group, from, wait, fetchBytes), buffer: r.buffers[n]}
	r.buffers[n] = nil // a failed exchange keeps it
	response, err := r.client.fetch(ctx, e)
	if err != nil {
		return nil, err
	}
	r.buffers[n] = e.buffer
	return answers(response, group, from)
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
			asked.Partition, asked.FetchOffset, asked.CurrentLeaderEpoch = p.Index, from[p], group.epochs[p]
			topic.Partitions = append(topic.Partitions, asked)
		}
		request.Topics = append(request.Topics, topic)
	}
	return request
}

func (c *Client) fetch(ctx context.Context, e *exchange) (*kmsg.FetchResponse, error) {
	response, err := call[*kmsg.FetchResponse](ctx, c, e)
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	if err != nil {
		return nil, fmt.Errorf("fetching from Kafka: %w", err)
	}
	return response, nil
}

// answers returns the partitions that have records, are out of range or are known to have ended. If
// there are others, it returns an error of unanswered's as well.
func answers(response *kmsg.FetchResponse, group BrokerPartitions, from Offsets) (fetched []Fetched, unknown error) {
	waiting := group.checklist()
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			p, err := waiting.tick(topic.Topic, answer.Partition)
			outOfRange := err == nil && answer.ErrorCode == kerr.OffsetOutOfRange.Code
			if err = cmp.Or(err, kerr.ErrorForCode(answer.ErrorCode)); err != nil && !outOfRange {
				return nil, fmt.Errorf("fetching from %s: %w", p, err)
			}
			f := Fetched{
				Partition: p, From: from[p], Stable: answer.LastStableOffset, OutOfRange: outOfRange,
				aborted: answer.AbortedTransactions, leaderEpoch: group.epochs[p],
			}
			if startsWithBatch(answer.RecordBatches) {
				f.batches = answer.RecordBatches
			}
			hasEnded := 0 <= f.Stable && f.Stable <= f.From && f.From <= answer.HighWatermark
			if f.Empty() && !hasEnded {
				unknown = unanswered(p, response)
			} else {
				fetched = append(fetched, f)
			}
		}
	}
	if unknown = cmp.Or(waiting.complete(response), unknown); unknown != nil {
		return fetched, fmt.Errorf("fetching from %w", unknown)
	}
	return fetched, nil
}

// Await returns as soon as any of the partitions has a record at its offset, or the time is up.
func (c *Client) Await(ctx context.Context, from Offsets, wait time.Duration) error {
	groups := c.ByLeader(from.Partitions())
	results := make(chan error, len(groups))
	for _, group := range groups {
		e := &exchange{broker: group.Broker, request: fetchRequest(group, from, wait, 1)}
		go func() {
			response, err := c.fetch(ctx, e)
			if err == nil {
				_, err = answers(response, group, from)
			}
			results <- err
		}()
	}
	if err := <-results; !misrouted(err) && !isUnanswered(err) {
		return err
	}
	return nil // the fetch that follows finds the new leader, or waits out the throttle
}
