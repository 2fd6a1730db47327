package kafkaio

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
)

// CanUse reports whether a topic exists, and this client may read and write it.
func (c *Client) CanUse(ctx context.Context, topic string) (bool, error) {
	_, err := c.Partitions(ctx, topic)
	if err == nil {
		err = c.CheckRights(ctx, []string{topic}, []string{topic})
	}
	if errors.Is(err, ErrNoTopic) || errors.Is(err, kerr.TopicAuthorizationFailed) || errors.Is(err, errNoRights) {
		return false, nil
	}
	return err == nil, err
}

var errNoRights = errors.New("the Kafka user lacks these rights")
