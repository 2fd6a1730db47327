package kafkaio

import (
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// A reply that says nothing of a topic or partition is no answer for it. The request is made again.
var (
	errUnanswered = errors.New("the broker gave no answer for it")
	errThrottled  = errors.New("the broker gave no answer for it, as a quota is used up")
)

// unanswered is the error for something that a response left out.
func unanswered(what any, response kmsg.Response) error {
	if throttleOf(response) > 0 {
		return fmt.Errorf("%v: %w", what, errThrottled)
	}
	return fmt.Errorf("%v: %w", what, errUnanswered)
}

func isUnanswered(err error) bool {
	return errors.Is(err, errUnanswered) || errors.Is(err, errThrottled)
}

// checklist is the partitions of a request that its response has not spoken of yet.
type checklist []Partition

func (b BrokerPartitions) checklist() checklist { return slices.Clone(b.Partitions) }

// tick takes off the partition that a response speaks of.
func (c *checklist) tick(topic string, index int32) (Partition, error) {
	at := slices.IndexFunc(*c, func(p Partition) bool { return p.Index == index && p.Topic == topic })
	if at < 0 {
		return Partition{}, fmt.Errorf("the broker answered for %s partition %d unasked, or twice", topic, index)
	}
	p := (*c)[at]
	*c = slices.Delete(*c, at, at+1)
	return p, nil
}

// complete fails if the response left a partition out.
func (c *checklist) complete(response kmsg.Response) error {
	if len(*c) > 0 {
		return unanswered((*c)[0], response)
	}
	return nil
}
