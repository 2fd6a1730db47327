package dataset

import (
	"context"
	"errors"
	"fmt"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/source"
	"termrisk/student"
)

// Sampler gives some of a topic's messages to visit.
type Sampler func(ctx context.Context, topic string, visit func(partition int, message *kafkaio.Message) error) error

// CheckTopics reads a sample of each topic as the service would. List may be nil.
func CheckTopics(ctx context.Context, cfg *config.Config, topics []string, sample Sampler, list ListProblem) (*Checkup, error) {
	c := &Checkup{rules: cfg.Rules, list: list}
	names := student.NewNames(cfg.Rules)
	across := newSampled(cfg, names)
	for _, topic := range topics {
		in := c.addInput(topic, "a sample of the topic", source.Of(cfg, topic)...)
		reader := source.NewTopicReader(cfg, topic, names)
		across.startTopic(topic)
		err := sample(ctx, topic, func(partition int, message *kafkaio.Message) error {
			place := fmt.Sprintf("%s, partition %d, offset %d", topic, partition, message.Offset)
			readings, err := reader.Read(ctx, message)
			if problem, bad := errors.AsType[*events.Problem](err); bad {
				c.noteProblem(in, place, problem)
				return nil
			}
			in.Skipped += count(len(readings) == 0)
			for i := range readings {
				in.noteRecord(&readings[i])
				across.add(&readings[i], message, place)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		c.Faults = append(c.Faults, across.endTopic()...)
	}
	c.Faults = append(c.Faults, across.acrossTopics()...)
	c.doubtMappings()
	return c, nil
}
