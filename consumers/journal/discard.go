package journal

import (
	"time"

	"termrisk/internal/kafkaio"
)

// Discard takes a topic's records out by their Kafka timestamps. Every shard then reads Kafka afresh.
type Discard struct {
	Topic string    `json:"topic"`
	From  time.Time `json:"from"`
	To    time.Time `json:"to"` // which is included
	// Made and Ends are when and where the topic stood. They spare records that were sent later, should To lie ahead.
	Made time.Time       `json:"made"`
	Ends kafkaio.Offsets `json:"ends"`
}

// Covers reports whether a record is among those discarded.
func (d *Discard) Covers(p kafkaio.Partition, m *kafkaio.Message) bool {
	sent := time.Unix(0, m.Time)
	if p.Topic != d.Topic || sent.Before(d.From) || sent.After(d.To) {
		return false
	}
	return sent.Before(d.Made) || m.Offset < d.Ends[p]
}

// IsDiscarded reports whether a record counts as never sent.
func (v *View) IsDiscarded(p kafkaio.Partition, m *kafkaio.Message) bool {
	for _, discard := range v.Discards {
		if discard.Covers(p, m) {
			return true
		}
	}
	return false
}
