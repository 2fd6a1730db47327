package student

// Limits on input, well above what colleges send.
const (
	MaxTextBytes = 256 // of an id or any other field that is read
	FirstYear    = 1900
	LastYear     = 2200
)

// Cause is a kind of fault in a record. There are few, so they can label a metric.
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

// What is said of a field in another encoding, and of a date beyond FirstYear or LastYear.
const (
	NotUTF8      = "is not UTF-8 text"
	OutsideYears = "is out of range: it must lie between the years 1900 and 2200"
)

// Fault is what is wrong with one field of a record.
type Fault struct {
	Cause Cause
	Field Field
	What  string // finishes a sentence that starts with the field's name
}
