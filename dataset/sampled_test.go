package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/dataset"
	"termrisk/internal/kafkaio"
)

// faultsOfTopic checks a topic whose records came some time apart.
func faultsOfTopic(t *testing.T, yaml, topic string, apart time.Duration, values ...string) error {
	t.Helper()
	f := open(t, yaml, nil)
	checkup, err := dataset.CheckTopics(t.Context(), f.Config, []string{topic}, func(_ context.Context, _ string, visit func(int, *kafkaio.Message) error) error {
		for i, value := range values {
			require.NoError(t, visit(0, &kafkaio.Message{Offset: int64(i), Time: f.Now.Add(time.Duration(i) * apart).UnixNano(), Value: []byte(value)}))
		}
		return nil
	}, nil)
	require.NoError(t, err)
	require.Empty(t, checkup.Inputs[0].Problems)
	return errors.Join(checkup.Faults...)
}

func gradeRecord(grade, more string) string {
	return fmt.Sprintf(`{"student_id":"S","term":"FA","course":"X","grade":%q%s}`, grade, more)
}

func TestASampleOfATopicShowsRecordsThatOverwriteEachOther(t *testing.T) {
	const native, noon = "campus.grades", `,"time":"2024-12-20T12:00:00Z"`
	assert.Regexp(t, `offset 0 and campus.grades, partition 0, offset 1 give one fact different values at the same time.* is half\.`,
		faultsOfTopic(t, "", native, time.Hour, gradeRecord("A", noon+`,"half":1`), gradeRecord("C", noon+`,"half":2`)))
	assert.ErrorContains(t, faultsOfTopic(t, "", native, time.Second, gradeRecord("A", ""), gradeRecord("C", "")), "with no time")

	assert.NoError(t, faultsOfTopic(t, "", native, time.Hour, gradeRecord("A", ""), gradeRecord("C", "")), "a correction")
	assert.NoError(t, faultsOfTopic(t, "", native, 0, gradeRecord("A", noon), gradeRecord("A", noon), gradeRecord("C", `,"time":"2024-12-20T12:00:01Z"`)))
	assert.NoError(t, faultsOfTopic(t, "", native, 0, gradeRecord("A", ""), gradeRecord("", `,"deleted":true`), gradeRecord("C", "")))
	assert.NoError(t, faultsOfTopic(t, "files: {repeats: last}", native, 0, gradeRecord("A", noon), gradeRecord("C", noon)))
}

func TestADatabasesRowsMayClashAndItsUpdatesDoNot(t *testing.T) {
	change := func(op, grade, half string) string {
		return fmt.Sprintf(`{"op":%q,"source":{"ts_ms":1730000000000,"lsn":%q},"after":%s}`, op, grade, gradeRecord(grade, `,"half":`+half))
	}
	faults := func(keys string, values ...string) error {
		return faultsOfTopic(t, "sources: [{feed: grades, topic: t, envelope: debezium"+keys+"}]", "t", 0, values...)
	}
	assert.ErrorContains(t, faults("", change("r", "A", "1"), change("r", "C", "2")), "key: half")
	assert.NoError(t, faults(", key: half", change("r", "A", "1"), change("r", "C", "2")))
	assert.NoError(t, faults(", repeats: last", change("c", "A", "1"), change("c", "C", "2")))
	assert.NoError(t, faults("", change("c", "A", "1"), change("u", "C", "1")))
}

func TestASampleShowsBlankCreditsAndIDsInTwoCases(t *testing.T) {
	const other = `{"student_id":"s","term":"FA","course":"Y","grade":"B"}`
	err := faultsOfTopic(t, "", "campus.grades", 0, gradeRecord("A", `,"credits":3`), other)
	assert.ErrorContains(t, err, "offset 1: this grade has no credits")
	assert.ErrorContains(t, err, `one id is spelt both "S"`)
	assert.NoError(t, faultsOfTopic(t, "exact_ids: true\ngrades: {blank_credits: 0}", "campus.grades", 0, gradeRecord("A", `,"credits":3`), other))
}
