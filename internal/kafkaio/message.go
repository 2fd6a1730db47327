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
	Missing    int64 // how many records compaction has removed just before this one
	Time       int64 // the Kafka timestamp, in Unix nanoseconds
}
