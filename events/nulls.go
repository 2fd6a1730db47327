package events

import (
	"bytes"

	"termrisk/student"
)

// IsNull knows how databases, spreadsheets and scripts write that there is no value, in words that no
// college would take for a code.
func IsNull(text []byte) bool {
	switch string(text) {
	case "NULL", "null", "Null", "(null)", "(NULL)", "<null>", "<NULL>", "[NULL]", `\N`,
		"N/A", "n/a", "NaN", "nan", "NaT", "<NA>", "undefined":
		return true
	}
	return isFailedLookup(text)
}

// isFailedLookup knows Excel's #N/A in several languages. It is both a null and a failed formula: no
// value where one may be lacking, as in an attribute, and an error elsewhere.
func isFailedLookup(text []byte) bool {
	switch string(text) {
	case "#N/A", "#NV", "#N/D", "#N/B":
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
	return n > 2 && text[0] == '#' && (n > 4 && (text[n-1] == '!' || text[n-1] == '?') || isFailedLookup(text))
}

// FailedFormula is said of such a value.
const FailedFormula = "is a formula that failed or has no value; mend the cell in a spreadsheet program, and save the file"

// IsNoID knows what stands in a column of ids where the student is unknown.
func IsNoID(text []byte) bool {
	if n := len(text); n == 0 || text[n-1]-'0' <= 9 { // as nearly every id
		return n == len("Err:502") && string(text[:4]) == "Err:" // LibreOffice's failed formula
	}
	for _, word := range [...]string{"null", "none", "n/a", "#n/a", "(blank)", "(empty)"} {
		if len(word) == len(text) && bytes.EqualFold(text, []byte(word)) {
			return true
		}
	}
	return MayBeNull(text) || IsFailedFormula(text) || len(bytes.TrimLeft(text, "-#?")) == 0
}

// dropNulls empties the texts that stand for no value, so that none becomes a student or a category.
// A retraction keeps its categories, since they say what it takes back.
func (r *Reader) dropNulls(record student.Record) {
	if IsNoID(record[student.FieldStudentID]) {
		record[student.FieldStudentID] = nil
	}
	for _, field := range r.categories {
		if IsNull(record[field]) && !retracts(record) {
			record[field] = nil
		}
	}
}

func retracts(record student.Record) bool {
	deleted, _ := student.ParseBoolean(string(record[student.FieldDeleted]))
	return deleted
}
