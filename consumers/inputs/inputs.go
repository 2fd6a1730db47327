// Package inputs says which topics a deployment reads facts from.
//
// Most are required. The topic of an optional feed is awaited: nobody needs it, or a right to it, and it
// is read if it is there. Once the state has records from it, it is required like any other, so that a
// right or a topic that goes missing cannot drop the feed in silence.
package inputs

import (
	"context"
	"slices"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/source"
)

// Topics finds one deployment's input topics.
type Topics struct {
	Config  *config.Config
	Kafka   *kafkaio.Client
	Journal *journal.Journal // nil where the service may never have run
}

// Required lists those that must be there.
func (t Topics) Required() []string { return slices.DeleteFunc(source.Topics(t.Config), t.isAwaited) }

// InUse lists those that are read now.
func (t Topics) InUse(ctx context.Context) (topics []string, err error) {
	for _, topic := range source.Topics(t.Config) {
		isRead := true
		if t.isAwaited(topic) {
			if isRead, err = t.Kafka.CanRead(ctx, topic); err != nil {
				return nil, err
			}
		}
		if isRead {
			topics = append(topics, topic)
		}
	}
	return topics, nil
}

// WithControl is InUse after the control topic: everything that a boundary waits for.
func (t Topics) WithControl(ctx context.Context) ([]string, error) {
	topics, err := t.InUse(ctx)
	return append([]string{t.Config.Topics.Control}, topics...), err
}

// Edges finds one edge of each partition of WithControl.
func (t Topics) Edges(ctx context.Context, edge kafkaio.Edge) (kafkaio.Offsets, error) {
	topics, err := t.WithControl(ctx)
	if err != nil {
		return nil, err
	}
	return t.Kafka.TopicEdges(ctx, edge, topics...)
}

// Partitions lists the partitions of InUse.
func (t Topics) Partitions(ctx context.Context) ([]kafkaio.Partition, error) {
	topics, err := t.InUse(ctx)
	if err != nil {
		return nil, err
	}
	return t.Kafka.Partitions(ctx, topics...)
}

func (t Topics) isAwaited(topic string) bool {
	return t.Config.Topics.IsOptional(topic) && !t.wasRead(topic)
}

func (t Topics) wasRead(topic string) bool {
	if t.Journal == nil {
		return false
	}
	for partition := range t.Journal.View().Read {
		if partition.Topic == topic {
			return true
		}
	}
	return false
}
