package kafkaio

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Partition is one partition of one incarnation of a topic: a topic that is deleted and made again
// has another TopicID, so its offsets are never mistaken for the old ones.
type Partition struct {
	Topic   string
	Index   int32
	TopicID string
}

// Key is the partition's stored name.
func (p Partition) Key() string { return p.Topic + "/" + strconv.Itoa(int(p.Index)) + "/" + p.TopicID }

func (p Partition) String() string { return fmt.Sprintf("%s partition %d", p.Topic, p.Index) }

// MarshalText gives Key.
func (p Partition) MarshalText() ([]byte, error) { return []byte(p.Key()), nil }

// UnmarshalText reads a Key.
func (p *Partition) UnmarshalText(key []byte) error {
	parts := strings.Split(string(key), "/")
	if len(parts) != 3 {
		return fmt.Errorf("%q does not name a partition", key)
	}
	index, err := strconv.ParseInt(parts[1], 10, 32)
	*p = Partition{Topic: parts[0], Index: int32(index), TopicID: parts[2]}
	return err
}

// Compare orders partitions by topic and index.
func (p Partition) Compare(q Partition) int {
	return cmp.Or(cmp.Compare(p.Topic, q.Topic), cmp.Compare(p.Index, q.Index), cmp.Compare(p.TopicID, q.TopicID))
}

// Offsets holds an offset for each of some partitions.
type Offsets map[Partition]int64

// Partitions lists them in order.
func (o Offsets) Partitions() []Partition { return slices.SortedFunc(maps.Keys(o), Partition.Compare) }

// ErrNoTopic is wrapped by the error for a topic that does not exist.
var ErrNoTopic = errors.New("does not exist")

func (c *Client) metadata(ctx context.Context, topics []string) (*kmsg.MetadataResponse, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{}
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	return call[*kmsg.MetadataResponse](ctx, c, &exchange{broker: anyBroker, request: request})
}

// Partitions asks the cluster afresh for the topics' partitions, in order, and notes their leaders.
func (c *Client) Partitions(ctx context.Context, topics ...string) ([]Partition, error) {
	response, err := c.metadata(ctx, topics)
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
			partition := Partition{Topic: *topic.Topic, Index: p.Partition, TopicID: hex.EncodeToString(topic.TopicID[:8])}
			partitions = append(partitions, partition)
			c.leaders[partition] = p.Leader
		}
	}
	slices.SortFunc(partitions, Partition.Compare)
	return partitions, nil
}

// BrokerPartitions is some partitions with one leader.
type BrokerPartitions struct {
	Broker     int32
	Partitions []Partition
}

// ByLeader groups partitions by their leader as Partitions last saw it, keeping their order.
func (c *Client) ByLeader(partitions []Partition) []BrokerPartitions {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var groups []BrokerPartitions
	for _, p := range partitions {
		at := slices.IndexFunc(groups, func(g BrokerPartitions) bool { return g.Broker == c.leaders[p] })
		if at < 0 {
			at = len(groups)
			groups = append(groups, BrokerPartitions{Broker: c.leaders[p]})
		}
		groups[at].Partitions = append(groups[at].Partitions, p)
	}
	return groups
}

// find picks the partition that a response speaks of.
func (b BrokerPartitions) find(topic string, index int32) (Partition, error) {
	at := slices.IndexFunc(b.Partitions, func(p Partition) bool { return p.Index == index && p.Topic == topic })
	if at < 0 {
		return Partition{}, fmt.Errorf("the broker answered for %s partition %d unasked", topic, index)
	}
	return b.Partitions[at], nil
}

// topics cuts the partitions into runs of one topic.
func (b BrokerPartitions) topics() (runs [][]Partition) {
	for from, i := 0, 1; i <= len(b.Partitions); i++ {
		if i == len(b.Partitions) || b.Partitions[i].Topic != b.Partitions[from].Topic {
			runs = append(runs, b.Partitions[from:i])
			from = i
		}
	}
	return runs
}
