// Package messages packs Kafka messages that wait in Redis: changes in the outbox, and rejects in a shard.
package messages

import (
	"time"

	"github.com/klauspost/compress/s2"

	"termrisk/internal/kafkaio"
	"termrisk/internal/wire"
)

// Batch is some messages, encoded once so that a repeat has the same bytes.
type Batch []byte

// Add copies a message, less its timestamp, into the batch.
func (b *Batch) Add(m *kafkaio.Message) {
	out := wire.AppendText(*b, m.Key)
	out = wire.AppendText(out, m.Value)
	out = wire.AppendInt(out, len(m.Headers))
	for _, header := range m.Headers {
		out = wire.AppendText(out, header.Key)
		out = wire.AppendText(out, header.Value)
	}
	*b = out
}

// Pack returns the stored form, or nil for an empty batch.
func (b Batch) Pack() []byte {
	if len(b) == 0 {
		return nil
	}
	return s2.Encode(nil, b)
}

// Unpack passes visit each message of a stored batch, with the given timestamp.
func Unpack(packed []byte, timestamp time.Time, visit func(*kafkaio.Message) error) error {
	plain, err := s2.Decode(nil, packed)
	if err != nil {
		return wire.ErrCorrupt
	}
	m := kafkaio.Message{Time: timestamp.UnixNano()}
	for r := wire.NewReader(plain); r.More(); {
		m.Key = r.Text()
		m.Value = r.Text()
		m.Headers = m.Headers[:0]
		for n := r.Int(); n > 0 && r.More(); n-- {
			m.Headers = append(m.Headers, kafkaio.Header{Key: r.String(), Value: r.Text()})
		}
		if err := r.Err(); err != nil {
			return err
		}
		if err := visit(&m); err != nil {
			return err
		}
	}
	return nil
}
