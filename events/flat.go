package events

import (
	"bytes"

	"termrisk/student"
)

// parseFlat is the fast path for what producers nearly always send: one flat object with no escapes.
// It points the record into value and copies nothing. On anything else it gives up, and the full
// parser decides.
func (p *JSONParser) parseFlat(value []byte, fields *Fields, record student.Record) bool {
	at := skipSpace(value, 0)
	if at == len(value) || value[at] != '{' || bytes.IndexByte(value, '\\') >= 0 {
		return false
	}
	for position := 0; ; position++ {
		var field student.Field
		field, at = p.key(value, at+1, position, fields)
		if at >= len(value) {
			return false
		}
		var text []byte
		if value[at] == '"' {
			length := bytes.IndexByte(value[at+1:], '"')
			if length < 0 {
				return false
			}
			text, at = value[at+1:at+1+length], at+length+2
		} else {
			text = literal(value[at:], field == student.FieldStudentID)
			if text == nil {
				return false
			}
			at += len(text)
			if text[0] == 'n' {
				field = student.NoField
			}
		}
		if field != student.NoField {
			record[field] = Trim(text)
		}
		at = skipSpace(value, at)
		if at == len(value) || value[at] != ',' {
			return at < len(value) && value[at] == '}' && skipSpace(value, at+1) == len(value)
		}
	}
}

// knownKey is a key as the last record wrote it, with its quotes, colon and spaces.
type knownKey struct {
	text  []byte
	field student.Field
}

// key reads a key, and returns where its value starts, or the end of value if it cannot. A producer
// keeps its keys in one order, so one comparison is mostly enough.
func (p *JSONParser) key(value []byte, from, position int, fields *Fields) (student.Field, int) {
	known := &p.keys[position%len(p.keys)]
	if len(known.text) > 0 && bytes.HasPrefix(value[from:], known.text) {
		return known.field, skipSpace(value, from+len(known.text))
	}
	rest, opened := bytes.CutPrefix(value[skipSpace(value, from):], []byte(`"`))
	name, rest, _ := bytes.Cut(rest, []byte(`"`))
	colon := skipSpace(value, len(value)-len(rest))
	if !opened || colon == len(value) || value[colon] != ':' {
		return student.NoField, len(value)
	}
	known.text = append(known.text[:0], value[from:colon+1]...)
	known.field = fields.Find(name)
	return known.field, skipSpace(value, colon+1)
}

// literal gives the plain number, true, false or null that text starts with, or nil.
func literal(text []byte, digitsOnly bool) []byte {
	n := 0
	for n < len(text) && (text[n]-'0' <= 9 || n > 0 && text[n] == '.' && !digitsOnly) {
		n++
	}
	for _, word := range [...]string{"null", "true", "false"} {
		if n == 0 && !digitsOnly && bytes.HasPrefix(text, []byte(word)) {
			n = len(word)
		}
	}
	if n == 0 {
		return nil
	}
	return text[:n]
}

func skipSpace(text []byte, at int) int {
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\n' || text[at] == '\t' || text[at] == '\r') {
		at++
	}
	return at
}
