package events

import (
	"encoding/json"

	"termrisk/student"
)

// AppendJSON spells a checked record in the native format, with numbers and booleans as JSON's own.
func (r *Reader) AppendJSON(out []byte, record Record) []byte {
	o := openObject(out)
	for _, field := range r.Fields.All {
		name, text := r.Fields.Name(field), record[field]
		if len(text) == 0 {
			continue
		}
		switch valueType := r.typeOf(field); {
		case valueType == student.Boolean:
			value, _ := student.ParseBoolean(string(text))
			o = o.boolean(name, value)
		case valueType == student.Number && json.Valid(text):
			o = append(o.key(name), text...)
		default:
			o = o.text(name, string(text))
		}
	}
	return o.close()
}

func (r *Reader) typeOf(field Field) student.ValueType {
	switch {
	case field >= FirstAttribute:
		return r.rules.Attributes[field-FirstAttribute].Type
	case field == Deleted:
		return student.Boolean
	case field == TermIndex, field == Credits, field == Attended, field == Scheduled, field == MonthsInArrears, field == Outstanding:
		return student.Number
	}
	return student.Category
}
