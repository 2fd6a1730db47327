package scorer_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"termrisk/events"
	"termrisk/internal/testbed"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

func TestABoundaryFlagsTheTopAndPublishesOnlyDifferences(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	heard := bed.Hear()
	require.Equal(t, testbed.IDs(0, 1, 2, 3), heard.Flagged)
	require.Len(t, heard.Scores, 16)
	first := heard.Of(testbed.ID(1))[0]
	require.Equal(t, []any{"term_boundary", "T1", heard.Scores[testbed.ID(1)].Hazard, heard.Scores[testbed.ID(3)].Hazard}, []any{first.Cause, first.Term, *first.Hazard, *first.Threshold})
	require.Nil(t, first.PreviousHazard)
	require.Equal(t, []any{"gpa", 0.25}, []any{first.Reasons[0].Name, first.Reasons[0].Value})

	// Students 0 and 1 stay lowest, 2 recovers, 3 does not return, and 8 and 9 fall.
	for n := range 16 {
		if n != 3 {
			gpa := map[int]float64{0: 0.1, 1: 0.2, 8: 0.3, 9: 0.4}[n]
			if gpa == 0 {
				gpa = 2 + float64(n)/10
			}
			bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(n), "T1", gpa))
			bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(testbed.ID(n), "T2", "enrolled"))
		}
	}
	bed.Settle()
	require.Len(t, bed.Hear().Changes, 4, "this term's grades wait for the boundary")
	run := bed.OpenTerm("T2", false)
	require.Equal(t, []int{15, 4, 2, 2}, []int{run.Scored, run.Flagged, run.Raised, run.Cleared})

	after := bed.Hear()
	require.Equal(t, testbed.IDs(0, 1, 8, 9), after.Flagged)
	require.Len(t, after.Changes, 8)
	require.Equal(t, []string{"term_boundary", "not_enrolled"}, []string{after.Of(testbed.ID(2))[1].Cause, after.Of(testbed.ID(3))[1].Cause})
	require.Equal(t, heard.Scores[testbed.ID(8)].Hazard, *after.Of(testbed.ID(8))[0].PreviousHazard)
	require.NotContains(t, after.Scores, testbed.ID(3))
	expected := 0.0
	for _, score := range after.Scores {
		expected += score.Hazard
	}
	require.InDelta(t, expected, run.ExpectedDepartures, 1e-12)
	status := bed.Settle()
	require.Equal(t, []any{"T2", int64(4), run.Model}, []any{*status.OpenTerm, status.Flagged, status.Model})
}

func TestATieGoesByIDAndSaysSo(t *testing.T) {
	bed, _ := testbed.EnrolledClass(t)
	bed.Class(16, "T0", "T1", func(n int) float64 { return float64(min(n, 1)) })
	require.Equal(t, 15, bed.OpenTerm("T1", false).TiedAtThreshold)
	heard := bed.Hear()
	require.Equal(t, testbed.IDs(0, 1, 2, 3), heard.Flagged)
	reasons := func(n int) string { return fmt.Sprint(heard.Of(testbed.ID(n))[0].Reasons) }
	require.NotContains(t, reasons(0), "ties with others")
	require.Contains(t, reasons(3), "ties with others")
}

func TestOpeningATermAgainChangesNothingUnlessForced(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(9), "T0", 0.1))
	bed.Settle()
	for _, term := range []string{"T1", "T0"} {
		_, fresh, err := bed.Deployment().Admin.OpenTerm(t.Context(), events.Control{Term: term, Force: term == "T0"})
		require.NoError(t, err)
		require.False(t, fresh)
	}
	heard := bed.Hear()
	require.Len(t, heard.Runs, 1)
	require.Equal(t, testbed.IDs(0, 1, 2, 3, 9), heard.Flagged, "a correction displaces nobody")

	run := bed.OpenTerm("T1", true)
	require.Equal(t, []int{4, 0, 1}, []int{run.Flagged, run.Raised, run.Cleared})
	require.Equal(t, testbed.IDs(0, 1, 2, 9), bed.Hear().Flagged)
}

func TestANewModelWaitsForTheNextBoundary(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	old, next := bed.Settle().Model, testbed.SmallModel(t, bed.Config.Rules, 9)
	replica.Stop()
	bed.Serve(next)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(9), "T0", 0.1))
	status := bed.Settle()
	require.Equal(t, []string{old, next.ID}, []string{status.Model, status.NextModel})
	require.Equal(t, old, bed.Hear().Of(testbed.ID(9))[0].Model)

	bed.Class(16, "T1", "T2", testbed.ByNumber)
	require.Equal(t, next.ID, bed.OpenTerm("T2", false).Model)
}

func TestEveryKindOfModelScoresTheStreamAsItScoresFiles(t *testing.T) {
	t.Parallel()
	const term = "2024-FA"
	college := testbed.Simulated(t, simulate.Options{Students: 400, Seed: 4, Totals: true})
	bed := testbed.New(t, college.YAML)
	bed.Publish(college)
	for _, kind := range scoring.Kinds {
		if kind.Yardstick {
			continue
		}
		model := college.Fit(kind.Name)
		replica := bed.Serve(model)
		require.Equal(t, model.ID, bed.OpenTerm(term, true).Model)
		bed.Hear().RequireScoredAs(college, model, term)
		replica.Stop()
	}
}
