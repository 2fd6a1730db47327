package events

import (
	"context"

	"termrisk/internal/kafkaio"
	"termrisk/student"
)

// Decoder reads the messages of one input topic. It is not safe for concurrent use.
type Decoder interface {
	// Decode passes what a message says to emit, which may change the facts, and must not keep its arguments. A *Problem
	// rejects the message, and nothing was emitted; any other error is passing, and it is tried again.
	Decode(ctx context.Context, message *kafkaio.Message, emit func(id []byte, facts []student.Fact)) error
}

// NewDecoder returns the decoder of a feed's native format.
func NewDecoder(feed student.Feed, rules *student.Rules, names *student.Names) *NativeDecoder {
	reader := NewReader(feed, rules, names)
	return &NativeDecoder{Reader: reader, Record: reader.Fields.NewRecord()}
}

// NativeDecoder is the Decoder of flat JSON objects.
type NativeDecoder struct {
	Reader *Reader
	Record student.Record // of the last message
	parser JSONParser
}

var tombstone = &Problem{Cause: student.Unreadable, What: `has no value; to retract a fact, send it with "deleted": true`}

// Decode emits once, or gives a *Problem.
func (d *NativeDecoder) Decode(_ context.Context, message *kafkaio.Message, emit func([]byte, []student.Fact)) error {
	if message.Value == nil {
		return tombstone
	}
	if problem := d.parser.Parse(message.Value, d.Reader.Fields, d.Record); problem != nil {
		return problem
	}
	facts, problem := d.Reader.Facts(d.Record, Arrival{Time: sentAt(message, d.Record)})
	if problem != nil {
		return problem
	}
	emit(d.Record[student.FieldStudentID], facts)
	return nil
}
