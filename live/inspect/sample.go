// Package inspect looks into the input topics without the service: a Sample of each, and the
// records that were rejected, as a Group for each error.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termrisk/config"
	"termrisk/consumers/inputs"
	"termrisk/dataset"
	"termrisk/internal/kafkaio"
	"termrisk/source"
)

// Sample checks about the newest size records of an input topic or, if topic is empty, of each.
func Sample(ctx context.Context, cfg *config.Config, topic string, size int64, list dataset.ListProblem) (*dataset.Checkup, error) {
	topics := source.Topics(cfg)
	if topic != "" && !slices.Contains(topics, topic) {
		return nil, fmt.Errorf("no source reads %s; the input topics are %s", topic, strings.Join(topics, ", "))
	} else if topic != "" {
		topics = []string{topic}
	}
	kafka, err := kafkaio.Connect(ctx, cfg.Kafka)
	if err != nil {
		return nil, err
	}
	defer kafka.Close()
	if topic == "" {
		if topics, err = (inputs.Topics{Config: cfg, Kafka: kafka}).InUse(ctx); err != nil {
			return nil, err
		}
	}
	return dataset.CheckTopics(ctx, cfg, topics, func(ctx context.Context, topic string, visit func(int, *kafkaio.Message) error) error {
		from, to, err := kafka.CommittedRange(ctx, topic)
		if errors.Is(err, kafkaio.ErrNoTopic) && !source.IsMapped(cfg, topic) {
			return nil // the service will create it
		} else if err != nil {
			return err
		}
		for p, end := range to {
			from[p] = max(from[p], end-1-(size-1)/int64(len(to)))
		}
		return kafka.NewReader().ReadTo(ctx, from, to, func(p kafkaio.Partition, m *kafkaio.Message) error { return visit(int(p.Index), m) })
	}, list)
}
