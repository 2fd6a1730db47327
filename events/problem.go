package events

import "fmt"

// Limits on input, well above what colleges send.
const (
	MaxRecordBytes = 1 << 20
	MaxTextBytes   = 256 // of an id or any other field that is read
	MaxTermIndex   = 1000
	MaxScheduled   = 1e6 // some systems count minutes
	MaxAmount      = 1e15
	FirstYear      = 1900
	LastYear       = 2200
)

// Cause is a kind of problem. There are few, so they can label a metric.
type Cause string

// The causes.
const (
	Unreadable     Cause = "unreadable"
	MissingField   Cause = "missing_field"
	UndeclaredTerm Cause = "undeclared_term"
	UnknownValue   Cause = "unknown_value"
	OutOfRange     Cause = "out_of_range"
	FutureTime     Cause = "future_time"
	OverLimit      Cause = "over_limit"
)

// Causes lists them all.
var Causes = []Cause{Unreadable, MissingField, UndeclaredTerm, UnknownValue, OutOfRange, FutureTime, OverLimit}

// NotUTF8 is the What of a field in another encoding.
const NotUTF8 = "is not UTF-8 text"

// TooLarge is the problem of a record over MaxRecordBytes.
var TooLarge = &Problem{Cause: OverLimit, What: fmt.Sprintf("is larger than %d MiB", MaxRecordBytes>>20)}

// Problem is why a record is bad. Its Error never quotes the record, so it is safe for the rejects topic.
type Problem struct {
	Cause Cause
	Field string // empty if the whole record is at fault
	Value string
	What  string // finishes a sentence that starts with the field's name
}

func (p *Problem) Error() string {
	if p.Field == "" {
		return "the record " + p.What
	}
	return p.Field + " " + p.What
}

// Quoting words the problem with the bad value, for whoever holds the data anyway.
func (p *Problem) Quoting() string {
	if p.Value == "" {
		return p.Error()
	}
	return fmt.Sprintf("%s %.60q %s", p.Field, p.Value, p.What)
}
