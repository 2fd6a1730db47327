package reconcile_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/app"
	"termrisk/internal/testbed"
	"termrisk/live/admin"
	"termrisk/live/query"
	"termrisk/student"
)

// college has 800 students with 200 flags, so 60 changes may go out in an hour.
type college struct {
	*testbed.Bed
	t       *testing.T
	replica *testbed.Replica
}

func gpa(n int) float64 { return float64(n) / 200 }

func openCollege(t *testing.T) *college {
	t.Parallel()
	c := &college{Bed: testbed.New(t, testbed.SmallCollege), t: t}
	c.replica = c.ServeStepped(app.Options{Model: testbed.SmallModel(t, c.Config.Rules, 0), NoMaintenance: true})
	c.Class(800, "T0", "T1", gpa)
	require.Equal(t, 200, c.OpenTerm("T1", false).Flagged)
	return c
}

func fail(int) float64 { return 0 }

// grade sends new grades for the students from one number up to another.
func (c *college) grade(from, to int, points func(int) float64) *query.Status {
	var records []string
	for n := from; n < to; n++ {
		records = append(records, testbed.Grade(testbed.ID(n), "T0", points(n)))
	}
	c.Send(c.Config.Topics.Of(student.Grades), records...)
	return c.Settle()
}

func (c *college) require(flagged, changes int, isPaused bool) {
	c.t.Helper()
	status, heard := c.Settle(), c.Hear()
	require.Equal(c.t, []any{flagged, changes, isPaused}, []any{len(heard.Flagged), len(heard.Changes) - 200, status.Paused != ""}, status.Paused)
	listed, err := c.Deployment().Reader.Flagged(c.t.Context())
	require.NoError(c.t, err)
	require.ElementsMatch(c.t, heard.Flagged, listed)
}

func (c *college) loseRedis() {
	c.Restore(nil, "")
	c.Advance(5 * time.Second)
}

func TestChangesInBulkWaitUntilTheDataIsRepaired(t *testing.T) {
	c := openCollege(t)
	c.grade(200, 260, fail)
	c.require(260, 60, false)
	assert.Contains(t, c.grade(260, 261, fail).Paused, "1 flag changes wait")
	c.grade(261, 800, fail)
	c.require(260, 60, true)
	assert.Equal(t, gpa(700), c.Hear().Scores[testbed.ID(700)].Covariates["gpa"], "scores wait with their flags")

	c.grade(300, 800, gpa)
	c.SetClock(c.Now().Add(61 * time.Minute))
	c.loseRedis()
	c.require(260, 60, true) // though only 40 wait, and the others are over an hour old

	c.grade(201, 300, gpa)
	c.require(201, 60+59, false)
}

func TestTheHourSurvivesARestartAndThenPasses(t *testing.T) {
	c := openCollege(t)
	c.grade(200, 240, fail)
	c.SetClock(c.Now().Add(61 * time.Minute))
	c.grade(240, 280, fail)
	c.require(280, 80, false)

	c.replica.Stop()
	c.ServeStepped(app.Options{NoMaintenance: true})
	c.grade(280, 301, fail)
	c.require(280, 80, true)
}

func TestDeathsAndErasuresPassTheBrakeAndResumeLetsTheRestOut(t *testing.T) {
	c := openCollege(t)
	topics := c.Config.Topics
	var retractions []string
	for n := range 800 {
		retractions = append(retractions, fmt.Sprintf(`{"student_id":%q,"term":"T1","deleted":true}`, testbed.ID(n)))
	}
	c.Send(topics.Of(student.Enrolment), retractions...)
	c.require(200, 0, true)

	c.Send(topics.Of(student.Enrolment), testbed.Status(testbed.ID(0), "T1", "deceased"), testbed.Status(testbed.ID(500), "T1", "deceased"))
	c.Send(topics.Control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, testbed.ID(1)))
	c.require(198, 2, true)
	assert.Len(t, c.Hear().Scores, 797)

	c.Do(func(ctx context.Context, a *admin.Admin) error {
		_, err := a.Resume(ctx)
		return err
	})
	c.require(0, 200, false)
}

func TestADiscardOrARunEndsTheBrake(t *testing.T) {
	c := openCollege(t)
	from, to := c.Timed(func() { c.grade(0, 800, fail) })
	c.require(200, 0, true)
	plan, err := c.Deployment().Admin.PlanDiscard(t.Context(), "grades", from, to)
	require.NoError(t, err)
	c.Do(func(ctx context.Context, a *admin.Admin) error { return a.Discard(ctx, plan) })
	c.require(200, 0, false)

	c.grade(0, 800, func(n int) float64 { return gpa(799 - n) })
	c.require(200, 0, true)
	c.OpenTerm("T1", true)
	c.require(200, 400, false)
}

func TestAClearedFlagSaysWhyItsStudentIsGone(t *testing.T) {
	c := openCollege(t)
	enrolment := c.Config.Topics.Of(student.Enrolment)
	for n, status := range []string{"withdrawn", "transferred", "graduated", "leave"} {
		c.Send(enrolment, testbed.Status(testbed.ID(n), "T1", status))
	}
	c.Settle()
	c.Send(enrolment, testbed.Status(testbed.ID(4), "T3", "deceased"), testbed.Status(testbed.ID(5), "T2", "leave"))
	c.OpenTerm("T2", true)

	heard := c.Hear()
	for n, want := range []string{"withdrawn", "transferred", "graduated", "leave", "deceased", "leave", "not_registered"} {
		cleared := heard.Of(testbed.ID(n))[1]
		assert.Equal(t, []string{"not_enrolled", want}, []string{cleared.Cause, cleared.Status})
	}
}

func TestOnlyAFlaggedScoreHasReasons(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	heard := bed.Hear()
	require.Len(t, heard.Scores[testbed.ID(0)].Reasons, 1)
	assert.Equal(t, heard.Of(testbed.ID(0))[0].Reasons[0].Sentence, heard.Scores[testbed.ID(0)].Reasons[0].Sentence)
	assert.Nil(t, heard.Scores[testbed.ID(4)].Reasons)

	bed.Restore(nil, "")
	bed.Settle()
	assert.Len(t, bed.Read(bed.Config.Topics.Scores), 16, "none is sent again")
}
