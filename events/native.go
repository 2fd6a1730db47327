package events

import (
	"encoding/json"

	"termrisk/student"
)

// AppendJSON encodes a checked record in the native format, with numbers and booleans as JSON's own.
func (r *Reader) AppendJSON(out []byte, record student.Record) []byte {
	o := openObject(out)
	for _, field := range r.Fields.All {
		name, text := r.Fields.Name(field), record[field]
		if len(text) == 0 {
			continue
		}
		switch fieldType := r.Fields.Spec(field).Type; {
		case fieldType == student.TypeBoolean:
			value, _ := student.ParseBoolean(string(text))
			o = o.boolean(name, value)
		case fieldType == student.TypeNumber && isJSONNumber(text):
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
