package kafkaio

// Header is a Kafka record header.
type Header struct {
	Key   string
	Value []byte
}

// Message is a Kafka record.
type Message struct {
	Key, Value []byte // a nil Value is a tombstone
	Headers    []Header
	Offset     int64
	Time       int64 // the Kafka timestamp, in Unix nanoseconds
}
