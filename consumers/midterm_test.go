package consumers_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/internal/testbed"
	"termrisk/student"
)

func lastCause(heard *testbed.Heard, n int) string {
	changes := heard.Of(id(n))
	return changes[len(changes)-1].Change + " " + changes[len(changes)-1].Cause
}

func TestCorrectionsLateEnrolmentsAndExits(t *testing.T) {
	bed, _ := openCollege(t)
	topics := bed.Config.Topics
	bed.Send(topics.Of(student.Grades),
		testbed.Grade(id(9), "T0", 0.1), testbed.Grade(id(0), "T0", 4), testbed.Grade(id(12), "T0", 2),
		testbed.Grade(id(10), "T0", 0.75), // ties with the threshold, and ranks after it
		testbed.Grade(id(20), "T0", 0.5), testbed.Grade(id(21), "T0", 3))
	bed.Send(topics.Of(student.Enrolment), testbed.Status(id(20), "T0", "enrolled"), testbed.Status(id(21), "T0", "enrolled"))
	bed.Settle()
	bed.Send(topics.Of(student.Enrolment),
		testbed.Status(id(20), "T1", "enrolled"), testbed.Status(id(21), "T1", "enrolled"),
		testbed.Status(" "+id(1)+"  ", "T1 ", "Withdrawn"), testbed.Status(id(2), "T3", "deceased"), testbed.Status(id(15), "T1", "leave"))
	bed.Settle()

	heard := bed.Hear()
	require.Equal(t, ids(3, 9, 20), heard.Flagged)
	for n, want := range map[int]string{
		9: "raised correction", 0: "cleared correction", 20: "raised late_enrolment", 1: "cleared not_enrolled", 2: "cleared not_enrolled",
	} {
		require.Equal(t, want, lastCause(heard, n))
	}
	require.Len(t, heard.Changes, 9)
	require.Len(t, heard.Scores, 15)
	require.Equal(t, 2.0, heard.Scores[id(12)].Covariates["gpa"], "a score changes even if the flag does not")

	bed.Send(topics.Of(student.Grades), fmt.Sprintf(`{"student_id":%q,"term":"T0","course":"C1","deleted":true}`, id(9)))
	bed.Settle()
	require.Nil(t, bed.Hear().Scores[id(9)].Covariates["gpa"])
}

func TestEarlierHistoryMakesAnUnknownTermIndexKnown(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.SmallCollege)
	bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Class(16, "T1", "T2", byNumber)
	bed.OpenTerm("T2", false)
	require.Zero(t, bed.Hear().Scores[id(5)].TermIndex)

	bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status("someone else", "T0", "enrolled"))
	bed.Settle()
	require.Equal(t, 2, bed.Hear().Scores[id(5)].TermIndex)
}

func TestAnErasedStudentStaysErasedUntilLifted(t *testing.T) {
	bed, _ := openCollege(t)
	topics := bed.Config.Topics
	control := func(action string) {
		time.Sleep(2 * time.Millisecond) // Kafka's timestamps order it among the records
		bed.Send(topics.Control, fmt.Sprintf(`{"action":%q,"student_id":%q}`, action, id(0)))
	}
	gone := func() {
		t.Helper()
		bed.Settle()
		heard := bed.Hear()
		require.Equal(t, "cleared erased", lastCause(heard, 0))
		require.NotContains(t, heard.Scores, id(0))
		snapshot := bed.Snapshot()
		require.True(t, snapshot.Mentions(id(1)))
		require.False(t, snapshot.Mentions(id(0)))
	}
	control("erase")
	gone()
	bed.Class(16, "T0", "T1", byNumber)
	gone()
	bed.Restore(nil, "")
	gone()

	control("lift_erasure")
	bed.Restore(nil, "")
	gone()
	bed.Class(1, "T0", "T1", byNumber) // sent right after the lifting, and kept
	bed.Settle()
	heard := bed.Hear()
	require.Len(t, heard.Of(id(0)), 3, "the sequence carries on")
	require.Contains(t, heard.Flagged, id(0))
}

func TestBadRecordsAreRejectedAndTheRestGoOn(t *testing.T) {
	bed, _ := smallCollege(t)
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

func TestAChangeOfRulesReachesHistory(t *testing.T) {
	t.Parallel()
	letters := func(table string) string {
		return strings.Replace(testbed.SmallCollege, "pass: 1}", "pass: 1}, letters: "+table, 1)
	}
	bed := testbed.New(t, letters("{X: 4}"))
	replica := bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Class(16, "T0", "T1", byNumber)
	bed.Send(bed.Config.Topics.Of(student.Grades), fmt.Sprintf(`{"student_id":%q,"term":"T0","course":"C1","grade":"X"}`, id(9)))
	bed.OpenTerm("T1", false)
	replica.Stop()

	// The scale is corrected, and the calendar gains a term at each end.
	bed.Configure(strings.NewReplacer("terms:", "terms:\n  - {id: OLD, starts: 2019-08-26}", "grades:", "  - {id: NEW, starts: 2099-08-24}\ngrades:").Replace(letters("{X: 0.1}")))
	bed.Serve(nil)
	bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(id(0), "NEW", "enrolled"))
	require.Zero(t, bed.Settle().Rejected)
	heard := bed.Hear()
	require.Equal(t, ids(0, 1, 2, 3, 9), heard.Flagged)
	require.Len(t, heard.Changes, 5)
}
