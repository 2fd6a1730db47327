package kafkaio

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ErrNoTopic is wrapped by the error for a topic that does not exist.
var ErrNoTopic = errors.New("does not exist")

func metadataRequest(topics []string) *kmsg.MetadataRequest {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{}
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	return request
}

// metadata returns a response that has every topic asked for, with an error or with all its partitions.
func (c *Client) metadata(ctx context.Context, request *kmsg.MetadataRequest) (response *kmsg.MetadataResponse, err error) {
	err = c.retrying(ctx, func() error {
		if response, err = call[*kmsg.MetadataResponse](ctx, c, &exchange{broker: anyBroker, request: request}); err != nil {
			return err
		}
		for _, asked := range request.Topics {
			answers := func(topic kmsg.MetadataResponseTopic) bool {
				return topic.Topic != nil && *topic.Topic == *asked.Topic && (topic.ErrorCode != 0 || c.isWhole(topic))
			}
			if !slices.ContainsFunc(response.Topics, answers) {
				return unanswered("topic "+*asked.Topic, response)
			}
		}
		return nil
	}, nil)
	return response, err
}

// isWhole reports whether no partition is seen to be missing. They are numbered from 0, and a topic never loses one.
func (c *Client) isWhole(topic kmsg.MetadataResponseTopic) bool {
	count := int32(len(topic.Partitions))
	c.mutex.Lock()
	_, hadMore := c.leaders[partitionOf(topic, count)]
	c.mutex.Unlock()
	hasID := topic.TopicID != [16]byte{} // or it may be another topic of the same name
	isBeyond := func(p kmsg.MetadataResponseTopicPartition) bool { return p.Partition >= count }
	return count > 0 && (!hadMore || !hasID) && !slices.ContainsFunc(topic.Partitions, isBeyond)
}

func partitionOf(topic kmsg.MetadataResponseTopic, index int32) Partition {
	return Partition{Topic: *topic.Topic, Index: index, TopicID: hex.EncodeToString(topic.TopicID[:8])}
}

// Partitions asks the cluster afresh for the topics' partitions, in order, and notes their leaders.
func (c *Client) Partitions(ctx context.Context, topics ...string) ([]Partition, error) {
	response, err := c.metadata(ctx, metadataRequest(topics))
	if err != nil {
		return nil, fmt.Errorf("listing Kafka topics: %w", err)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var partitions []Partition
	for _, topic := range response.Topics {
		if topic.ErrorCode == kerr.UnknownTopicOrPartition.Code {
			return nil, fmt.Errorf("topic %s %w", *topic.Topic, ErrNoTopic)
		} else if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			return nil, fmt.Errorf("topic %s: %w", *topic.Topic, err)
		}
		for _, p := range topic.Partitions {
			partition := partitionOf(topic, p.Partition)
			partitions = append(partitions, partition)
			c.noteLeader(partition, p.Leader, p.LeaderEpoch)
		}
	}
	slices.SortFunc(partitions, Partition.Compare)
	return partitions, nil
}
