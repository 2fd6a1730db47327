package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/internal/kafkaio"
	"termrisk/internal/testbed"
	"termrisk/student"
)

// mappedCollege is a running service that reads grades from a student system's own topic.
type mappedCollege struct {
	*testbed.Bed
	replica          *testbed.Replica
	dir, yaml, topic string
	t                *testing.T
}

func newMappedCollege(t *testing.T) *mappedCollege {
	c := &mappedCollege{t: t, topic: fmt.Sprint("sis.marks.", time.Now().UnixNano()), yaml: `
terms:
  - {id: FA, starts: 2024-08-26, trigger: event}
  - {id: SP, starts: 2025-01-13, trigger: event}
  - {id: FA2, starts: 2025-08-25, trigger: event}
covariates: [gpa]
flags: {capacity: 3}
`}
	// Every fourth student leaves after SP, those with a C more often than those with an A.
	enrolment, grades := "student_id,term,status\n", "student_id,term,course,grade\n"
	for i := range 80 {
		enrolment += fmt.Sprintf("S%d,FA,enrolled\nS%[1]d,SP,enrolled\n", i)
		grades += fmt.Sprintf("S%d,FA,X,%c\n", i, "CA"[i/40])
		if i%5 == 0 {
			enrolment += fmt.Sprintf("early leaver %d,FA,enrolled\n", i)
		}
		if i%4 > 0 || i > 60 {
			enrolment += fmt.Sprintf("S%d,FA2,enrolled\n", i)
		}
	}
	c.dir = writeFolder(t, map[string]string{"termrisk.yaml": c.yaml, "enrolment.csv": enrolment, "grades.csv": grades})
	run(t, "fit", "--data", c.dir, "--out", filepath.Join(c.dir, "model.json"))

	c.yaml += `sources:
  - feed: grades
    topic: ` + c.topic + `
    fields: {student_id: person.id, term: {from: strm, values: {2248: FA}}, course: class, grade: {from: mark, values: {good: A, poor: D}}}
`
	c.Bed = testbed.New(t, c.yaml)
	kafka, err := kafkaio.Connect(t.Context(), c.Config.Kafka)
	require.NoError(t, err)
	defer kafka.Close()
	require.NoError(t, kafka.Create(t.Context(), []kafkaio.Topic{{Name: c.topic}}))
	c.serve()
	c.publish()
	c.OpenTerm("SP", false)
	return c
}

func (c *mappedCollege) serve() {
	model, err := loadModel(filepath.Join(c.dir, "model.json"), c.Config.Rules)
	require.NoError(c.t, err)
	c.replica = c.Serve(model)
}

func (c *mappedCollege) publish() { run(c.t, "publish", "--data", c.dir, "--config", c.ConfigPath) }

func (c *mappedCollege) mark(student, class, mark string, at time.Time) {
	c.Produce(&kgo.Record{
		Topic: c.topic, Key: []byte("row " + student), Headers: []kgo.RecordHeader{{Key: "trace", Value: []byte(student)}}, Timestamp: at,
		Value: fmt.Appendf(nil, `{"person":{"id":%q},"strm":2248,"class":%q,"mark":%q}`, student, class, mark),
	})
}

func (c *mappedCollege) gpa(student string) any {
	c.Settle()
	return c.Hear().Scores[student].Covariates["gpa"]
}

func TestAMappedTopicIsScoredAndItsRejectsReplayedAfterAFix(t *testing.T) {
	c := newMappedCollege(t)
	earlier := time.Now().Add(-time.Minute).Truncate(time.Millisecond)
	c.mark("S1", "Y", "poor", earlier)
	c.mark("S2", "Y", "fail", earlier)
	c.mark("S3", "Y", "fail", earlier)
	c.mark("S3", "Y", "good", earlier.Add(time.Second)) // the correction, which the replay must not undo
	c.mark("S4", "Y", "???", earlier)
	c.Send(c.Config.Topics.Of(student.Grades), `{"student_id":"S5","term":"FA","course":"Y","grade":"WF"}`)
	assert.InDelta(t, 1.5, c.gpa("S1"), 0)
	assert.Contains(t, c.Hear().Flagged, "S1")

	sample := try(t, "check", "--config", c.ConfigPath, "--topic", c.topic)
	require.EqualError(t, sample.err, "found 3 problems")
	assert.Contains(t, sample.stdout, `2 records: grade "fail" is unknown`)
	assert.Contains(t, sample.stdout, "by term:  FA 2")
	assert.EqualError(t, try(t, "check", "--config", c.ConfigPath).err, "found 4 problems")
	groups := run(t, "rejects", "--config", c.ConfigPath).rows(t)
	require.Len(t, groups, 2)
	assert.Equal(t, []string{c.topic, "unknown_value", "3"}, []string{groups[0]["topic"], groups[0]["cause"], groups[0]["records"]})
	assert.Len(t, run(t, "rejects", "--config", c.ConfigPath, "--list", "--topic", c.topic).rows(t), 3)

	c.replica.Stop()
	c.Configure(strings.Replace(c.yaml, "poor: D", "poor: D, fail: F", 1) + "grades: {preset: us, letters: {WF: 0}}")
	c.serve()
	for range 2 {
		groups = run(t, "rejects", "--config", c.ConfigPath, "--replay").rows(t)
		assert.Equal(t, []string{"2", "1", "0"}, []string{groups[0]["replayed"], groups[0]["still_bad"], groups[0]["gone"]})
		assert.Equal(t, []any{1.0, 3.0, 1.0}, []any{c.gpa("S2"), c.gpa("S3"), c.gpa("S5")})
	}
	assert.Len(t, c.Read(c.topic), 5, "nothing is written to another system's topic")
	replays := 0
	for _, record := range c.Read(c.Config.Topics.Of(student.Grades)) {
		if string(record.Key) == "row S2" {
			replays++
			assert.Equal(t, earlier.UnixMilli(), record.Timestamp.UnixMilli())
			assert.Equal(t, []kgo.RecordHeader{{Key: "trace", Value: []byte("S2")}}, record.Headers)
		}
	}
	assert.Equal(t, 2, replays)
}

func TestAnUnchangedReimportRaisesNoNewAlerts(t *testing.T) {
	c := newMappedCollege(t)
	c.mark("S1", "Y", "poor", time.Now())
	c.Settle()
	before := c.Hear().Changes
	require.NotEmpty(t, before)
	c.publish()
	c.mark("S1", "Y", "poor", time.Now())
	c.Settle()
	assert.Equal(t, before, c.Hear().Changes)
}
