package student

import (
	"math"
	"slices"
	"time"
)

// Students is the student table: a group and attributes that belong to no term. They hold wherever
// the student's enrolment records give none.
const Students Feed = 4

const (
	studentsGroup = firstOwnField + iota
	firstStudentsAttribute
)

// KindDetail is one cell of the student table. It keeps the field's name in Subject and its value in Text.
const KindDetail Kind = 10

var studentsFeed = feedSpec{
	name:       "students",
	isOptional: true,

	fields:        []FieldSpec{studentsGroup: groupField},
	hasNoTerm:     true,
	hasAttributes: true,
	needs:         func(func(Field) bool) []Field { return nil },
	read:          readStudent,

	kinds: [maxKinds]*kindSpec{
		KindDetail: {write: writeDetail, covers: true, day: noDay, earlyVersions: firstValue},
	},
	canMove: func(Fact, int) bool { return true },

	fileWords:   "students demograph cohort",
	fitsColumns: func(has func(FieldSpec) bool) bool { return has(groupField) && !has(commonFields[FieldTerm]) },
}

// readStudent makes a fact of each field that the record carries, which may be none. A retraction takes
// back those fields or, if it carries none, all of them.
func readStudent(r *RecordReader) {
	all := r.retracts() && !r.Has(studentsGroup) && !r.hasAttribute(firstStudentsAttribute)
	if all || r.Has(studentsGroup) {
		readAttribute(r, KindDetail, studentsGroup, Attribute{Name: groupField.Name, Type: Category})
	}
	readAttributes(r, KindDetail, firstStudentsAttribute, all)
}

func writeDetail(w fieldWriter, f Fact) {
	value := w.names.Text(f.Text)
	if w.retraction { // it takes back the fields that it carries, so any value stands in
		value = "1"
	}
	w.set(w.names.Text(f.Subject), value)
}

func noDay(Fact) float64 { return math.Inf(-1) }

// AwaitsEnrolment reports whether the student is only in the student table, and was put there at a time or later.
func (h *History) AwaitsEnrolment(since time.Time) bool {
	details := h.termless.of(KindDetail)
	return len(details) == len(h.facts) && slices.ContainsFunc(details, func(f Fact) bool { return f.Time >= since.UnixNano() })
}
