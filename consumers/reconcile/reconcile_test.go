package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/student"
)

func TestCorrectionsLateEnrolmentsAndExits(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	topics := bed.Config.Topics
	bed.Send(topics.Of(student.Grades),
		testbed.Grade(testbed.ID(9), "T0", 0.1), testbed.Grade(testbed.ID(0), "T0", 4), testbed.Grade(testbed.ID(12), "T0", 2),
		testbed.Grade(testbed.ID(10), "T0", 0.75), // ties with the threshold, and ranks after it
		testbed.Grade(testbed.ID(20), "T0", 0.5), testbed.Grade(testbed.ID(21), "T0", 3))
	bed.Send(topics.Of(student.Enrolment), testbed.Status(testbed.ID(20), "T0", "enrolled"), testbed.Status(testbed.ID(21), "T0", "enrolled"))
	bed.Settle()
	bed.Send(topics.Of(student.Enrolment),
		testbed.Status(testbed.ID(20), "T1", "enrolled"), testbed.Status(testbed.ID(21), "T1", "enrolled"),
		testbed.Status(" "+testbed.ID(1)+"  ", "T1 ", "Withdrawn"), testbed.Status(testbed.ID(2), "T3", "deceased"), testbed.Status(testbed.ID(15), "T1", "leave"))
	bed.Settle()

	heard := bed.Hear()
	require.Equal(t, testbed.IDs(3, 9, 20), heard.Flagged)
	for n, want := range map[int]string{
		9: "raised correction", 0: "cleared correction", 20: "raised late_enrolment", 1: "cleared not_enrolled", 2: "cleared not_enrolled",
	} {
		require.Equal(t, want, heard.LastChange(testbed.ID(n)))
	}
	require.Len(t, heard.Changes, 9)
	require.Len(t, heard.Scores, 15)
	require.Equal(t, 2.0, heard.Scores[testbed.ID(12)].Covariates["gpa"], "a score changes even if the flag does not")

	bed.Send(topics.Of(student.Grades), fmt.Sprintf(`{"student_id":%q,"term":"T0","course":"C1","deleted":true}`, testbed.ID(9)))
	bed.Settle()
	require.Nil(t, bed.Hear().Scores[testbed.ID(9)].Covariates["gpa"])
}

func TestEarlierHistoryMakesAnUnknownTermIndexKnown(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.SmallCollege)
	bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Class(16, "T1", "T2", testbed.ByNumber)
	bed.OpenTerm("T2", false)
	require.Zero(t, bed.Hear().Scores[testbed.ID(5)].TermIndex)

	bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status("someone else", "T0", "enrolled"))
	bed.Settle()
	require.Equal(t, 2, bed.Hear().Scores[testbed.ID(5)].TermIndex)
}

func TestAnErasedStudentStaysErasedUntilLifted(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	topics := bed.Config.Topics
	control := func(action string) {
		time.Sleep(2 * time.Millisecond) // Kafka's timestamps order it among the records
		bed.Send(topics.Control, fmt.Sprintf(`{"action":%q,"student_id":%q}`, action, testbed.ID(0)))
	}
	gone := func() {
		t.Helper()
		bed.Settle()
		heard := bed.Hear()
		require.Equal(t, "cleared erased", heard.LastChange(testbed.ID(0)))
		require.NotContains(t, heard.Scores, testbed.ID(0))
		snapshot := bed.Snapshot()
		require.True(t, snapshot.Mentions(testbed.ID(1)))
		require.False(t, snapshot.Mentions(testbed.ID(0)))
	}
	control("erase")
	gone()
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	gone()
	bed.Restore(nil, "")
	gone()

	control("lift_erasure")
	bed.Restore(nil, "")
	gone()
	bed.Class(1, "T0", "T1", testbed.ByNumber) // sent right after the lifting, and kept
	bed.Settle()
	heard := bed.Hear()
	require.Len(t, heard.Of(testbed.ID(0)), 3, "the sequence carries on")
	require.Contains(t, heard.Flagged, testbed.ID(0))
}

func TestCorrectionsPauseWhileTheRunsModelIsForAnotherScale(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	replica.Stop()
	bed.Configure(strings.Replace(testbed.SmallCollege, "max: 4", "max: 3", 1))
	bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(testbed.ID(0), "T1", "withdrawn"))
	require.Contains(t, bed.Settle().Paused, "the model's grades run to 4 points and the configuration's to 3")
	require.Equal(t, testbed.IDs(1, 2, 3), bed.Hear().Flagged, "only the exit is acted on")

	require.Equal(t, 4, bed.OpenTerm("T1", true).Flagged)
	require.Empty(t, bed.Settle().Paused)
}
