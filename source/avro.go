package source

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"

	"github.com/twmb/avro"
	"github.com/valyala/fastjson"
)

// number is the digits of a decimal.
type number string

// avroOptions decode times and decimals to what they would be under a Kafka Connect schema.
var avroOptions = []avro.SchemaOpt{
	avro.WithLaxNames(nil),
	avro.CustomType{AvroType: "int", Decode: decodeAvroLeaf},
	avro.CustomType{AvroType: "long", Decode: decodeAvroLeaf},
	avro.CustomType{LogicalType: "decimal", Decode: decodeAvroLeaf},
}

func decodeAvroLeaf(value any, schema *avro.SchemaNode) (any, error) {
	var n int64
	switch value := value.(type) {
	case []byte:
		digits, _ := appendDecimal(nil, value, schema.Scale)
		return number(cmp.Or(string(digits), "NaN")), nil
	case int32:
		n = int64(value)
	case int64:
		n = value
	}
	connectName, _ := schema.Props["connect.name"].(string)
	if text, ok := formatTime(cmp.Or(schema.LogicalType, connectName), n); ok {
		return text, nil
	}
	return n, nil
}

func decodeAvro(arena *fastjson.Arena, schema *avro.Schema, data []byte) (*fastjson.Value, error) {
	var decoded any
	if rest, err := schema.Decode(data, &decoded); err != nil || len(rest) > 0 {
		return nil, unreadable("is unreadable: it does not fit its Avro schema") // the library's error may quote the record
	}
	if decoded == nil {
		return nil, nil
	}
	return toJSON(arena, decoded), nil
}

func toJSON(arena *fastjson.Arena, decoded any) *fastjson.Value {
	switch value := decoded.(type) {
	case nil:
		return arena.NewNull()
	case map[string]any:
		object := arena.NewObject()
		for key, inner := range value {
			object.Set(key, toJSON(arena, inner))
		}
		return object
	case []any:
		list := arena.NewArray()
		for i, item := range value {
			list.SetArrayItem(i, toJSON(arena, item))
		}
		return list
	case string:
		return arena.NewString(value)
	case []byte:
		return arena.NewString(base64.StdEncoding.EncodeToString(value))
	case bool:
		if value {
			return arena.NewTrue()
		}
		return arena.NewFalse()
	case number:
		return arena.NewNumberString(string(value))
	case int64:
		return arena.NewNumberString(strconv.FormatInt(value, 10))
	case float64:
		return arena.NewNumberString(strconv.FormatFloat(value, 'g', -1, 64))
	case float32:
		return arena.NewNumberString(strconv.FormatFloat(float64(value), 'g', -1, 32))
	}
	return arena.NewString(fmt.Sprint(decoded)) // a UUID, or the like
}
