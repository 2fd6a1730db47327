package events

import (
	"bytes"

	"termrisk/student"
)

// Fields is the fields of one feed, with any attributes that the configuration adds.
type Fields struct {
	Feed  student.Feed
	All   []student.Field     // in the order of files and messages
	specs []student.FieldSpec // by Field
}

// NewFields lists a feed's fields.
func NewFields(feed student.Feed, attributes []student.Attribute) *Fields {
	specs, order := feed.Fields(attributes)
	return &Fields{Feed: feed, All: order, specs: specs}
}

// Find returns the field with this name, or NoField.
func (f *Fields) Find(name []byte) student.Field {
	for _, field := range f.All {
		if f.specs[field].Name == string(name) {
			return field
		}
	}
	return student.NoField
}

// Spec is a field's declaration.
func (f *Fields) Spec(field student.Field) *student.FieldSpec { return &f.specs[field] }

// Name is what a field is called in records.
func (f *Fields) Name(field student.Field) string { return f.specs[field].Name }

// Names lists the names of All.
func (f *Fields) Names() (names []string) {
	for _, field := range f.All {
		names = append(names, f.Name(field))
	}
	return names
}

// NewRecord returns an empty record with room for these fields.
func (f *Fields) NewRecord() student.Record { return make(student.Record, len(f.specs)) }

// problem gives a fault its field's name and value.
func (f *Fields) problem(fault *student.Fault, record student.Record) *Problem {
	return &Problem{Cause: fault.Cause, Field: f.Name(fault.Field), Value: string(record[fault.Field]), What: fault.What}
}

// Trim drops the spaces around a value, such as the padding of a fixed-width column. Every way into a
// Record uses it, so that one id is one student everywhere.
func Trim(text []byte) []byte {
	if n := len(text); n > 0 && text[0]-'!' <= '~'-'!' && text[n-1]-'!' <= '~'-'!' {
		return text
	}
	return bytes.TrimSpace(text)
}

// TakesAnyText reports whether a field is an id, a course, a meeting, an invoice or a category.
func (f *Fields) TakesAnyText(field student.Field) bool {
	fieldType := f.specs[field].Type
	return field != student.FieldTerm && (fieldType == student.TypeID || fieldType == student.TypeText || fieldType == student.TypeMeeting)
}
