package events

import (
	"bytes"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"termrisk/student"
)

// These read one field of the current record. On a fault they note it and return zero, so that the
// code for each feed reads straight through.

func (r *Reader) fail(cause Cause, field Field, what string) {
	if r.problem == nil {
		r.problem = &Problem{Cause: cause, Field: r.Fields.Name(field), Value: string(r.record[field]), What: what}
	}
}

func (r *Reader) has(field Field) bool { return len(r.record[field]) > 0 }

func (r *Reader) require(field Field) bool {
	if !r.has(field) {
		r.fail(MissingField, field, "is missing")
	}
	return r.has(field)
}

var tooLong = fmt.Sprintf("is longer than %d bytes", MaxTextBytes)

func (r *Reader) text(field Field) []byte {
	text := r.record[field]
	switch {
	case len(text) > MaxTextBytes:
		r.fail(OverLimit, field, tooLong)
	case !utf8.Valid(text):
		r.fail(Unreadable, field, NotUTF8)
	default:
		return text
	}
	return nil
}

func (r *Reader) name(field Field) student.Name {
	last := &r.lastNames[min(field, FirstAttribute)]
	if int(*last) >= r.names.Len() || r.names.Text(*last) != string(r.record[field]) {
		*last = r.names.Intern(r.text(field))
	}
	return *last
}

// word returns the position of the field's value among words, in any letter case.
func (r *Reader) word(field Field, words []string) student.Code {
	if !r.require(field) {
		return 0
	}
	for code, word := range words {
		if word == string(r.record[field]) {
			return student.Code(code)
		}
	}
	for code, word := range words {
		if code > 0 && bytes.EqualFold([]byte(word), r.record[field]) {
			return student.Code(code)
		}
	}
	r.fail(UnknownValue, field, "is unknown: it must be one of "+strings.Join(words[1:], ", "))
	return 0
}

func (r *Reader) number(field Field, low, high float64) float64 {
	if !r.require(field) {
		return 0
	}
	x, ok := student.ParseNumber(string(r.record[field]))
	switch {
	case !ok:
		r.fail(Unreadable, field, "is not a number")
	case x < low || x > high:
		r.fail(OutOfRange, field, fmt.Sprintf("is out of range: it must be from %g to %g", low, high))
	default:
		return x
	}
	return 0
}

func (r *Reader) boolean(field Field) bool {
	value, ok := student.ParseBoolean(string(r.record[field]))
	if !ok {
		r.fail(UnknownValue, field, "is neither true nor false")
	}
	return value
}

// day reads a date, or the date part of an RFC 3339 time, as a student.DayNumber.
func (r *Reader) day(field Field) float64 {
	if !r.require(field) {
		return 0
	}
	date, err := time.Parse(time.DateOnly, string(r.record[field]))
	if err != nil && date.UnmarshalText(r.record[field]) != nil {
		r.fail(Unreadable, field, "is not a date, such as 2025-01-13")
	} else if date.Year() < FirstYear || date.Year() > LastYear {
		r.fail(OutOfRange, field, "is out of range: it must lie between the years 1900 and 2200")
	}
	return student.DayNumber(date)
}
