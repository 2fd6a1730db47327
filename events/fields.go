// Package events is the records that go in and come out: their fields, how input is checked and
// turned into facts, and how output is spelt.
package events

import (
	"bytes"

	"termrisk/student"
)

// Field is a place in a Record. The declared attributes follow the built-in fields.
type Field int

// The built-in fields.
const (
	NoField Field = iota - 1
	StudentID
	Term
	Time
	Deleted
	Status
	Group
	TermIndex
	Course
	Grade
	Credits
	Meeting
	Attended
	Scheduled
	MonthsInArrears
	Invoice
	DueDate
	Outstanding
	FirstAttribute
)

var fieldNames = [FirstAttribute]string{
	"student_id", "term", "time", "deleted", "status", "group", "term_index", "course", "grade", "credits",
	"meeting", "attended", "scheduled", "months_in_arrears", "invoice", "due_date", "outstanding",
}

var feedFields = [student.FeedCount][]Field{
	student.Enrolment:  {StudentID, Term, Time, Status, Group, TermIndex, Scheduled, Deleted},
	student.Grades:     {StudentID, Term, Time, Course, Grade, Credits, Deleted},
	student.Attendance: {StudentID, Term, Time, Course, Meeting, Status, Attended, Scheduled, Deleted},
	student.Fees:       {StudentID, Term, Time, MonthsInArrears, Invoice, DueDate, Outstanding, Deleted},
}

// Record is one input record as text, by Field. An absent or null field is empty. JSON and files
// both become Records, so one Reader checks both.
type Record [][]byte

// Fields is the fields of one feed.
type Fields struct {
	Feed       student.Feed
	All        []Field
	names      []string // by Field
	attributes []student.Attribute
}

// NewFields lists a feed's fields. Only enrolment has attributes.
func NewFields(feed student.Feed, attributes []student.Attribute) *Fields {
	f := &Fields{Feed: feed, All: append([]Field(nil), feedFields[feed]...), names: append([]string(nil), fieldNames[:]...), attributes: attributes}
	if feed == student.Enrolment {
		for _, attribute := range attributes {
			f.All, f.names = append(f.All, Field(len(f.names))), append(f.names, attribute.Name)
		}
	}
	return f
}

// Find returns the field with this name, or NoField.
func (f *Fields) Find(name []byte) Field {
	for _, field := range f.All {
		if f.names[field] == string(name) {
			return field
		}
	}
	return NoField
}

// Name is how a field is spelt in records.
func (f *Fields) Name(field Field) string { return f.names[field] }

// Type says what a field holds. Texts, dates and grades are all Category.
func (f *Fields) Type(field Field) student.ValueType {
	switch {
	case field >= FirstAttribute:
		return f.attributes[field-FirstAttribute].Type
	case field == Deleted:
		return student.Boolean
	case field == TermIndex, field == Credits, field == Attended, field == Scheduled, field == MonthsInArrears, field == Outstanding:
		return student.Number
	}
	return student.Category
}

// Names lists the names of All.
func (f *Fields) Names() (names []string) {
	for _, field := range f.All {
		names = append(names, f.names[field])
	}
	return names
}

// Lacking returns a field without which no record could give a fact, or NoField.
func (f *Fields) Lacking(has func(Field) bool) Field {
	needed := []Field{StudentID, Term, Status}
	switch {
	case f.Feed == student.Grades:
		needed = []Field{StudentID, Term, Course, Grade}
	case f.Feed == student.Attendance && (has(Attended) || has(Scheduled)):
		needed = []Field{StudentID, Term, Attended, Scheduled}
	case f.Feed == student.Attendance:
		needed = []Field{StudentID, Term, Meeting, Status}
	case f.Feed == student.Fees && has(MonthsInArrears):
		needed = []Field{StudentID, Term}
	case f.Feed == student.Fees:
		needed = []Field{StudentID, Invoice, DueDate, Outstanding}
	}
	for _, field := range needed {
		if !has(field) {
			return field
		}
	}
	return NoField
}

// NewRecord returns an empty record with room for these fields.
func (f *Fields) NewRecord() Record { return make(Record, len(f.names)) }

// Trim drops the spaces around a value, such as the padding of a fixed-width column. Every way into a
// Record uses it, so that one id is one student everywhere.
func Trim(text []byte) []byte {
	if n := len(text); n > 0 && text[0]-'!' <= '~'-'!' && text[n-1]-'!' <= '~'-'!' {
		return text
	}
	return bytes.TrimSpace(text)
}
