package source

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"time"

	"github.com/twmb/avro"
	"github.com/valyala/fastjson"
)

const localTime = "2006-01-02T15:04:05.999999999"

func epochDay(n int64) time.Time  { return time.Unix(n*24*60*60, 0) }
func epochNano(n int64) time.Time { return time.Unix(0, n) }

// timeTypes says how to read the numbers that Kafka Connect, Debezium and Avro mark as times.
// Debezium's timestamps have no zone: they are what the database's clock showed.
var timeTypes = map[string]struct {
	read   func(int64) time.Time
	layout string
}{
	"org.apache.kafka.connect.data.Date":      {epochDay, time.DateOnly},
	"org.apache.kafka.connect.data.Timestamp": {time.UnixMilli, time.RFC3339Nano},
	"io.debezium.time.Date":                   {epochDay, time.DateOnly},
	"io.debezium.time.Timestamp":              {time.UnixMilli, localTime},
	"io.debezium.time.MicroTimestamp":         {time.UnixMicro, localTime},
	"io.debezium.time.NanoTimestamp":          {epochNano, localTime},
	"date":                                    {epochDay, time.DateOnly},
	"timestamp-millis":                        {time.UnixMilli, time.RFC3339Nano},
	"timestamp-micros":                        {time.UnixMicro, time.RFC3339Nano},
	"timestamp-nanos":                         {epochNano, time.RFC3339Nano},
	"local-timestamp-millis":                  {time.UnixMilli, localTime},
	"local-timestamp-micros":                  {time.UnixMicro, localTime},
	"local-timestamp-nanos":                   {epochNano, localTime},
}

// formatTime writes a number as its type says, if that is a type of time.
func formatTime(typeName string, n int64) (string, bool) {
	timeType, ok := timeTypes[typeName]
	if !ok {
		return "", false
	}
	return timeType.read(n).UTC().Format(timeType.layout), true
}

const connectDecimal = "org.apache.kafka.connect.data.Decimal"

// applyConnectSchema rewrites the decimals and times in a value as plain numbers and texts. What
// does not fit the schema stays as it is.
func applyConnectSchema(arena *fastjson.Arena, schema, value *fastjson.Value) *fastjson.Value {
	switch name := schema.GetStringBytes("name"); value.Type() {
	case fastjson.TypeObject:
		for _, field := range schema.GetArray("fields") {
			key := string(field.GetStringBytes("field"))
			if inner := value.Get(key); inner != nil {
				value.Set(key, applyConnectSchema(arena, field, inner))
			}
		}
	case fastjson.TypeArray:
		for i, item := range value.GetArray() {
			value.SetArrayItem(i, applyConnectSchema(arena, schema.Get("items"), item))
		}
	case fastjson.TypeString:
		if string(name) == connectDecimal {
			scale, err := strconv.Atoi(string(schema.GetStringBytes("parameters", "scale")))
			if number, ok := appendBase64Decimal(nil, value.GetStringBytes(), scale); ok && err == nil {
				return arena.NewNumberString(string(number))
			}
		}
	case fastjson.TypeNumber:
		if text, ok := formatTime(string(name), value.GetInt64()); ok {
			return arena.NewString(text)
		}
	default:
	}
	return value
}

func appendBase64Decimal(out, encoded []byte, scale int) ([]byte, bool) {
	unscaled, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return out, false
	}
	return appendDecimal(out, unscaled, scale)
}

// appendDecimal writes a signed big-endian integer times 10^-scale, with no needless zeros: an id
// of Oracle's type NUMBER must read as its digits.
func appendDecimal(out, unscaled []byte, scale int) ([]byte, bool) {
	const maxBytes, maxScale = 64, 130 // Oracle's numbers reach furthest
	if len(unscaled) == 0 || len(unscaled) > maxBytes || scale < -maxScale || scale > maxScale {
		return out, false
	}
	text := []byte(avro.RatFromBytes(unscaled, scale).FloatString(max(0, scale)))
	if scale > 0 {
		text = bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
	}
	return append(out, text...), true
}
