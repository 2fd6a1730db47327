package events

import "termrisk/student"

// IsNull knows how databases, spreadsheets and scripts write that there is no value, in words that no
// college would take for a code.
func IsNull(text []byte) bool {
	switch string(text) {
	case "NULL", "null", "Null", "(null)", "(NULL)", "<null>", "<NULL>", "[NULL]", `\N`,
		"N/A", "n/a", "#N/A", "#NV", "#N/D", "#N/B", // the last three are Excel's in other languages
		"NaN", "nan", "NaT", "<NA>", "undefined":
		return true
	}
	return false
}

// MayBeNull also takes the words that can be a grade or a category, as NA is Namibia's code. In an
// id, a number, a date or a boolean they cannot.
func MayBeNull(text []byte) bool {
	switch string(text) {
	case "NA", "None", ".":
		return true
	}
	return IsNull(text)
}

// IsFailedFormula knows a spreadsheet's errors, such as #REF! and #NAME?, in any language.
func IsFailedFormula(text []byte) bool {
	n := len(text)
	return n > 4 && text[0] == '#' && (text[n-1] == '!' || text[n-1] == '?')
}

// FailedFormula is said of such a value.
const FailedFormula = "is a formula that failed or has no value; mend the cell in a spreadsheet program, and save the file"

// dropNulls empties the texts that stand for no value, so that none becomes a student, a course or a category.
func (r *Reader) dropNulls(record student.Record) *student.Fault {
	for _, field := range r.texts {
		switch text := record[field]; {
		case len(text) == 0 || text[len(text)-1]-'0' <= 9: // as nearly every id and code
		case IsNull(text), field == student.FieldStudentID && (MayBeNull(text) || string(text) == "-"):
			record[field] = nil
		case IsFailedFormula(text):
			return &student.Fault{Cause: student.Unreadable, Field: field, What: FailedFormula}
		}
	}
	return nil
}
