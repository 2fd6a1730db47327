package admin_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/app"
	"termrisk/dataset"
	"termrisk/events"
	"termrisk/internal/testbed"
	"termrisk/live/admin"
	"termrisk/live/query"
	"termrisk/student"
)

func TestADiscardTakesALoadOutOfScoresTablesAndRebuilds(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	flagged, scores, rows := bed.Hear().Flagged, bed.Hear().Scores, testbed.DescribeRows(bed.Rows())
	from, to := bed.Timed(func() { bed.Class(10, "T0", "T1", func(int) float64 { return 0 }) })
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(id(9), "T0", testbed.ByNumber(9)))
	require.EqualValues(t, 9, bed.Settle().Flagged)

	plan, err := bed.Deployment().Admin.PlanDiscard(t.Context(), "grades", from, to)
	require.NoError(t, err)
	assert.Equal(t, []any{10, 10, 9}, []any{plan.Records, plan.Students, plan.Flags})
	bed.Do(func(ctx context.Context, a *admin.Admin) error { return a.Discard(ctx, plan) })
	for range 2 {
		heard := bed.Hear()
		assert.Equal(t, flagged, heard.Flagged)
		assert.Equal(t, scores, heard.Scores)
		assert.Len(t, heard.Changes, 4+5+5)
		assert.Equal(t, rows, testbed.DescribeRows(bed.Rows()))
		bed.Restore(nil, "")
		bed.Settle()
	}
}

func TestADiscardThatReachesIntoTheFutureSparesTheRepair(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	grades := bed.Config.Topics.Of(student.Grades)
	from, _ := bed.Timed(func() { bed.Send(grades, testbed.Grade(id(9), "T0", 0)) })
	plan, err := bed.Deployment().Admin.PlanDiscard(t.Context(), grades, from, from.Add(time.Hour))
	require.NoError(t, err)
	bed.Do(func(ctx context.Context, a *admin.Admin) error { return a.Discard(ctx, plan) })
	bed.Send(grades, testbed.Grade(id(10), "T0", 0))
	bed.Settle()
	assert.Equal(t, testbed.IDs(0, 1, 2, 3, 10), bed.Hear().Flagged)
}

func TestADiscardIsRefusedIfKafkaCouldNotGiveTheRestBack(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	bed.Expire(bed.Config.Topics.Of(student.Enrolment))
	_, err := bed.Deployment().Admin.PlanDiscard(t.Context(), "grades", time.Time{}, time.Now())
	assert.ErrorContains(t, err, "no longer there: "+bed.Config.Topics.Of(student.Enrolment))
}

func TestAWrongTermCanBeLeft(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	scores := bed.Hear().Scores
	require.Zero(t, bed.OpenTerm("T9", true).Scored)
	bed.Advance(5 * time.Second) // in which the pages drop T1's rows
	require.Empty(t, bed.Hear().Scores)

	assert.Equal(t, 4, bed.Request(events.Control{Term: "T1", Back: true}).Raised)
	assert.Equal(t, scores, bed.Hear().Scores)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(id(9), "T0", 0))
	bed.Restore(nil, "")
	assert.Equal(t, "T1", *bed.Settle().OpenTerm)
	assert.Equal(t, testbed.IDs(0, 1, 2, 3, 9), bed.Hear().Flagged)
}

func TestAHeldRequestCanBeWithdrawn(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	operator := bed.Deployment().Admin
	require.ErrorContains(t, operator.Withdraw(t.Context(), "T2"), "no request for T2")
	require.Equal(t, events.Held, bed.OpenTerm("T2", false).Status)
	require.NoError(t, operator.Withdraw(t.Context(), "T2"))

	bed.Class(16, "T1", "T2", testbed.ByNumber)
	bed.Advance(10 * time.Second)
	status := bed.Settle()
	assert.Equal(t, "T1", *status.OpenTerm)
	assert.Empty(t, status.Held)
	assert.Equal(t, events.Completed, bed.OpenTerm("T2", false).Status)
}

func TestTheClockDoesNotAskAgainForATermThatWasWithdrawn(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, strings.Replace(testbed.SmallCollege, "2021-08-23", time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly), 1))
	today := bed.Now()
	bed.SetClock(today.AddDate(0, 0, -3))
	bed.ServeStepped(app.Options{Model: testbed.SmallModel(t, bed.Config.Rules, 0), NoMaintenance: true})
	bed.Advance(3 * time.Second)
	bed.SetClock(today)
	bed.Await(func(s *query.Status) bool { return len(s.Held) == 1 })

	require.NoError(t, bed.Deployment().Admin.Withdraw(t.Context(), "T3"))
	bed.Advance(10 * time.Second)
	assert.Empty(t, bed.Settle().Held)
}

func TestAnOldFolderNeverBeatsANewerRecord(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	folder := &dataset.Folder{Dir: t.TempDir(), Config: bed.Config, Now: time.Now()}
	text := fmt.Sprintf("student_id,term,status\n%s,T1,enrolled\n", id(0))
	require.NoError(t, os.WriteFile(filepath.Join(folder.Dir, "enrolment.csv"), []byte(text), 0o600))
	publish := func(asNew bool) (flagged []string) {
		bed.Timed(func() {
			_, err := admin.PublishFolder(t.Context(), folder, asNew)
			require.NoError(t, err)
		})
		bed.Settle()
		return bed.Hear().Flagged
	}
	publish(false)
	bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(id(0), "T1", "deceased"))
	assert.Equal(t, testbed.IDs(1, 2, 3), publish(false))

	t.Log("Files that the journal has not seen still beat no death")
	text += fmt.Sprintf("%s,T1,withdrawn\n", id(1))
	require.NoError(t, os.WriteFile(filepath.Join(folder.Dir, "enrolment.csv"), []byte(text), 0o600))
	assert.Equal(t, testbed.IDs(2, 3), publish(false))

	bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(id(1), "T1", "enrolled"))
	assert.Equal(t, testbed.IDs(1, 2, 3), publish(false))

	t.Log("Nor after the registrar has deleted a duplicate of the dead student")
	merge(bed, "duplicate", id(0))
	bed.Send(bed.Config.Topics.Of(student.Enrolment), `{"student_id":"duplicate","term":"T1","deleted":true}`)
	require.NoError(t, os.WriteFile(filepath.Join(folder.Dir, "enrolment.csv"), []byte(text+"\n"), 0o600))
	assert.Equal(t, testbed.IDs(2, 3), publish(false))

	t.Log("Nor does a row that takes the death back")
	text = fmt.Sprintf("student_id,term,status,deleted\n%s,T1,deceased,true\n", id(0))
	require.NoError(t, os.WriteFile(filepath.Join(folder.Dir, "enrolment.csv"), []byte(text), 0o600))
	published, err := admin.PublishFolder(t.Context(), folder, false)
	require.NoError(t, err)
	assert.Equal(t, 1, published.OfTheDead)

	text = fmt.Sprintf("student_id,term,status\n%s,T1,enrolled\n", id(0))
	require.NoError(t, os.WriteFile(filepath.Join(folder.Dir, "enrolment.csv"), []byte(text), 0o600))
	assert.Equal(t, testbed.IDs(0, 2, 3), publish(true))
}
