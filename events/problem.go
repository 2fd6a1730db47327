package events

import (
	"fmt"

	"termrisk/student"
)

// MaxRecordBytes is well above what colleges send.
const MaxRecordBytes = 1 << 20

// TooLarge is the problem of a record over MaxRecordBytes.
var TooLarge = &Problem{Cause: student.OverLimit, What: fmt.Sprintf("is larger than %d MiB", MaxRecordBytes>>20)}

// Problem is why a record is bad. Its Error never quotes the record, so it is safe for the rejects topic.
type Problem struct {
	Cause student.Cause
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
