package kafkaio

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"

	"termrisk/internal/loop"
)

// misrouted reports whether a broker turned a request away untouched, because leadership has moved
// or a new partition is not ready.
func misrouted(err error) bool {
	return slices.ContainsFunc([]error{
		kerr.NotLeaderForPartition, kerr.LeaderNotAvailable, kerr.UnknownTopicOrPartition, kerr.OffsetNotAvailable, kafka.BrokerNotAvailable,
	}, func(known error) bool { return errors.Is(err, known) })
}

// rerouting runs a request, and while it is misrouted looks the leaders up and runs it again. After
// any other failure it only looks them up, for next time: the broker may be gone.
func (c *Client) rerouting(ctx context.Context, partitions []Partition, request func() error) error {
	const patience = 10 * time.Second
	for pause, began := 10*time.Millisecond, time.Now(); ; pause = min(2*pause, time.Second) {
		err := request()
		if err == nil {
			return nil
		}
		var topics []string
		for _, p := range partitions {
			topics = append(topics, p.Topic)
		}
		slices.Sort(topics)
		if _, listErr := c.Partitions(ctx, slices.Compact(topics)...); listErr != nil || !misrouted(err) || time.Since(began) > patience {
			return err
		}
		if err := loop.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}
