package source

import (
	"bytes"
	"encoding/base64"
	"time"

	"github.com/valyala/fastjson"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/student"
)

// change is one record, out of its envelope.
type change struct {
	row, envelope *fastjson.Value
	kind          changeKind
	time          []byte    // a CloudEvent's
	committed     time.Time // by the database, or when its snapshot was taken
}

type changeKind uint8

const (
	written changeKind = iota
	snapshot
	updated
	deleted
	replaced  // a row as it was before an update
	tombstone // the row is the message's key
)

func unreadable(what string) *events.Problem {
	return &events.Problem{Cause: student.Unreadable, What: what}
}

// unwrap appends the changes in a message's value, which is nil for a tombstone.
func (r *messageReader) unwrap(changes []change, s *config.Source, value *fastjson.Value) (_ []change, problem *events.Problem) {
	switch {
	case value == nil && s.Envelope == config.Debezium:
		return changes, nil // it follows a delete, and is there for compaction only
	case value == nil:
		return append(changes, change{row: r.document.key, kind: tombstone}), nil
	}
	batch := []*fastjson.Value{value}
	if value.Type() == fastjson.TypeArray {
		batch = value.GetArray()
	}
	for _, item := range batch {
		c := change{row: item, envelope: item}
		switch {
		case item.Type() != fastjson.TypeObject:
			problem = unreadable("is unreadable: it is not a JSON object, or a list of them")
		case s.Envelope == config.Debezium:
			changes, problem = unwrapDebezium(changes, c, s.Each)
		case s.Envelope == config.CloudEvents:
			if problem = r.unwrapCloudEvent(&c); problem == nil {
				changes = spread(changes, c, s.Each)
			}
		default:
			changes = spread(changes, c, s.Each)
		}
		if problem != nil {
			return nil, problem
		}
	}
	return changes, nil
}

// spread appends a change for each element of the list at a path, or the change itself if there is no path.
func spread(changes []change, c change, each string) []change {
	if each == "" {
		return append(changes, c)
	}
	c.row = find(c.row, each)
	if c.row == nil || c.row.Type() != fastjson.TypeArray {
		return append(changes, c) // the filter skips it, or it is rejected for what it lacks
	}
	for _, c.row = range c.row.GetArray() {
		changes = append(changes, c)
	}
	return changes
}

func (r *messageReader) unwrapCloudEvent(c *change) *events.Problem {
	headers := r.document.message.Headers
	if header(headers, "ce_specversion") != nil { // binary mode
		c.envelope = nil
		c.time = header(headers, "ce_time")
		return nil
	}
	if !c.envelope.Exists("specversion") {
		return unreadable("is not a CloudEvent: it has neither the field specversion nor the header ce_specversion")
	}
	c.row = c.envelope.Get("data")
	c.time = c.envelope.GetStringBytes("time")
	text := c.row.GetStringBytes()
	if encoded := c.envelope.GetStringBytes("data_base64"); encoded != nil {
		text, _ = base64.StdEncoding.AppendDecode(nil, encoded)
	}
	if text != nil {
		c.row, _ = fastjson.ParseBytes(text) // if it is not JSON, it may be an event that the filter skips
	}
	return nil
}

func unwrapDebezium(changes []change, c change, each string) ([]change, *events.Problem) {
	before, after := c.envelope.Get("before"), c.envelope.Get("after")
	op := c.envelope.GetStringBytes("op")
	millis := c.envelope.GetInt64("source", "ts_ms")
	if op == nil || !c.envelope.Exists("source") && before == nil && after == nil { // flattened by ExtractNewRecordState
		before = nil
		after = c.envelope
		op = c.envelope.GetStringBytes("__op")
		millis = c.envelope.GetInt64("__source_ts_ms")
		if after.GetBool("__deleted") || bytes.Equal(after.GetStringBytes("__deleted"), yes) || string(op) == "d" {
			before = after
			op = []byte("d")
		} else if op == nil {
			op = []byte("r") // it may be a snapshot's, whose date is not the row's
		}
	}
	if millis > 0 {
		c.committed = time.UnixMilli(millis)
	}
	c.row = after
	switch string(op) {
	case "c":
	case "r":
		c.kind = snapshot
	case "u":
		c.kind = updated
		if before != nil && before.Type() == fastjson.TypeObject {
			changes = spread(changes, change{row: before, envelope: c.envelope, kind: replaced, committed: c.committed}, each)
		}
	case "d":
		c.row = before
		c.kind = deleted
	case "m":
		return changes, nil
	case "t":
		return nil, unreadable("truncates its table, and does not say which facts that retracts; the facts stay as they were")
	default:
		return nil, unreadable("has an op that is not one of Debezium's")
	}
	return spread(changes, c, each), nil
}

func header(headers []kafkaio.Header, key string) []byte {
	for i := len(headers) - 1; i >= 0; i-- { // in Kafka the last one counts
		if headers[i].Key == key {
			return headers[i].Value
		}
	}
	return nil
}
