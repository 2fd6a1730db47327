package events

import (
	"bytes"
	"fmt"

	"github.com/valyala/fastjson"

	"termrisk/student"
)

// JSONParser turns flat JSON objects into Records. It serves one set of fields, and is not safe for concurrent use.
type JSONParser struct {
	parser  fastjson.Parser
	numbers []byte
	keys    [32]knownKey // by position in the object
}

var notObject = &Problem{Cause: student.Unreadable, What: fmt.Sprintf("is unreadable: it is not one JSON object, nested at most %d deep", fastjson.MaxDepth)}

// Parse fills record from a JSON object, dropping undeclared fields. The record is valid until the next call, while value is.
func (p *JSONParser) Parse(value []byte, fields *Fields, record student.Record) (problem *Problem) {
	if len(value) > MaxRecordBytes {
		return TooLarge
	}
	clear(record)
	if p.parseFlat(value, fields, record) {
		return nil
	}
	parsed, err := p.parser.ParseBytes(value)
	if err != nil || parsed.Type() != fastjson.TypeObject {
		return notObject // the parser's own error quotes the record
	}
	clear(record)
	p.numbers = p.numbers[:0]
	parsed.GetObject().Visit(func(key []byte, v *fastjson.Value) {
		field := fields.Find(key)
		if field == student.NoField {
			return
		}
		switch v.Type() {
		case fastjson.TypeString:
			record[field] = Trim(v.GetStringBytes())
		case fastjson.TypeNull:
		case fastjson.TypeObject, fastjson.TypeArray:
			problem = &Problem{Cause: student.Unreadable, Field: fields.Name(field), What: "must be a single value, not an object or a list"}
		default: // as written, so that a 17-digit id is not rounded
			from := len(p.numbers)
			p.numbers = v.MarshalTo(p.numbers)
			record[field] = p.numbers[from:]
			if field == student.FieldStudentID && len(bytes.TrimLeft(record[field], "0123456789")) > 0 {
				problem = &Problem{Cause: student.Unreadable, Field: fields.Name(field), What: "must be text or a whole number"}
			}
		}
	})
	return problem
}
