package source

import "termrisk/events"

// isNull reports whether one of a rule's inputs stands for no value.
func (r *rule) isNull(text []byte) bool {
	switch mayBeCode := r.form == asText || r.form == asGrade || len(r.Tables) > 0; {
	case r.keepsNulls, r.isFailedFormula(text):
		return false
	case mayBeCode:
		return events.IsNull(text)
	}
	return events.MayBeNull(text)
}

// isFailedFormula leaves out #N/A where it means only that nothing is known.
func (r *rule) isFailedFormula(text []byte) bool {
	return events.IsFailedFormula(text) && (!r.mayBeUnknown || !events.IsNull(text))
}

// endsInDigit spares nearly every id and code a closer look.
func endsInDigit(text []byte) bool { return text[len(text)-1]-'0' <= 9 }

// screen keeps a null or the label of a sum from naming a student, a course, a meeting or an invoice.
func (m *mapper) screen(r *rule, text []byte, isDelete bool) ([]byte, *events.Problem) {
	switch literal, isQuoted := unquote(text); {
	case isQuoted && r.form == asText:
		return literal, nil
	case isQuoted:
	case r.names && !isDelete && m.isSum(r, text):
		return text, unreadable(isTotals)
	case r.form == asText && m.Reader.Fields.Spec(r.Field).Identifies && r.isNull(text):
		return nil, nil
	}
	return text, nil
}

// unquote reads ="text", with which an export stops a spreadsheet from taking a text for anything else.
func unquote(text []byte) (literal []byte, isQuoted bool) {
	if n := len(text); n > 3 && text[0] == '=' && text[1] == '"' && text[n-1] == '"' {
		return text[2 : n-1], true
	}
	return text, false
}

// Quote writes an id, a code or a category so that a file gives it back, even if it looks like a null,
// a failed formula, a rounded number or the label of a sum.
func Quote(value string) string {
	text := []byte(value)
	if len(text) == 0 || endsInDigit(text) && !hasTotalAmongWords(text) && !isRounded(text) {
		return value
	}
	_, isQuoted := unquote(text)
	if isQuoted || isRounded(text) || events.IsNull(text) || events.IsFailedFormula(text) || labelOf(text) != otherWord || endsInTotal(text) {
		return `="` + value + `"`
	}
	return value
}
