package source_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/events"
	"termrisk/internal/kafkaio"
)

const rowSchema = `{"type":"record","name":"Value","namespace":"sis","fields":[
	{"name":"who","type":"long"}, {"name":"nr","type":["null","string"]}, {"name":"posted","type":"boolean"},
	{"name":"owed","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":3}},
	{"name":"due","type":["null",{"type":"int","connect.name":"io.debezium.time.Date"}]},
	{"name":"changed","type":{"type":"long","logicalType":"timestamp-millis"}}]}`

const envelopeSchema = `{"type":"record","name":"Envelope","namespace":"sis","fields":[
	{"name":"before","type":["null","sis.Value"]}, {"name":"after","type":["null","sis.Value"]}, {"name":"op","type":"string"}]}`

// avroChange is a snapshot's row, encoded by the Avro specification: its numbers are Go's varints.
func avroChange() []byte {
	long := func(n int64) []byte { return binary.AppendVarint(nil, n) }
	text := func(s string) []byte { return append(long(int64(len(s))), s...) }
	return slices.Concat(long(0), long(1), long(12345678901234567), long(1), text("I"), []byte{1}, text("\x69\xdc"), long(1), long(19969), long(1725372000000), text("r"))
}

const avroRecord = `{"student_id":"12345678901234567","time":"2024-09-03T14:00:00Z","invoice":"I","due_date":"2024-09-03","outstanding":27.1}`

func framed(id byte, payload []byte) kafkaio.Message {
	return kafkaio.Message{Value: append([]byte{0, 0, 0, 0, id}, payload...)}
}

type fakeRegistry struct {
	topic
	requests, failWith atomic.Int32
}

func newRegistry(t testing.TB) *fakeRegistry {
	envelope := map[string]any{"schema": envelopeSchema, "references": []any{map[string]any{"name": "sis.Value", "subject": "row", "version": 2}}}
	entries := map[string]any{
		"/schemas/ids/1": envelope, "/schemas/guids/30313233-3435-3637-3839-616263646566": envelope,
		"/subjects/row/versions/2": map[string]any{"schema": rowSchema},
		"/schemas/ids/2":           map[string]any{"schema": "{}", "schemaType": "JSON"},
		"/schemas/ids/3":           map[string]any{"schema": "message M {}", "schemaType": "PROTOBUF"},
	}
	r := &fakeRegistry{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		entry, ok := entries[request.URL.Path]
		switch user, password, _ := request.BasicAuth(); {
		case r.failWith.Load() != 0:
			w.WriteHeader(int(r.failWith.Load()))
			entry = map[string]any{"error_code": r.failWith.Load()}
		case user != "reader" || password != "SECRET":
			w.WriteHeader(http.StatusUnauthorized)
		case !ok:
			w.WriteHeader(http.StatusNotFound)
			entry = map[string]any{"error_code": 40403}
		}
		assert.NoError(t, json.NewEncoder(w).Encode(entry))
	}))
	t.Cleanup(server.Close)
	r.topic = newTopic(t, invoices+"schema_registry: {username: reader, password: SECRET, url: "+server.URL+"}")
	return r
}

func TestConfluentFraming(t *testing.T) {
	in := newRegistry(t)
	in.gives(framed(1, avroChange()), avroRecord)
	in.gives(framed(1, avroChange()), avroRecord)
	assert.EqualValues(t, 2, in.requests.Load(), "the schema and its reference, once")
	in.gives(withHeaders(kafkaio.Message{Value: avroChange()}, "__value_schema_id", "\x010123456789abcdef"), avroRecord)

	inJSON := framed(2, []byte(`{"who":12345678901234567,"nr":"I","posted":true,"owed":27.1,"due":"2024-09-03","changed":"2024-09-03T14:00:00Z"}`))
	in.gives(inJSON, avroRecord)
	in.rejects(framed(1, avroChange()[:12]), "does not fit its Avro schema")
	in.rejects(framed(3, nil), "Protobuf is not read")
	in.rejects(framed(9, nil), "the registry does not have")

	without := newTopic(t, invoices)
	without.gives(inJSON, avroRecord)
	without.rejects(framed(1, avroChange()), "set schema_registry.url")
}

func TestARegistryInTroubleRejectsNothing(t *testing.T) {
	in := newRegistry(t)
	for _, status := range []int32{http.StatusServiceUnavailable, http.StatusUnauthorized, http.StatusNotFound} {
		in.failWith.Store(status)
		_, err := in.read(framed(1, avroChange()))
		require.Error(t, err)
		_, rejected := errors.AsType[*events.Problem](err)
		assert.False(t, rejected, status)
		assert.NotContains(t, err.Error(), "SECRET")
	}
	in.failWith.Store(0)
	in.gives(framed(1, avroChange()), avroRecord)
}

func BenchmarkAvro(b *testing.B) { benchmark(b, newRegistry(b).topic, framed(1, avroChange())) }
