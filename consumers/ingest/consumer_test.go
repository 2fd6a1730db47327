package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/events"
	"termrisk/internal/testbed"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

func TestStateAndFlagsDoNotDependOnOrderRepeatsOrKeys(t *testing.T) {
	t.Parallel()
	const term = "2024-FA"
	college := testbed.Simulated(t, simulate.Options{Students: 400, Seed: 3, Meetings: 2})
	model := college.Fit(scoring.DefaultKind)
	var first map[string]any
	for seed := range uint64(4) {
		bed := testbed.New(t, college.YAML)
		replica := bed.Serve(model)
		random, topics := rand.New(rand.NewPCG(seed, 0)), bed.Config.Topics.Feeds()
		var records []*kgo.Record
		require.NoError(t, college.Messages(t.Context(), func(feed student.Feed, _, value []byte) error {
			for range 1 + random.IntN(2)*random.IntN(3) {
				key := [][]byte{nil, fmt.Append(nil, random.Int())}[random.IntN(2)]
				records = append(records, &kgo.Record{Topic: topics[feed], Key: key, Value: slices.Clone(value)})
			}
			return nil
		}))
		random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		for part := range slices.Chunk(records, 1+len(records)/int(1+seed)) { // merged at different points
			bed.Produce(part...)
			bed.Settle()
		}
		require.Equal(t, events.Completed, bed.OpenTerm(term, false).Status)
		bed.Hear().RequireScoredAs(college, model, term)
		replica.Stop()

		ledgers := map[string]any{}
		for key, value := range bed.Snapshot() {
			if name, ok := strings.CutPrefix(key, bed.Config.Namespace); ok && strings.HasSuffix(name, ":ledgers") {
				ledgers[name] = value
			}
		}
		if first == nil {
			first = ledgers
		}
		require.NotEmpty(t, ledgers)
		require.Equal(t, first, ledgers, "seed %d", seed)
	}
}

func TestOfTwoVersionsWithOneTimeTheLaterRecordWins(t *testing.T) {
	bed, _ := testbed.EnrolledClass(t)
	dated := func(points int) string {
		return fmt.Sprintf(`{"student_id":%q,"term":"T0","course":"C2","grade":%d,"credits":1,"time":"2020-05-01T00:00:00Z"}`, testbed.ID(0), points)
	}
	for _, points := range [][]int{{1, 2}, {4, 3, 1}, {2}} {
		for _, p := range points {
			bed.Send(bed.Config.Topics.Of(student.Grades), dated(p))
		}
		bed.OpenTerm("T1", true)
		require.Equal(t, float64(points[len(points)-1])/2, bed.Hear().Scores[testbed.ID(0)].Covariates["gpa"])
	}
}

func TestAStudentWithTooManyFactsGetsNoMore(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	topics := bed.Config.Topics
	var marks []string
	for meeting := range student.MaxFacts + 1 {
		marks = append(marks, fmt.Sprintf(`{"student_id":%q,"term":"T1","meeting":"%d","status":"present"}`, testbed.ID(0), meeting))
	}
	bed.Send(topics.Of(student.Attendance), marks...)
	bed.Settle()
	bed.Until(func() bool {
		bed.Send(topics.Of(student.Attendance), marks[0])
		return bed.Settle().Rejected > 0
	})
	require.Equal(t, "over_limit", bed.Hear().Rejects[0]["cause"])

	bed.Send(topics.Of(student.Enrolment), testbed.Status(testbed.ID(0), "T1", "withdrawn"))
	bed.Settle()
	require.Equal(t, testbed.IDs(1, 2, 3), bed.Hear().Flagged, "an exit still counts")
}

func TestAFloodOfRejectsLosesNoneAndNothingAmongThem(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	replica.Stop() // so that it meets them all in one fetch
	values := slices.Repeat([]string{"x"}, 60_000)
	values[50_000], values[50_001] = testbed.Grade(testbed.ID(8), "T0", 0), testbed.Grade(testbed.ID(9), "T0", 0)
	bed.Send(bed.Config.Topics.Of(student.Grades), values...)
	bed.Serve(nil)
	require.EqualValues(t, len(values)-2, bed.Settle().Rejected)
	heard := bed.Hear()
	require.Len(t, heard.Rejects, len(values)-2)
	require.Equal(t, testbed.IDs(0, 1, 2, 3, 8, 9), heard.Flagged)
}

func TestBadRecordsAreRejectedAndTheRestGoOn(t *testing.T) {
	bed, _ := testbed.EnrolledClass(t)
	topics := bed.Config.Topics
	bad := []struct{ topic, value, cause, says string }{
		{topics.Of(student.Grades), `secret{`, "unreadable", "not one JSON object"},
		{topics.Of(student.Grades), `{"student_id":"secret","term":"T0","grade":3}`, "missing_field", "course is missing"},
		{topics.Of(student.Grades), testbed.Grade("secret", "secret", 3), "undeclared_term", "term is not declared"},
		{topics.Of(student.Grades), testbed.Grade(strings.Repeat("secret", 50), "T0", 3), "over_limit", "student_id is longer than 256 bytes"},
		{topics.Of(student.Grades), `{"student_id":"secret","x":` + strings.Repeat("[", 400) + strings.Repeat("]", 400) + `}`, "unreadable", "nested at most"},
		{topics.Of(student.Enrolment), testbed.Status("secret", "T0", "secret"), "unknown_value", "status is unknown"},
		{topics.Of(student.Attendance), `{"student_id":"secret","term":"T0","attended":9,"scheduled":5}`, "out_of_range", "more than scheduled"},
		{topics.Of(student.Fees), `{"student_id":"secret","term":"T0","months_in_arrears":1,"time":"2173-01-01T00:00:00Z"}`, "future_time", "over a day after"},
		{topics.Control, `{"action":"open_term","term":"S2"}`, "out_of_range", "term is optional"},
		{topics.Control, `{"action":"erase"}`, "missing_field", "student_id is missing"},
	}
	origins := map[string]int{}
	for i, b := range bad {
		record := &kgo.Record{Topic: b.topic, Value: []byte(b.value)}
		bed.Produce(record)
		origins[fmt.Sprint(record.Topic, " ", record.Partition, " ", record.Offset)] = i
	}
	require.Equal(t, 16, bed.OpenTerm("T1", false).Scored)
	require.EqualValues(t, len(bad), bed.Settle().Rejected)

	bed.Restore(nil, "") // a rebuild meets them all again
	require.EqualValues(t, len(bad), bed.Settle().Rejected)
	heard := bed.Hear()
	require.Len(t, heard.Rejects, len(bad))
	require.Zero(t, heard.Repeats)
	for _, reject := range heard.Rejects {
		i, known := origins[fmt.Sprint(reject["topic"], " ", reject["partition"], " ", reject["offset"])]
		require.True(t, known, reject)
		require.Equal(t, bad[i].cause, reject["cause"])
		require.Contains(t, reject["error"], bad[i].says)
		require.NotContains(t, fmt.Sprint(reject), "secret")
	}
}
