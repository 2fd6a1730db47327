package consumers

import (
	"github.com/klauspost/compress/s2"

	"termrisk/internal/kafkaio"
	"termrisk/internal/wire"
)

// parcel is messages that wait in Redis for Kafka, spelt once so that a repeat has the same bytes.
type parcel []byte

func (p *parcel) add(m *kafkaio.Message) {
	out := wire.AppendInt(wire.AppendText(wire.AppendText(*p, m.Key), m.Value), len(m.Headers))
	for _, header := range m.Headers {
		out = wire.AppendText(wire.AppendText(out, header.Key), header.Value)
	}
	*p = out
}

// pack returns the stored form, or nil for an empty parcel.
func (p parcel) pack() []byte {
	if len(p) == 0 {
		return nil
	}
	return s2.Encode(nil, p)
}

// unpackParcel passes visit each message of a stored parcel, with the given timestamp.
func unpackParcel(packed []byte, timestamp int64, visit func(*kafkaio.Message) error) error {
	plain, err := s2.Decode(nil, packed)
	if err != nil {
		return wire.ErrCorrupt
	}
	r, m := wire.NewReader(plain), kafkaio.Message{Time: timestamp}
	for r.More() && err == nil {
		m.Key, m.Value, m.Headers = r.Text(), r.Text(), m.Headers[:0]
		for n := r.Int(); n > 0 && r.More(); n-- {
			m.Headers = append(m.Headers, kafkaio.Header{Key: r.String(), Value: r.Text()})
		}
		if err = r.Err(); err == nil {
			err = visit(&m)
		}
	}
	return err
}
