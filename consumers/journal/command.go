package journal

import (
	"cmp"
	"fmt"

	"termrisk/events"
	"termrisk/internal/kafkaio"
)

// Place is where a record is.
type Place struct {
	Partition kafkaio.Partition `json:"partition"`
	Offset    int64             `json:"offset"`
}

// Command is a record of the control topic.
type Command struct {
	Place
	// Time is the Kafka timestamp in Unix nanoseconds. Order is the same, raised if need be to keep the partition's order.
	Time  int64 `json:"time"`
	Order int64 `json:"order"`
	events.Control
	Problem *events.Problem `json:"-"`
}

// ID names the record for good.
func (c *Command) ID() string {
	return fmt.Sprintf("%s-%d-%d", c.Partition.TopicID, c.Partition.Index, c.Offset)
}

func (c *Command) compare(other *Command) int {
	return cmp.Or(cmp.Compare(c.Order, other.Order), c.Partition.Compare(other.Partition), cmp.Compare(c.Offset, other.Offset))
}
