package events

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"termrisk/internal/kafkaio"
	"termrisk/student"
)

// firstSentHeader is on an undated record that is sent again, with the Unix milliseconds of its first sending.
const firstSentHeader = "termrisk_first_sent"

// FirstSent returns the header that keeps a record in its place among a fact's versions, however often it is sent.
func FirstSent(at time.Time) kafkaio.Header {
	return kafkaio.Header{Key: firstSentHeader, Value: strconv.AppendInt(nil, at.UnixMilli(), 10)}
}

// sentAt is the time that orders an undated record: its Kafka timestamp, unless it says that it is older.
func sentAt(m *kafkaio.Message, record student.Record) int64 {
	for _, header := range m.Headers {
		if header.Key != firstSentHeader || len(record[student.FieldTime]) > 0 {
			continue
		}
		millis, err := strconv.ParseInt(string(header.Value), 10, 64)
		if err == nil && millis >= math.MinInt64/int64(time.Millisecond) && millis < m.Time/int64(time.Millisecond) {
			return millis * int64(time.Millisecond)
		}
	}
	return m.Time
}

// IsUndated reports whether JSON that Reader.AppendJSON wrote has no time. Quotes inside its texts are escaped.
func IsUndated(value []byte) bool { return !bytes.Contains(value, []byte(`"time":`)) }
