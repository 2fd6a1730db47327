package kafkaio

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
)

// CanUse reports whether a topic exists, and this client may read and write it.
func (c *Client) CanUse(ctx context.Context, topic string) (bool, error) {
	return c.can(ctx, topic, []string{topic})
}

// CanRead reports whether a topic exists, and this client may read it.
func (c *Client) CanRead(ctx context.Context, topic string) (bool, error) {
	return c.can(ctx, topic, nil)
}

func (c *Client) can(ctx context.Context, read string, write []string) (bool, error) {
	_, err := c.Partitions(ctx, read)
	if err == nil {
		err = c.CheckRights(ctx, []string{read}, write)
	}
	if errors.Is(err, ErrNoTopic) || errors.Is(err, kerr.TopicAuthorizationFailed) || errors.Is(err, errNoRights) {
		return false, nil
	}
	return err == nil, err
}

var errNoRights = errors.New("the Kafka user lacks these rights")
