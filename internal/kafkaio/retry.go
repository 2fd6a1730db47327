package kafkaio

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"

	"termrisk/internal/loop"
)

// misrouted reports whether a broker turned a request away untouched, because leadership has moved
// or a new partition or leader is not ready.
func misrouted(err error) bool {
	return slices.ContainsFunc([]error{
		kerr.NotLeaderForPartition, kerr.LeaderNotAvailable, kerr.UnknownTopicOrPartition, kerr.OffsetNotAvailable,
		kerr.FencedLeaderEpoch, kerr.UnknownLeaderEpoch, kafka.BrokerNotAvailable,
	}, func(known error) bool { return errors.Is(err, known) })
}

// retrying runs a request until it is answered, or fails in a way that mend, if given, cannot mend.
// It gives up on a broker that is at fault, but never on one that throttles.
func (c *Client) retrying(ctx context.Context, request func() error, mend func(error) (mended bool)) error {
	for pause, began := 10*time.Millisecond, time.Now(); ; pause = min(2*pause, time.Second) {
		err := request()
		switch {
		case err == nil:
			return nil
		case errors.Is(err, errThrottled):
			began = time.Now()
		case !errors.Is(err, errUnanswered) && (mend == nil || !mend(err)), time.Since(began) > c.patience:
			return err
		}
		if stopped := loop.Sleep(ctx, pause); stopped != nil {
			return fmt.Errorf("%w, after %s", stopped, err.Error())
		}
	}
}

// rerouting is retrying, and while the request is misrouted it looks the leaders up and runs it again.
// After any other failure it only looks them up, for next time: the broker may be gone.
func (c *Client) rerouting(ctx context.Context, partitions []Partition, request func() error) error {
	return c.retrying(ctx, request, func(err error) bool {
		var topics []string
		for _, p := range partitions {
			topics = append(topics, p.Topic)
		}
		slices.Sort(topics)
		current, listErr := c.Partitions(ctx, slices.Compact(topics)...)
		isGone := func(p Partition) bool { return !slices.Contains(current, p) } // its topic was made again
		return listErr == nil && misrouted(err) && !slices.ContainsFunc(partitions, isGone)
	})
}
