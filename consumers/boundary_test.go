package consumers_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"termrisk/consumers"
	"termrisk/events"
	"termrisk/internal/testbed"
	"termrisk/student"
)

var id = testbed.ID

func byNumber(n int) float64 { return float64(n) / 4 }

// smallCollege starts a service with 16 students enrolled in T1, of whom 0 to 3 have the lowest GPAs.
func smallCollege(t *testing.T) (*testbed.Bed, *testbed.Replica) {
	t.Helper()
	t.Parallel()
	bed := testbed.New(t, testbed.SmallCollege)
	replica := bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Class(16, "T0", "T1", byNumber)
	return bed, replica
}

// openCollege is smallCollege with T1 open.
func openCollege(t *testing.T) (*testbed.Bed, *testbed.Replica) {
	t.Helper()
	bed, replica := smallCollege(t)
	require.Equal(t, events.Completed, bed.OpenTerm("T1", false).Status)
	return bed, replica
}

func ids(numbers ...int) (ids []string) {
	for _, n := range numbers {
		ids = append(ids, id(n))
	}
	return ids
}

func TestABoundaryFlagsTheTopAndPublishesOnlyDifferences(t *testing.T) {
	bed, _ := openCollege(t)
	heard := bed.Hear()
	require.Equal(t, ids(0, 1, 2, 3), heard.Flagged)
	require.Len(t, heard.Scores, 16)
	first := heard.Of(id(1))[0]
	require.Equal(t, []any{"term_boundary", "T1", heard.Scores[id(1)].Hazard, heard.Scores[id(3)].Hazard}, []any{first.Cause, first.Term, *first.Hazard, *first.Threshold})
	require.Nil(t, first.PreviousHazard)
	require.Equal(t, []any{"gpa", 0.25}, []any{first.Reasons[0].Name, first.Reasons[0].Value})

	// Students 0 and 1 stay lowest, 2 recovers, 3 does not return, and 8 and 9 fall.
	for n := range 16 {
		if n != 3 {
			gpa := map[int]float64{0: 0.1, 1: 0.2, 8: 0.3, 9: 0.4}[n]
			if gpa == 0 {
				gpa = 2 + float64(n)/10
			}
			bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(id(n), "T1", gpa))
			bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(id(n), "T2", "enrolled"))
		}
	}
	bed.Settle()
	require.Len(t, bed.Hear().Changes, 4, "this term's grades wait for the boundary")
	run := bed.OpenTerm("T2", false)
	require.Equal(t, []int{15, 4, 2, 2}, []int{run.Scored, run.Flagged, run.Raised, run.Cleared})

	after := bed.Hear()
	require.Equal(t, ids(0, 1, 8, 9), after.Flagged)
	require.Len(t, after.Changes, 8)
	require.Equal(t, []string{"term_boundary", "not_enrolled"}, []string{after.Of(id(2))[1].Cause, after.Of(id(3))[1].Cause})
	require.Equal(t, heard.Scores[id(8)].Hazard, *after.Of(id(8))[0].PreviousHazard)
	require.NotContains(t, after.Scores, id(3))
	expected := 0.0
	for _, score := range after.Scores {
		expected += score.Hazard
	}
	require.InDelta(t, expected, run.ExpectedDepartures, 1e-12)
	status := bed.Settle()
	require.Equal(t, []any{"T2", int64(4), run.Model}, []any{*status.OpenTerm, status.Flagged, status.Model})
}

func TestATieGoesByIDAndSaysSo(t *testing.T) {
	bed, _ := smallCollege(t)
	bed.Class(16, "T0", "T1", func(n int) float64 { return float64(min(n, 1)) })
	require.Equal(t, 15, bed.OpenTerm("T1", false).TiedAtThreshold)
	heard := bed.Hear()
	require.Equal(t, ids(0, 1, 2, 3), heard.Flagged)
	reasons := func(n int) string { return fmt.Sprint(heard.Of(id(n))[0].Reasons) }
	require.NotContains(t, reasons(0), "ties with others")
	require.Contains(t, reasons(3), "ties with others")
}

func TestOpeningATermAgainChangesNothingUnlessForced(t *testing.T) {
	bed, _ := openCollege(t)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(id(9), "T0", 0.1))
	bed.Settle()
	for _, term := range []string{"T1", "T0"} {
		_, fresh, err := bed.Deployment().OpenTerm(t.Context(), term, term == "T0")
		require.NoError(t, err)
		require.False(t, fresh)
	}
	heard := bed.Hear()
	require.Len(t, heard.Runs, 1)
	require.Equal(t, ids(0, 1, 2, 3, 9), heard.Flagged, "a correction displaces nobody")

	run := bed.OpenTerm("T1", true)
	require.Equal(t, []int{4, 0, 1}, []int{run.Flagged, run.Raised, run.Cleared})
	require.Equal(t, ids(0, 1, 2, 9), bed.Hear().Flagged)
}

func TestARunIsHeldUntilItsDataIsThere(t *testing.T) {
	bed, _ := openCollege(t)
	topics := bed.Config.Topics
	heldFor := func(reason string) {
		t.Helper()
		status := bed.Await(func(s *consumers.Status) bool { return len(s.Held) == 1 && strings.HasPrefix(s.Held[0].Detail, reason) })
		require.Equal(t, "T1", *status.OpenTerm)
	}
	require.Equal(t, events.Held, bed.OpenTerm("T2", false).Status)
	heldFor("the roster is empty")

	for n := range 7 {
		bed.Send(topics.Of(student.Enrolment), testbed.Status(id(n), "T2", "enrolled"))
	}
	heldFor("the roster of 7 is under half of the 16 in T1")
	bed.Send(topics.Of(student.Enrolment), testbed.Status(id(7), "T2", "enrolled"))
	heldFor("the grades feed covers 0% of continuing students, against 100%")

	bed.Send(topics.Of(student.Grades), testbed.Grade(id(15), "T0", 0))
	bed.Settle()
	require.Equal(t, "correction", bed.Hear().Of(id(15))[0].Cause, "the term before stays open")

	for n := range 7 { // 7 of 8 is within 20 points
		bed.Send(topics.Of(student.Grades), testbed.Grade(id(n), "T1", 4-byNumber(n)))
	}
	bed.Await(func(s *consumers.Status) bool { return *s.OpenTerm == "T2" && len(s.Held) == 0 })
	var statuses []any
	for _, run := range bed.Hear().Runs[1:] {
		statuses = append(statuses, run["status"])
	}
	require.Equal(t, []any{"held", "held", "held", "completed"}, statuses, "each reason is given once")
}

func TestAFeedOfAbsencesAloneIsNotReadAsNobodyAttending(t *testing.T) {
	bed, replica := smallCollege(t)
	for n := range 16 {
		bed.Send(bed.Config.Topics.Of(student.Attendance), fmt.Sprintf(`{"student_id":%q,"term":"T0","meeting":"1","status":"absent"}`, id(n)))
	}
	require.Contains(t, bed.OpenTerm("T1", false).Detail, "set attendance.records to absences")

	replica.Stop()
	bed.Configure(testbed.SmallCollege + "attendance: {records: absences, scheduled: 20}")
	bed.Serve(nil)
	bed.Await(func(s *consumers.Status) bool { return s.OpenTerm != nil })
}

func TestForceOverridesAHold(t *testing.T) {
	bed, _ := openCollege(t)
	bed.Class(16, "T3", "T9", byNumber)
	require.Contains(t, bed.OpenTerm("T9", false).Detail, "over 30 days from now")
	bed.OpenTerm("T1", true)
	bed.Await(func(s *consumers.Status) bool { return len(s.Held) == 0 }) // any run withdraws a request that is far too early
	require.Equal(t, events.Held, bed.OpenTerm("T9", false).Status)
	require.Equal(t, events.Completed, bed.OpenTerm("T9", true).Status)
	bed.Await(func(s *consumers.Status) bool { return len(s.Held) == 0 })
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
	model := testbed.SmallModel(t, bed.Config.Rules, 0)
	earlier, err := consumers.NewService(t.Context(), bed.Config, model, zap.NewNop())
	require.NoError(t, err)
	earlier.SetClock(func() time.Time { return time.Now().AddDate(0, 0, -5) })
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { earlier.Run(ctx) })
	bed.Class(16, "T0", "T1", byNumber)
	bed.Class(16, "T1", "T2", byNumber)
	require.Nil(t, bed.Settle().OpenTerm, "T0 started before the deployment, and T1 has not started")
	stop()
	running.Wait()

	bed.Serve(model)
	bed.Await(func(s *consumers.Status) bool { return s.OpenTerm != nil && s.Lag == 0 })
	requests := bed.Read(bed.Config.Topics.Control)
	require.Len(t, requests, 1)
	require.JSONEq(t, `{"action":"open_term","term":"T1"}`, string(requests[0].Value))
}

func TestANewModelWaitsForTheNextBoundary(t *testing.T) {
	bed, replica := openCollege(t)
	old, next := bed.Settle().Model, testbed.SmallModel(t, bed.Config.Rules, 9)
	replica.Stop()
	bed.Serve(next)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(id(9), "T0", 0.1))
	status := bed.Settle()
	require.Equal(t, []string{old, next.ID}, []string{status.Model, status.NextModel})
	require.Equal(t, old, bed.Hear().Of(id(9))[0].Model)

	bed.Class(16, "T1", "T2", byNumber)
	require.Equal(t, next.ID, bed.OpenTerm("T2", false).Model)
}
