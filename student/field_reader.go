package student

import (
	"bytes"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// FieldReader reads the fields of one record at a time. On a fault it notes it and returns zero, so
// that its caller reads straight through and asks for the Fault at the end.
type FieldReader struct {
	record   Record
	fault    *Fault
	lastTerm Name // feeds stay in one term for long stretches
}

// Start turns to a record.
func (r *FieldReader) Start(record Record) {
	r.record = record
	r.fault = nil
}

// Fault is the first thing found wrong with the record, or nil.
func (r *FieldReader) Fault() *Fault { return r.fault }

// Fail notes a fault, unless there is one already.
func (r *FieldReader) Fail(cause Cause, field Field, what string) {
	if r.fault == nil {
		r.fault = &Fault{Cause: cause, Field: field, What: what}
	}
}

// Has reports whether the field has a value.
func (r *FieldReader) Has(field Field) bool { return len(r.record[field]) > 0 }

// Require is Has for a field that must.
func (r *FieldReader) Require(field Field) bool {
	if !r.Has(field) {
		r.Fail(MissingField, field, "is missing")
	}
	return r.Has(field)
}

var tooLong = fmt.Sprintf("is longer than %d bytes", MaxTextBytes)

// Text reads a field as text of a sane length.
func (r *FieldReader) Text(field Field) []byte {
	text := r.record[field]
	switch {
	case len(text) > MaxTextBytes:
		r.Fail(OverLimit, field, tooLong)
	case !utf8.Valid(text):
		r.Fail(Unreadable, field, NotUTF8)
	default:
		return text
	}
	return nil
}

// Word returns the position of the field's value among words, in any letter case.
func (r *FieldReader) Word(field Field, words []string) Code {
	if !r.Require(field) {
		return 0
	}
	for code, word := range words {
		if word == string(r.record[field]) {
			return Code(code)
		}
	}
	for code, word := range words {
		if code > 0 && bytes.EqualFold([]byte(word), r.record[field]) {
			return Code(code)
		}
	}
	r.Fail(UnknownValue, field, "is unknown: it must be one of "+strings.Join(words[1:], ", "))
	return 0
}

// Number reads a number from low to high.
func (r *FieldReader) Number(field Field, low, high float64) float64 {
	if !r.Require(field) {
		return 0
	}
	x, ok := ParseNumber(string(r.record[field]))
	switch {
	case !ok:
		r.Fail(Unreadable, field, "is not a number")
	case x < low || x > high:
		r.Fail(OutOfRange, field, fmt.Sprintf("is out of range: it must be from %g to %g", low, high))
	default:
		return x
	}
	return 0
}

// Boolean reads true or false.
func (r *FieldReader) Boolean(field Field) bool {
	value, ok := ParseBoolean(string(r.record[field]))
	if !ok {
		r.Fail(UnknownValue, field, "is neither true nor false")
	}
	return value
}

// Day reads a date, or the date part of an RFC 3339 time, as a DayNumber. It reports false for an
// empty field or a placeholder.
func (r *FieldReader) Day(field Field, likely LikelyDates) (day float64, given bool) {
	text := r.record[field]
	if len(text) == 0 || IsZeroDate(text) {
		return 0, false
	}
	date, err := time.Parse(time.DateOnly, string(text))
	if err != nil && date.UnmarshalText(text) != nil {
		r.Fail(Unreadable, field, "is not a date, such as 2025-01-13")
	}
	return DayNumber(date), date.Unix() >= likely.From && date.Unix() <= likely.To
}

// Term reads the record's term or session, and gives 0 on a fault. A reader serves one calendar.
func (r *FieldReader) Term(calendar *Calendar) Name {
	if !r.Require(FieldTerm) {
		return 0
	}
	if string(r.record[FieldTerm]) != calendar.ids[r.lastTerm] {
		r.lastTerm = calendar.FindName(string(r.record[FieldTerm]))
	}
	if r.lastTerm == 0 {
		r.Fail(UndeclaredTerm, FieldTerm, "is not declared under terms in the configuration")
	}
	return r.lastTerm
}
