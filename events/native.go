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
		switch valueType := r.Fields.Type(field); {
		case valueType == student.Boolean:
			value, _ := student.ParseBoolean(string(text))
			o = o.boolean(name, value)
		case valueType == student.Number && isJSONNumber(text):
			o = append(o.key(name), text...)
		default:
			o = o.text(name, string(text))
		}
	}
	return o.close()
}

func isJSONNumber(text []byte) bool {
	_, isNumber := student.ParseNumber(string(text))
	return isNumber && json.Valid(text)
}
