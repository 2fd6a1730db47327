package source

import (
	"context"
	"errors"

	"github.com/valyala/fastjson"

	"termrisk/events"
	"termrisk/internal/kafkaio"
)

// unpacker turns a message's key or value into plain JSON values: it takes off the Confluent
// framing, decodes Avro, and applies a Kafka Connect schema. Each shows itself in the bytes.
type unpacker struct {
	registry *registry // nil if none is configured
	header   string    // which may hold the schema's id in place of the framing
	parser   fastjson.Parser
	arena    fastjson.Arena
}

// unpack gives nil for a tombstone. The value is valid until the next call.
func (u *unpacker) unpack(ctx context.Context, data []byte, headers []kafkaio.Header) (*fastjson.Value, error) {
	if data == nil {
		return nil, nil
	}
	if len(data) > events.MaxRecordBytes {
		return nil, events.TooLarge
	}
	u.arena.Reset()
	id, data := cutSchemaID(data, header(headers, u.header))
	if id != "" && u.registry != nil {
		schema, err := u.registry.schema(ctx, id)
		if err != nil {
			return nil, err
		}
		if schema != nil {
			return decodeAvro(&u.arena, schema, data)
		}
	}
	value, err := u.parser.ParseBytes(data)
	switch {
	case err != nil && id != "" && u.registry == nil:
		return nil, unreadable("has a schema id and is not JSON; to read Avro, set schema_registry.url")
	case err != nil:
		return nil, unreadable("is unreadable: it is not JSON") // the parser's own error quotes the record
	case value.GetObject() != nil && value.GetObject().Len() == 2 && value.Exists("schema") && value.Exists("payload"):
		value = applyConnectSchema(&u.arena, value.Get("schema"), value.Get("payload"))
	}
	if value.Type() == fastjson.TypeNull {
		return nil, nil
	}
	return value, nil
}

// unpackKey gives nil for a key that is plain text.
func (u *unpacker) unpackKey(ctx context.Context, message *kafkaio.Message) (*fastjson.Value, error) {
	key, err := u.unpack(ctx, message.Key, message.Headers)
	if _, bad := errors.AsType[*events.Problem](err); bad && (len(message.Key) == 0 || message.Key[0] != 0) {
		return nil, nil
	}
	return key, err
}
