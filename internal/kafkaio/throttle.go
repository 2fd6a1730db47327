package kafkaio

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/loop"
)

// throttleOf is how long a broker wants no further request, and reads none from the connection that
// carried this response (KIP-219). An older broker has held the response back instead.
func throttleOf(response kmsg.Response) time.Duration {
	if throttled, can := response.(kmsg.ThrottleResponse); can {
		if millis, afterResponse := throttled.Throttle(); afterResponse {
			return time.Duration(max(millis, 0)) * time.Millisecond
		}
	}
	return 0
}

// noteThrottle holds back every connection to the broker, since a quota is for them all.
func (c *Client) noteThrottle(broker int32, until time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if until.After(c.throttledUntil[broker]) {
		c.throttledUntil[broker] = until
	}
}

// awaitThrottle waits out the throttle that stands now, and not one that comes meanwhile, so that no caller starves.
func (c *Client) awaitThrottle(ctx context.Context, broker int32) error {
	c.mutex.Lock()
	left := time.Until(c.throttledUntil[broker])
	c.mutex.Unlock()
	if left <= 0 {
		return nil
	}
	return loop.Sleep(ctx, left)
}
