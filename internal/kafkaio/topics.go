package kafkaio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/loop"
)

// Topic is a topic to create if it is missing.
type Topic struct {
	Name       string
	Partitions int // 0 for the configured number
	Settings   map[string]string
}

// The Settings of topics that keep every record, or the latest of each key.
var (
	KeepAll    = map[string]string{"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
	KeepLatest = map[string]string{"cleanup.policy": "compact"}
)

// Create makes the topics that are missing, and waits until they have leaders. If none is missing it
// needs no right to create any.
func (c *Client) Create(ctx context.Context, topics []Topic) error {
	var names []string
	for _, topic := range topics {
		names = append(names, topic.Name)
	}
	cluster, err := c.metadata(ctx, metadataRequest(names))
	if err != nil {
		return fmt.Errorf("listing Kafka topics: %w", err)
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.TimeoutMillis = int32(requestTimeout.Milliseconds())
	var hidden []string
	for _, found := range cluster.Topics {
		switch found.ErrorCode {
		case kerr.UnknownTopicOrPartition.Code:
			request.Topics = append(request.Topics, c.creation(topics[slices.Index(names, *found.Topic)], len(cluster.Brokers)))
		case kerr.TopicAuthorizationFailed.Code:
			hidden = append(hidden, *found.Topic)
		}
	}
	if len(hidden) > 0 {
		slices.Sort(hidden)
		return fmt.Errorf("the Kafka user has no rights on these topics: %s", strings.Join(hidden, ", "))
	}
	if len(request.Topics) > 0 {
		if err := c.create(ctx, cluster.ControllerID, request); err != nil {
			return err
		}
	}
	for began := time.Now(); ; {
		_, err := c.TopicEdges(ctx, End, names...)
		if !errors.Is(err, ErrNoTopic) && !misrouted(err) || time.Since(began) > requestTimeout {
			return err
		}
		if err := loop.Sleep(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
}

func (c *Client) creation(topic Topic, brokers int) kmsg.CreateTopicsRequestTopic {
	creation := kmsg.CreateTopicsRequestTopic{
		Topic:             topic.Name,
		NumPartitions:     int32(cmp.Or(topic.Partitions, c.settings.Partitions)),
		ReplicationFactor: int16(cmp.Or(c.settings.Replication, min(brokers, 3))),
	}
	set := func(name, value string) {
		creation.Configs = append(creation.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
	}
	for name, value := range topic.Settings {
		set(name, value)
	}
	if creation.ReplicationFactor >= 3 {
		set("min.insync.replicas", "2") // or an acknowledged flag could sit on one disk
	}
	return creation
}

func (c *Client) create(ctx context.Context, controller int32, request *kmsg.CreateTopicsRequest) error {
	response, err := call[*kmsg.CreateTopicsResponse](ctx, c, &exchange{broker: controller, request: request})
	if err != nil {
		return fmt.Errorf("creating Kafka topics: %w", err)
	}
	var failed []string
	for _, topic := range response.Topics {
		if topic.ErrorCode != 0 && topic.ErrorCode != kerr.TopicAlreadyExists.Code {
			failed = append(failed, topic.Topic)
			err = refusal(topic)
		}
	}
	if err != nil {
		slices.Sort(failed)
		return fmt.Errorf("these topics are missing and cannot be created: %s: %w", strings.Join(failed, ", "), err)
	}
	return nil
}

func refusal(topic kmsg.CreateTopicsResponseTopic) error {
	switch {
	case topic.ErrorCode == kerr.TopicAuthorizationFailed.Code || topic.ErrorCode == kerr.ClusterAuthorizationFailed.Code:
		return errors.New("the Kafka user lacks the right Create; have them made first")
	case topic.ErrorCode == kerr.InvalidReplicationFactor.Code:
		return errors.New("kafka.replication is more than the cluster has brokers, or is a number that it does not allow")
	case topic.ErrorMessage != nil && *topic.ErrorMessage != "":
		return errors.New(*topic.ErrorMessage)
	}
	return kerr.ErrorForCode(topic.ErrorCode)
}

// Retention is whether and how a topic loses records.
type Retention struct {
	Expires   bool // old records are deleted
	Compacted bool // only the latest record of each key is kept
}

// Retentions reads the topics' settings. A topic whose settings may not be read is left out.
func (c *Client) Retentions(ctx context.Context, topics ...string) (map[string]Retention, error) {
	request := kmsg.NewPtrDescribeConfigsRequest()
	for _, topic := range topics {
		request.Resources = append(request.Resources, kmsg.DescribeConfigsRequestResource{
			ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic,
			ConfigNames: []string{"cleanup.policy", "retention.ms", "retention.bytes"},
		})
	}
	response, err := c.describe(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("reading the settings of Kafka topics: %w", err)
	}
	retentions := map[string]Retention{}
	for _, resource := range response.Resources {
		if resource.ErrorCode != 0 || len(resource.Configs) == 0 {
			continue
		}
		policy, limited := "delete", false
		for _, setting := range resource.Configs {
			if setting.Value != nil && setting.Name == "cleanup.policy" {
				policy = *setting.Value
			} else if setting.Value != nil && *setting.Value != "-1" {
				limited = true
			}
		}
		retentions[resource.ResourceName] = Retention{limited && strings.Contains(policy, "delete"), strings.Contains(policy, "compact")}
	}
	return retentions, nil
}

// describe returns a response that speaks of every resource asked for.
func (c *Client) describe(ctx context.Context, request *kmsg.DescribeConfigsRequest) (response *kmsg.DescribeConfigsResponse, err error) {
	err = c.retrying(ctx, func() error {
		if response, err = call[*kmsg.DescribeConfigsResponse](ctx, c, &exchange{broker: anyBroker, request: request}); err != nil {
			return err
		}
		for _, asked := range request.Resources {
			answers := func(resource kmsg.DescribeConfigsResponseResource) bool {
				return resource.ResourceName == asked.ResourceName
			}
			if !slices.ContainsFunc(response.Resources, answers) {
				return unanswered("topic "+asked.ResourceName, response)
			}
		}
		return nil
	}, nil)
	return response, err
}
