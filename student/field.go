package student

import "slices"

// Record is one input record as text, by Field. An absent or null field is empty. JSON and files
// both become Records, so one RecordReader checks both.
type Record [][]byte

// Field is a place in a Record. Every record starts with the same four. Then come its feed's own
// fields, whose numbers mean nothing in another feed, and then any attributes.
type Field int

// The fields that every record has.
const (
	NoField Field = iota - 1
	FieldStudentID
	FieldTerm
	FieldTime
	FieldDeleted
	firstOwnField
)

// FieldType says what a field holds, and so how other systems' spellings of it are normalized.
type FieldType uint8

// The types of field.
const (
	TypeText FieldType = iota
	TypeID             // a student's
	TypeNumber
	TypeBoolean
	TypeWord    // one of FieldSpec.Words
	TypeGrade   // a mark on the college's scale
	TypeTime    // an instant
	TypeDate    // a day
	TypeMeeting // a text that names an occasion, and is often its date or time
)

// FieldSpec declares a field.
type FieldSpec struct {
	Name string
	Type FieldType
	// Identifies is true if the field is part of what says which fact a record is about.
	Identifies bool
	// IsAmount is true of a TypeNumber field that holds money, which ledgers print in ways of their own.
	IsAmount bool
	// Words are the values of a TypeWord field, each at its Code. The first is empty.
	Words []string

	// Columns is what other systems' exports call the field, the likeliest first, separated by spaces.
	Columns string
	// Codes gives, for each of Words, the codes that those exports use for it, separated by spaces.
	Codes map[string]string
}

var commonFields = [firstOwnField]FieldSpec{
	FieldStudentID: {
		Name: "student_id", Type: TypeID, Identifies: true,
		Columns: "student_id student_number student_no student_guid student_unique_id student_sis_id id_student emplid pidm roll_no roll_number " +
			"study_id mcid registration_no matriculation_number student learner_id person_id user_id id",
	},
	FieldTerm: {
		Name: "term", Identifies: true,
		Columns: "term term_code term_id strm semester academic_term academic_period term_name term_course code_presentation sem trimester quarter session_name period",
	},
	FieldTime: {
		Name: "time", Type: TypeTime,
		Columns: "time updated_at modified last_modified last_modified_date activity_date recorded_at timestamp",
	},
	FieldDeleted: {Name: "deleted", Type: TypeBoolean, Columns: "deleted"},
}

// Fields returns the feed's fields, each at its Field, and their order in files and messages. Only a
// feed that carries attributes takes those given.
func (f Feed) Fields(attributes []Attribute) (specs []FieldSpec, order []Field) {
	specs = slices.Concat(commonFields[:], feeds[f].fields[firstOwnField:])
	order = []Field{FieldStudentID, FieldTerm, FieldTime}
	if feeds[f].hasNoTerm {
		order = []Field{FieldStudentID, FieldTime}
	}
	for field := firstOwnField; int(field) < len(specs); field++ {
		order = append(order, field)
	}
	order = append(order, FieldDeleted)
	if !feeds[f].hasAttributes {
		return specs, order
	}
	types := map[ValueType]FieldType{Number: TypeNumber, Boolean: TypeBoolean, Category: TypeText}
	for _, attribute := range attributes {
		order = append(order, Field(len(specs)))
		specs = append(specs, FieldSpec{Name: attribute.Name, Type: types[attribute.Type]})
	}
	return specs, order
}

// KeyFields lists the feed's own fields that say which fact a record is about.
func (f Feed) KeyFields() (fields []Field) {
	for field, spec := range feeds[f].fields {
		if spec.Identifies {
			fields = append(fields, Field(field))
		}
	}
	return fields
}

// Lacking returns a field without which no record that has only some fields could give a fact, or NoField.
func (f Feed) Lacking(has func(Field) bool) Field {
	for _, field := range append([]Field{FieldStudentID}, feeds[f].needs(has)...) {
		if !has(field) {
			return field
		}
	}
	return NoField
}
