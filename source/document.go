package source

import (
	"bytes"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/student"
)

// Paths that start with these look outside the record.
const (
	inKey      = "$key"
	inHeader   = "$header."
	inEnvelope = "$envelope."
)

// document is the message at hand, in which paths are looked up.
type document struct {
	message *kafkaio.Message
	key     *fastjson.Value // nil unless it is JSON or Avro, and wanted
	made    []byte
}

// valueKind is what a message had at a path. A table's cells are all text.
type valueKind uint8

const (
	textValue valueKind = iota // or null
	numberValue
	noValue
)

func (m *mapper) readsKey() bool {
	return slices.ContainsFunc(m.inputs, func(in input) bool { return strings.HasPrefix(in.path, inKey) })
}

// fetch fills a mapper's values from one change.
func (d *document) fetch(m *mapper, c *change) *events.Problem {
	d.made = d.made[:0]
	var faults []inputFault
	for i, in := range m.inputs {
		var value *fastjson.Value
		var text []byte
		switch path := in.path; {
		case !strings.HasPrefix(path, "$"):
			value = find(c.row, path)
		case path == inKey:
			value = d.key
			if value == nil {
				text = d.message.Key
			}
		case strings.HasPrefix(path, inKey+"."):
			value = find(d.key, path[len(inKey)+1:])
		case strings.HasPrefix(path, inHeader):
			text = header(d.message.Headers, path[len(inHeader):])
		case strings.HasPrefix(path, inEnvelope) && c.envelope == nil:
			text = header(d.message.Headers, "ce_"+path[len(inEnvelope):])
		case strings.HasPrefix(path, inEnvelope):
			value = find(c.envelope, path[len(inEnvelope):])
		default:
			value = find(c.row, path)
		}
		m.kinds[i] = kindOf(value, in)
		if value != nil {
			var fault string
			if text, fault = d.text(value, in.base64Scale); fault != "" {
				faults = append(faults, inputFault{i, fault})
			}
		}
		m.values[i] = events.Trim(text)
	}
	for _, fault := range faults {
		if m.needs(fault.input) {
			return &events.Problem{Cause: student.Unreadable, Field: m.inputs[fault.input].path, What: fault.what}
		}
	}
	return nil
}

type inputFault struct {
	input int
	what  string
}

func kindOf(value *fastjson.Value, in input) valueKind {
	switch {
	case value == nil:
		return noValue
	case value.Type() == fastjson.TypeString && in.base64Scale == nil, value.Type() == fastjson.TypeNull:
		return textValue
	}
	return numberValue
}

// needs reports whether the record depends on an input. Under first_of it does not if an earlier
// path has a value, or a path inside it has.
func (m *mapper) needs(input int) bool {
	inside := m.inputs[input].path + "."
	for _, r := range m.rules {
		at := slices.Index(r.from, input)
		isSpared := false
		for i, other := range r.from {
			hasValue := len(m.values[other]) > 0 && !r.isNull(m.values[other])
			isSpared = isSpared || r.First && hasValue && (i < at || strings.HasPrefix(m.inputs[other].path, inside))
		}
		if at >= 0 && !isSpared || r.OutOf != "" && r.outOf == input || r.YearsLater != "" && r.years == input {
			return true
		}
	}
	return slices.Contains(m.key, input) || slices.ContainsFunc(m.conditions, func(c condition) bool { return c.input == input })
}

// text writes a single value. A number keeps its digits, so that a 17-digit id is not rounded.
func (d *document) text(value *fastjson.Value, base64Scale *int) (text []byte, fault string) {
	const notDecimal = "is not a decimal in base64"
	var ok bool
	start := len(d.made)
	switch value.Type() {
	case fastjson.TypeNull:
	case fastjson.TypeString:
		text = value.GetStringBytes()
		if string(text) == "__debezium_unavailable_value" {
			return nil, "was left out of the change by the database; have it log whole rows"
		}
		if base64Scale == nil || len(text) == 0 {
			return text, ""
		}
		if d.made, ok = appendBase64Decimal(d.made, text, *base64Scale); !ok {
			return nil, notDecimal
		}
	case fastjson.TypeObject, fastjson.TypeArray:
		if !value.Exists("scale") || value.GetStringBytes("value") == nil { // not Debezium's VariableScaleDecimal
			return nil, "must be a single value, not an object or a list"
		}
		if d.made, ok = appendBase64Decimal(d.made, value.GetStringBytes("value"), value.GetInt("scale")); !ok {
			return nil, notDecimal
		}
	default:
		d.made = value.MarshalTo(d.made)
	}
	return d.made[start:], ""
}

// find follows a path of keys and list positions with dots between them, or gives nil. A key may
// have dots of its own, as in xAPI, and may differ in letter case, as databases' names do.
func find(value *fastjson.Value, path string) *fastjson.Value {
	if found := child(value, path); found != nil || value == nil {
		return found
	}
	for dot := range len(path) {
		if path[dot] == '.' {
			if next := child(value, path[:dot]); next != nil {
				return find(next, path[dot+1:])
			}
		}
	}
	return nil
}

func child(value *fastjson.Value, key string) (found *fastjson.Value) {
	found = value.Get(key)
	if found == nil && value.GetObject() != nil {
		value.GetObject().Visit(func(other []byte, v *fastjson.Value) {
			if len(other) == len(key) && bytes.EqualFold(other, []byte(key)) {
				found = v
			}
		})
	}
	return found
}
