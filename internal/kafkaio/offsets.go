package kafkaio

import (
	"cmp"
	"context"
	"fmt"

	"github.com/segmentio/kafka-go"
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
			asked.Partition = p.Index
			topic.Partitions = append(topic.Partitions, asked)
		}
		request.Topics = append(request.Topics, topic)
	}
	response, err := call[*kmsg.ListOffsetsResponse](ctx, c, &exchange{broker: group.Broker, request: request})
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			p, err := group.find(topic.Topic, answer.Partition)
			if err = cmp.Or(err, kerr.ErrorForCode(answer.ErrorCode)); err != nil {
				return fmt.Errorf("%s: %w", p, err)
			}
			into[p] = answer.Offset
		}
	}
	return nil
}

// Mirror commits offsets to the consumer group, so that ordinary lag tools work. termrisk never reads them back.
func (c *Client) Mirror(ctx context.Context, offsets Offsets) error {
	const notAMember = -1
	request := &kafka.OffsetCommitRequest{GroupID: c.settings.Group, GenerationID: notAMember, Topics: map[string][]kafka.OffsetCommit{}}
	for p, offset := range offsets {
		request.Topics[p.Topic] = append(request.Topics[p.Topic], kafka.OffsetCommit{Partition: int(p.Index), Offset: offset})
	}
	response, err := c.kafka.OffsetCommit(ctx, request)
	if err == nil {
		for _, partitions := range response.Topics {
			for _, p := range partitions {
				err = cmp.Or(err, p.Error)
			}
		}
	}
	if err != nil {
		return fmt.Errorf("committing offsets to the group %s: %w", c.settings.Group, err)
	}
	return nil
}
