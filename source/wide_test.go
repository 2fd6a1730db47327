package source_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/internal/kafkaio"
	"termrisk/source"
	"termrisk/student"
)

func TestAWideRowsChangesReachEachOfItsTerms(t *testing.T) {
	cfg, err := config.Parse([]byte(`
terms: [{id: FA, starts: 2024-08-26}, {id: SP, starts: 2025-01-13}]
sources: [{feed: enrolment, topic: t, envelope: debezium, each_term: [1, 2, 3], fields: {student_id: id, term: entry, status: s<term>}}]`))
	require.NoError(t, err)
	reader := source.NewTopicReader(cfg, "t", student.NewNames(cfg.Rules))
	read := func(change string) (records []string, err error) {
		readings, err := reader.Read(t.Context(), &kafkaio.Message{Value: []byte(change)})
		for _, r := range readings {
			records = append(records, string(r.Record[student.FieldTerm])+" "+append(student.StatusWords, "retracted")[r.Facts[0].Code])
		}
		return records, err
	}
	const both = `{"id":1,"entry":"FA","s1":"enrolled","s2":"leave","s3":null}`
	for change, want := range map[string][]string{
		`{"op":"c","after":` + both + `}`: {"FA enrolled", "SP leave"},
		`{"op":"u","before":` + both + `,"after":{"id":1,"entry":"FA","s1":"withdrawn","s2":null}}`: {"FA withdrawn", "SP retracted"},
		`{"op":"d","before":` + both + `}`:          {"FA retracted", "SP retracted"},
		`{"op":"d","before":{"id":1,"entry":"FA"}}`: {"FA retracted", "SP retracted"},
	} {
		records, err := read(change)
		require.NoError(t, err, change)
		assert.Equal(t, want, records, change)
	}
	_, err = read(`{"op":"d","before":{"id":1}}`)
	assert.ErrorContains(t, err, "term is missing from this delete")
}
