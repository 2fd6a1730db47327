package scorer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/app"
	"termrisk/events"
	"termrisk/internal/testbed"
	"termrisk/live/query"
	"termrisk/student"
)

func TestARunIsHeldUntilItsDataIsThere(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	topics := bed.Config.Topics
	heldFor := func(reason string) {
		t.Helper()
		status := bed.Await(func(s *query.Status) bool { return len(s.Held) == 1 && strings.HasPrefix(s.Held[0].Detail, reason) })
		require.Equal(t, "T1", *status.OpenTerm)
	}
	require.Equal(t, events.Held, bed.OpenTerm("T2", false).Status)
	heldFor("the roster is empty")

	for n := range 7 {
		bed.Send(topics.Of(student.Enrolment), testbed.Status(testbed.ID(n), "T2", "enrolled"))
	}
	heldFor("the roster of 7 is under half of the 16 in T1")
	bed.Send(topics.Of(student.Enrolment), testbed.Status(testbed.ID(7), "T2", "enrolled"))
	heldFor("the grades feed covers 0% of continuing students, against 100%")

	bed.Send(topics.Of(student.Grades), testbed.Grade(testbed.ID(15), "T0", 0))
	bed.Settle()
	require.Equal(t, "correction", bed.Hear().Of(testbed.ID(15))[0].Cause, "the term before stays open")

	for n := range 7 { // 7 of 8 is within 20 points
		bed.Send(topics.Of(student.Grades), testbed.Grade(testbed.ID(n), "T1", 4-testbed.ByNumber(n)))
	}
	bed.Await(func(s *query.Status) bool { return *s.OpenTerm == "T2" && len(s.Held) == 0 })
	var statuses []any
	for _, run := range bed.Hear().Runs[1:] {
		statuses = append(statuses, run["status"])
	}
	require.Equal(t, []any{"held", "held", "held", "completed"}, statuses, "each reason is given once")
}

func TestAFeedOfAbsencesAloneIsNotReadAsNobodyAttending(t *testing.T) {
	bed, replica := testbed.EnrolledClass(t)
	for n := range 16 {
		bed.Send(bed.Config.Topics.Of(student.Attendance), fmt.Sprintf(`{"student_id":%q,"term":"T0","meeting":"1","status":"absent"}`, testbed.ID(n)))
	}
	require.Contains(t, bed.OpenTerm("T1", false).Detail, "set attendance.records to absences")

	replica.Stop()
	bed.Configure(testbed.SmallCollege + "attendance: {records: absences, scheduled: 20}")
	bed.ServeStepped(app.Options{NoMaintenance: true})
	bed.Await(func(s *query.Status) bool { return s.OpenTerm != nil })
}

func TestForceOverridesAHold(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	bed.Class(16, "T3", "T9", testbed.ByNumber)
	require.Contains(t, bed.OpenTerm("T9", false).Detail, "over 30 days from now")
	bed.OpenTerm("T1", true)
	bed.Await(func(s *query.Status) bool { return len(s.Held) == 0 }) // any run withdraws a request that is far too early
	require.Equal(t, events.Held, bed.OpenTerm("T9", false).Status)
	require.Equal(t, events.Completed, bed.OpenTerm("T9", true).Status)
	bed.Await(func(s *query.Status) bool { return len(s.Held) == 0 })
}

func TestTheClockOpensATermThatStartsWhileTheDeploymentExists(t *testing.T) {
	t.Parallel()
	day := func(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }
	bed := testbed.New(t, fmt.Sprintf(`
terms:
  - {id: T0, starts: 2020-01-13}
  - {id: T1, starts: %s}
  - {id: S1, starts: %s, optional: true}
  - {id: T2, starts: %s, trigger: event}
grades: {numeric: {min: 0, max: 4, pass: 1}}
covariates: [gpa]`, day(-3), day(-2), day(-1)))
	today := bed.Now()
	bed.SetClock(today.AddDate(0, 0, -5))
	options := app.Options{Model: testbed.SmallModel(t, bed.Config.Rules, 0), NoMaintenance: true}
	earlier := bed.ServeStepped(options)
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	bed.Class(16, "T1", "T2", testbed.ByNumber)
	require.Nil(t, bed.Settle().OpenTerm, "T0 started before the deployment, and T1 has not started")
	earlier.Stop()

	bed.SetClock(today)
	bed.ServeStepped(options)
	bed.Await(func(s *query.Status) bool { return s.OpenTerm != nil && s.Lag == 0 })
	requests := bed.Read(bed.Config.Topics.Control)
	require.Len(t, requests, 1)
	require.JSONEq(t, `{"action":"open_term","term":"T1"}`, string(requests[0].Value))
}
