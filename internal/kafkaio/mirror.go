package kafkaio

import (
	"cmp"
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Mirror commits offsets to the consumer group, so that ordinary lag tools work. termrisk never reads them back.
func (c *Client) Mirror(ctx context.Context, offsets Offsets) error {
	coordinator, err := c.coordinator(ctx)
	if err == nil {
		err = c.commit(ctx, BrokerPartitions{Broker: coordinator, Partitions: offsets.Partitions()}, offsets)
	}
	if err != nil {
		return fmt.Errorf("committing offsets to the group %s: %w", c.settings.Group, err)
	}
	return nil
}

func (c *Client) coordinator(ctx context.Context) (broker int32, err error) {
	request := kmsg.NewPtrFindCoordinatorRequest()
	request.CoordinatorKey = c.settings.Group
	response, err := call[*kmsg.FindCoordinatorResponse](ctx, c, &exchange{broker: anyBroker, request: request})
	if err != nil {
		return 0, err
	}
	return response.NodeID, kerr.ErrorForCode(response.ErrorCode)
}

func (c *Client) commit(ctx context.Context, group BrokerPartitions, offsets Offsets) error {
	const notAMember = -1
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.Generation = c.settings.Group, notAMember
	committed := kmsg.NewOffsetCommitRequestTopicPartition()
	for _, run := range group.topics() {
		topic := kmsg.OffsetCommitRequestTopic{Topic: run[0].Topic}
		for _, p := range run {
			committed.Partition, committed.Offset = p.Index, offsets[p]
			topic.Partitions = append(topic.Partitions, committed)
		}
		request.Topics = append(request.Topics, topic)
	}
	response, err := call[*kmsg.OffsetCommitResponse](ctx, c, &exchange{broker: group.Broker, request: request})
	if err != nil {
		return err
	}
	asked := group.checklist()
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			_, problem := asked.tick(topic.Topic, answer.Partition)
			err = cmp.Or(err, problem, kerr.ErrorForCode(answer.ErrorCode))
		}
	}
	return cmp.Or(err, asked.complete(response))
}
