package source_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/source"
	"termrisk/student"
)

var arrived = time.Date(2025, 2, 1, 12, 0, 0, 0, time.UTC)

const calendar = `
timezone: America/New_York
terms: [{id: FA, starts: 2024-08-26}, {id: SP, starts: 2025-01-13}]
grades: {numeric: {min: 0, max: 100, pass: 40}, letters: us}
`

// topic reads messages of the topic t.
type topic struct {
	testing.TB
	config *config.Config
	reader source.TopicReader
}

func newTopic(t testing.TB, yaml string) topic {
	t.Helper()
	cfg, err := config.Parse([]byte(calendar + yaml))
	require.NoError(t, err)
	return topic{t, cfg, source.NewTopicReader(cfg, "t", student.NewNames(cfg.Rules))}
}

// read gives a message's records in the native format.
func (t topic) read(m kafkaio.Message) (records []string, err error) {
	m.Time = arrived.UnixNano()
	readings, err := t.reader.Read(t.Context(), &m)
	for _, r := range readings {
		records = append(records, string(r.Reader.AppendJSON(nil, r.Record)))
	}
	return records, err
}

func (t topic) gives(m kafkaio.Message, want ...string) {
	t.Helper()
	records, err := t.read(m)
	assert.NoError(t, err)
	assert.Equal(t, want, records)
}

func (t topic) rejects(m kafkaio.Message, says string) {
	t.Helper()
	records, err := t.read(m)
	assert.Empty(t, records)
	problem, ok := errors.AsType[*events.Problem](err)
	require.True(t, ok, "%v", err)
	assert.Contains(t, problem.Error(), says)
	assert.NotContains(t, problem.Error(), "SECRET")
}

func value(format string, args ...any) kafkaio.Message {
	return kafkaio.Message{Value: fmt.Appendf(nil, format, args...)}
}

func withHeaders(m kafkaio.Message, pairs ...string) kafkaio.Message {
	for i := 0; i < len(pairs); i += 2 {
		m.Headers = append(m.Headers, kafkaio.Header{Key: pairs[i], Value: []byte(pairs[i+1])})
	}
	return m
}

func TestAMappingFindsJoinsAndTranslates(t *testing.T) {
	in := newTopic(t, `
sources:
- feed: grades
  topic: t
  each: data
  where: {type: [Graded, Regraded]}
  unless: {$envelope.sensor: test}
  fields:
    student_id: object.assignees.0
    term: {from: $header.term, values: {2248: FA}}
    course: [$key.school, "http://example.edu/ext.course"]
    grade: {from: given, out_of: max}
    credits: {value: 3}`)
	message := func(sensor, second string) kafkaio.Message {
		const item = `{"type":"graded","object":{"Assignees":[12345678901234567]},"http://example.edu/ext.course":" BIO ","given":0.57,"max":1}`
		m := withHeaders(value(`{"sensor":%q,"data":[%s,%s]}`, sensor, item, second), "term", "2248")
		m.Key = []byte(`{"school":7}`)
		return m
	}
	in.gives(message("live", `{"type":"Viewed","given":{}}`), `{"student_id":"12345678901234567","term":"FA","course":"7-BIO","grade":"57.0000000000","credits":3}`)
	in.gives(message("test", `{}`))
	in.rejects(message("live", `{"type":"Graded","given":"SECRET"}`), "grade needs a number")
	in.rejects(withHeaders(message("live", `{}`), "term", "SECRET"), "term is unknown: it is not in the table at line")
	in.rejects(value("SECRET"), "not JSON")
	assert.Equal(t, []string{"campus.enrolment", "campus.grades", "campus.attendance", "campus.fees", "campus.students", "t"}, source.Topics(in.config))
}

func TestAnEmptiedGradeOnATopicIsRetractedWhateverFilesKeep(t *testing.T) {
	in := newTopic(t, "files: {repeats: best}\nsources: [{feed: grades, topic: t}]")
	in.gives(value(`{"student_id":"S","term":"FA","course":"C","grade":null,"time":"2024-12-10T09:00:00Z"}`),
		`{"student_id":"S","term":"FA","time":"2024-12-10T09:00:00Z","course":"C","deleted":true}`)
}

func TestATombstoneRetractsTheFactThatItsKeyNames(t *testing.T) {
	in := newTopic(t, "sources: [{feed: grades, topic: t, where: {kind: final}, fields: {student_id: id, term: term, course: course, grade: mark}}]")
	in.gives(kafkaio.Message{Key: []byte(`{"id":"S","term":"FA","course":"C"}`)}, `{"student_id":"S","term":"FA","course":"C","deleted":true}`)
	in.rejects(kafkaio.Message{Key: []byte("SECRET")}, "student_id is missing from this delete")
}

func TestCloudEventsInEitherMode(t *testing.T) {
	in := newTopic(t, "sources: [{feed: fees, topic: t, envelope: cloudevents, where: {$envelope.type: arrears}}]")
	const data, want = `{"student_id":"S","term":"FA","months_in_arrears":2}`, `{"student_id":"S","term":"FA","time":"2025-01-02T03:04:05Z","months_in_arrears":2}`
	const event = `{"specversion":"1.0","type":%q,"time":"2025-01-02T03:04:05Z",%s}`
	in.gives(value(event, "arrears", `"data":`+data), want)
	in.gives(value(event, "arrears", `"data_base64":"`+base64.StdEncoding.EncodeToString([]byte(data))+`"`), want)
	in.gives(value("["+event+","+event+"]", "arrears", `"data":`+data, "other", `"data":"text"`), want)
	in.gives(withHeaders(value(data), "ce_specversion", "1.0", "ce_type", "arrears", "ce_time", "2025-01-02T03:04:05Z"), want)
	in.gives(withHeaders(value("<xml/>"), "ce_specversion", "1.0", "ce_type", "other"))
	in.rejects(withHeaders(value("SECRET"), "ce_specversion", "1.0", "ce_type", "arrears"), "not JSON")
	in.rejects(value(data), "is not a CloudEvent")
}

const invoices = `
sources:
- feed: fees
  topic: t
  envelope: debezium
  where: {posted: true}
  fields: {student_id: who, invoice: nr, due_date: due, outstanding: owed, time: changed}
`

func TestDebezium(t *testing.T) {
	in := newTopic(t, invoices)
	change := func(op, before, after string) kafkaio.Message {
		return value(`{"op":%q,"before":%s,"after":%s,"source":{"ts_ms":1735787045000},"ts_ms":1738000000000}`, op, before, after)
	}
	row := func(nr string, owed int, posted bool) string {
		return fmt.Sprintf(`{"who":"S","nr":%q,"due":19969,"owed":%d,"posted":%t,"changed":1725372000000000}`, nr, owed, posted)
	}
	const committed = `{"student_id":"S","time":"2025-01-02T03:04:05Z","invoice":"%s","due_date":"2024-09-03","outstanding":%d%s}`
	written := fmt.Sprintf(committed, "I", 5, "")
	retracted := fmt.Sprintf(committed, "I", 9, `,"deleted":true`)

	in.gives(change("c", "null", row("I", 5, true)), written)
	in.gives(change("u", row("I", 9, true), row("I", 5, true)), written)
	in.gives(change("u", `{"nr":"I"}`, row("I", 5, true)), written)
	in.gives(change("u", row("I", 9, true), row("J", 5, true)), retracted, fmt.Sprintf(committed, "J", 5, ""))
	in.gives(change("u", row("I", 9, true), row("I", 9, false)), retracted)
	in.gives(change("d", row("I", 9, true), "null"), retracted)
	in.gives(change("d", `{"who":"S","nr":"I"}`, "null"), `{"student_id":"S","time":"2025-01-02T03:04:05Z","invoice":"I","deleted":true}`)
	in.gives(kafkaio.Message{Key: []byte(`{"who":"S","nr":"I"}`)})
	in.gives(change("m", "null", "null"))
	// The database's clock showed 14:00, in New York.
	in.gives(change("r", "null", row("I", 5, true)), `{"student_id":"S","time":"2024-09-03T18:00:00Z","invoice":"I","due_date":"2024-09-03","outstanding":5}`)
	in.gives(value(`{"who":"S","nr":"I","changed":1725372000000,"__deleted":"true"}`), `{"student_id":"S","invoice":"I","deleted":true}`)
	in.rejects(change("d", `{"nr":"SECRET"}`, "null"), "student_id is missing from this delete")
	in.rejects(change("t", "null", "null"), "truncates its table")
	in.rejects(change("u", "null", `{"who":"S","nr":"__debezium_unavailable_value","posted":true}`), "nr was left out")
}

func TestASnapshotsRowIsUndatedAndLosesToALaterCommit(t *testing.T) {
	m := value(`{"op":"r","after":{"who":"S","nr":"I","due":19969,"owed":1,"posted":true},"source":{"ts_ms":1735787045000}}`)
	m.Time = arrived.UnixNano()
	readings, err := newTopic(t, invoices).reader.Read(t.Context(), &m)
	require.NoError(t, err)
	assert.True(t, readings[0].Facts[0].Undated)
	assert.Equal(t, int64(1735787045000)*1e6, readings[0].Facts[0].Time)
}

const connectRecord = `{"schema":{"type":"struct","fields":[
	{"field":"owed","type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"3"}},
	{"field":"due","type":"int32","name":"org.apache.kafka.connect.data.Date"},
	{"field":"changed","type":"int64","name":"org.apache.kafka.connect.data.Timestamp"}]},
	"payload":{"who":{"scale":0,"value":"Ag=="},"nr":"I","posted":true,"owed":%q,"due":19969,"changed":1725372000000}}`

func TestKafkaConnectSchemas(t *testing.T) {
	in := newTopic(t, invoices)
	const want = `{"student_id":"2","time":"2024-09-03T14:00:00Z","invoice":"I","due_date":"2024-09-03","outstanding":%s}`
	in.gives(value(connectRecord, "adw="), fmt.Sprintf(want, "27.1")) // 0x69DC is 27100
	in.gives(value(connectRecord, "/Bg="), fmt.Sprintf(want, "-1"))   // 0xFC18 is -1000
	in.gives(value(`{"schema":null,"payload":null}`))
	in.rejects(value(connectRecord, "SECRET!"), "outstanding is not a number")
}

func TestFormsOfDatesAndNumbers(t *testing.T) {
	in := newTopic(t, "sources: [{feed: fees, topic: t}]")
	const record = `{"student_id":"S","time":%q,"invoice":"I","due_date":%q,"outstanding":%s}`
	for _, date := range []string{
		"2024/9/23", "23.09.2024", "23/09/2024", "9/23/24", "23-SEP-24", "Sept 23, 2024", "23 September 2024", "20240923", "19989",
		"2024-09-23T23:30:00-07:00", "2024-09-23 00:00:00",
	} {
		in.gives(value(record, "2025-01-01T00:00:00Z", date, "1"), fmt.Sprintf(record, "2025-01-01T00:00:00Z", "2024-09-23", "1"))
	}
	for _, moment := range []string{
		"2024-09-23 14:30:00", "2024-09-23T14:30", "9/23/2024 2:30 pm", "2024-09-23 18:30:00.000Z", "2024-09-23T20:30:00+0200",
		"2024-09-23 20:30:00+02", "2024-09-23 18:30:00 UTC", "1727116200", "1727116200000", "1727116200000000000",
	} {
		in.gives(value(record, moment, "2024-09-23", "1"), fmt.Sprintf(record, "2024-09-23T18:30:00Z", "2024-09-23", "1"))
	}
	for typed, number := range map[string]string{
		"$1,250.50": "1250.50", "1.250,50 €": "1250.50", "1 250,5": "1250.5", "(300)": "-300", "300-": "-300", "−3": "-3",
		"₹1,25,000": "125000", "0,125": "0.125", "1.250": "1.250",
	} {
		in.gives(value(record, "2025-01-01T00:00:00Z", "2024-09-23", `"`+typed+`"`), fmt.Sprintf(record, "2025-01-01T00:00:00Z", "2024-09-23", number))
	}
	in.rejects(value(record, "", "03/04/2025", "1"), "set files.dates")
	in.rejects(value(record, "", "2025-02-30", "1"), "is not a date")
	in.rejects(value(record, "", "24-09-23", "1"), "is not a date")
	in.rejects(value(record, "", "2024-09-23", `"1,250"`), "set files.decimal")
	in.rejects(value(record, "", "2024-09-23", `"1,2,3"`), "is not a number")
}

func TestTheTermOfADate(t *testing.T) {
	in := newTopic(t, "sources: [{feed: fees, topic: t, fields: {student_id: id, term: {from: on, by_date: true}, months_in_arrears: {value: 0}}}]")
	const want = `{"student_id":"S","term":%q,"months_in_arrears":0}`
	// 1736740800 is 04:00 on 13 January in UTC, and still the 12th in New York.
	for date, term := range map[string]string{"2024-08-26": "FA", "2025-01-12": "FA", "1736740800": "FA", "2025-01-13": "SP", "2025-08-25": "SP"} {
		in.gives(value(`{"id":"S","on":%q}`, date), fmt.Sprintf(want, term))
	}
	in.rejects(value(`{"id":"S","on":"2024-08-25"}`), "in no term")
	in.rejects(value(`{"id":"S","on":"2025-08-26"}`), "in no term")
}

func TestAMeetingThatIsADateHasOneName(t *testing.T) {
	in := newTopic(t, "sources: [{feed: attendance, topic: t, fields: {student_id: id, term: {from: on, by_date: true}, meeting: on, status: s}}]")
	for date, meeting := range map[string]string{"23-SEP-24": "2024-09-23", "19989": "2024-09-23", "9/23/24 2:30 pm": "2024-09-23T18:30:00Z"} {
		in.gives(value(`{"id":"S","on":%q,"s":"late"}`, date), fmt.Sprintf(`{"student_id":"S","term":"FA","meeting":%q,"status":"late"}`, meeting))
	}
}

// Whatever a source accepts, the native decoder must accept too: publish and replay rest on that.
func FuzzMessages(f *testing.F) {
	f.Add(fmt.Appendf(nil, connectRecord, "adw="))
	f.Add([]byte(`[{"op":"u","source":{"ts_ms":5},"before":{"who":1,"nr":2,"posted":true},"after":{"who":1,"nr":3,"due":"1 Jan 24 9:30 pm","owed":"(1.234,5)","posted":true}}]`))
	f.Add([]byte(`{"specversion":"1.0","data":{"l":[{"student_id":"=\"01\"","term":"FA","course":"C","grade":"85%"}]}}`))
	topics := []topic{newTopic(f, invoices), newTopic(f, "sources: [{feed: grades, topic: t, envelope: cloudevents, each: l}]")}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, in := range topics {
			in.TB = t
			records, _ := in.read(kafkaio.Message{Value: data})
			for _, record := range records {
				native := events.NewDecoder(in.config.Sources[0].Feed, in.config.Rules, student.NewNames(in.config.Rules))
				require.NoError(t, native.Decode(t.Context(), &kafkaio.Message{Value: []byte(record), Time: arrived.UnixNano()}, func([]byte, []student.Fact) {}))
			}
		}
	})
}

func benchmark(b *testing.B, in topic, m kafkaio.Message) {
	decoder := source.NewDecoder(in.config, "t", student.NewNames(in.config.Rules))
	m.Time = arrived.UnixNano()
	for b.Loop() {
		if err := decoder.Decode(b.Context(), &m, func([]byte, []student.Fact) {}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkDebezium(b *testing.B) {
	benchmark(b, newTopic(b, invoices), value(`{"op":"c","before":null,"source":{"ts_ms":1735787045000},`+
		`"after":{"who":"S000007919","nr":"I-1","due":19969,"owed":1250.5,"posted":true,"changed":1725372000000000}}`))
}

func BenchmarkConnectSchema(b *testing.B) {
	benchmark(b, newTopic(b, invoices), value(connectRecord, "adw="))
}
