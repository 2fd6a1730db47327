package kafkaio

import "time"

// SetPatience shortens the wait for a broker that is at fault.
func (c *Client) SetPatience(patience time.Duration) { c.patience = patience }
