package kafkaio

import (
	"cmp"
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Edge is a place in a partition.
type Edge int

// The edges.
const (
	Start  Edge = iota // the oldest record still kept
	Stable             // how far committed reading can go: an open transaction holds it back
	End                // the high watermark: past everything acknowledged so far
)

const readCommitted = 1

// Edges finds one edge of each partition.
func (c *Client) Edges(ctx context.Context, partitions []Partition, edge Edge) (Offsets, error) {
	offsets := Offsets{}
	return offsets, c.rerouting(ctx, partitions, func() error {
		for _, group := range c.ByLeader(partitions) {
			if err := c.listOffsets(ctx, group, edge, offsets); err != nil {
				return fmt.Errorf("listing Kafka offsets: %w", err)
			}
		}
		return nil
	})
}

// TopicEdges is Edges for every partition that the topics have now.
func (c *Client) TopicEdges(ctx context.Context, edge Edge, topics ...string) (Offsets, error) {
	partitions, err := c.Partitions(ctx, topics...)
	if err != nil {
		return nil, err
	}
	return c.Edges(ctx, partitions, edge)
}

// CommittedRange finds where a topic's committed records start and end.
func (c *Client) CommittedRange(ctx context.Context, topic string) (from, to Offsets, err error) {
	if from, err = c.TopicEdges(ctx, Start, topic); err != nil {
		return nil, nil, err
	}
	to, err = c.Edges(ctx, from.Partitions(), Stable)
	return from, to, err
}

func (c *Client) listOffsets(ctx context.Context, group BrokerPartitions, edge Edge, into Offsets) error {
	const latest, earliest = -1, -2
	request := kmsg.NewPtrListOffsetsRequest()
	request.ReplicaID = -1
	asked := kmsg.NewListOffsetsRequestTopicPartition()
	asked.Timestamp = latest
	switch edge {
	case Start:
		asked.Timestamp = earliest
	case Stable:
		request.IsolationLevel = readCommitted
	}
	for _, run := range group.topics() {
		topic := kmsg.ListOffsetsRequestTopic{Topic: run[0].Topic}
		for _, p := range run {
			asked.Partition, asked.CurrentLeaderEpoch = p.Index, group.epochs[p]
			topic.Partitions = append(topic.Partitions, asked)
		}
		request.Topics = append(request.Topics, topic)
	}
	response, err := call[*kmsg.ListOffsetsResponse](ctx, c, &exchange{broker: group.Broker, request: request})
	if err != nil {
		return err
	}
	waiting := group.checklist()
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			p, err := waiting.tick(topic.Topic, answer.Partition)
			if err = cmp.Or(err, kerr.ErrorForCode(answer.ErrorCode)); err != nil {
				return fmt.Errorf("%s: %w", p, err)
			}
			if answer.Offset < 0 {
				return unanswered(p, response)
			}
			into[p] = answer.Offset
		}
	}
	if err := waiting.complete(response); err != nil {
		return err
	}
	if edge != Start {
		c.noteSettled(group)
	}
	return nil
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
