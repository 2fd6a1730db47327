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
	"go.uber.org/zap"

	"termrisk/app"
	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/dataset"
	"termrisk/internal/testbed"
	"termrisk/live/admin"
	"termrisk/live/export"
	"termrisk/live/inspect"
	"termrisk/live/query"
	"termrisk/state"
	"termrisk/student"
)

var id = testbed.ID

func merge(bed *testbed.Bed, oldID, newID string) (merged *admin.Merged) {
	bed.Do(func(ctx context.Context, a *admin.Admin) (err error) {
		merged, err = a.Merge(ctx, oldID, newID)
		return err
	})
	return merged
}

func erase(bed *testbed.Bed, id string) {
	bed.Do(func(ctx context.Context, a *admin.Admin) error {
		_, err := a.Erase(ctx, id)
		return err
	})
}

func secondGrade(id string, points float64) string {
	return strings.Replace(testbed.Grade(id, "T0", points), "C1", "C2", 1)
}

func restartWith(bed *testbed.Bed, replica *testbed.Replica, settings string) *testbed.Replica {
	replica.Stop()
	bed.Configure(testbed.SmallCollege + settings)
	return bed.Serve(nil)
}

func requireGone(t *testing.T, bed *testbed.Bed, ids ...string) {
	t.Helper()
	bed.Settle()
	heard, stored := bed.Hear(), bed.Snapshot()
	exported := bed.Export().File("enrolment.csv")
	for _, id := range ids {
		require.NotContains(t, heard.Flagged, id)
		require.NotContains(t, heard.Scores, id)
		require.False(t, stored.Mentions(id), id)
		require.NotContains(t, exported, id)
		require.NotContains(t, bed.ArchivedStudents(), id)
	}
}

func TestAMergeGivesOneStudentTheFactsOfBothForGood(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	grades := bed.Config.Topics.Of(student.Grades)
	bed.Send(grades, secondGrade(id(0), 0.5), strings.Replace(secondGrade(id(0), 4), "C2", "C3", 1), strings.Replace(secondGrade(id(0), 0), "C2", "C3", 1))
	bed.Send(grades, testbed.Grade(id(8), "T0", 1))
	bed.Settle()
	bed.Expire(grades) // the facts move within Redis

	assert.Equal(t, &admin.Merged{}, merge(bed, id(0), id(8)))
	heard := bed.Hear()
	require.Equal(t, testbed.IDs(1, 2, 3, 8), heard.Flagged)
	assert.Equal(t, 0.5, heard.Scores[id(8)].Covariates["gpa"], "the newer C1, with C2 and C3 of the old id")
	assert.NotContains(t, heard.Scores, id(0))
	assert.Equal(t, "cleared merged", heard.LastChange(id(0)))
	assert.Equal(t, id(8), heard.Of(id(0))[1].MergedInto)
	assert.Len(t, bed.Rows(), 2*15)

	bed.Send(grades, secondGrade(id(0), 3.5))
	bed.Settle()
	assert.Equal(t, 1.5, bed.Hear().Scores[id(8)].Covariates["gpa"])
	found, err := bed.Deployment().Reader.Student(t.Context(), id(0), query.Registrar)
	require.NoError(t, err)
	assert.Equal(t, []any{id(8), testbed.IDs(0)}, []any{found.ID, found.OldIDs})

	assert.True(t, merge(bed, id(8), id(0)).WasOne)
	_, err = bed.Deployment().Admin.Merge(t.Context(), id(0), id(9))
	assert.ErrorContains(t, err, "has been merged into "+id(8))
}

func TestRetractingADuplicatesRecordsLeavesTheRealStudents(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	topics := bed.Config.Topics
	retract := func(duplicate string) {
		bed.Send(topics.Of(student.Enrolment), fmt.Sprintf(`{"student_id":%q,"term":"T1","deleted":true}`, duplicate))
		for _, course := range []string{"C1", "C2"} {
			bed.Send(topics.Of(student.Grades), fmt.Sprintf(`{"student_id":%q,"term":"T0","course":%q,"deleted":true}`, duplicate, course))
		}
	}
	bed.Send(topics.Of(student.Grades), secondGrade(id(8), 4))
	retract(id(9))
	merge(bed, id(9), id(1))
	merge(bed, id(8), id(1))
	retract(id(8))
	for range 2 {
		bed.Settle()
		heard := bed.Hear()
		assert.Contains(t, heard.Flagged, id(1))
		assert.Equal(t, 0.25, heard.Scores[id(1)].Covariates["gpa"], "their own C1, and not the duplicate's C2")
		bed.Restore(nil, "")
	}

	merge(bed, id(1), "a third id")
	assert.Equal(t, 0.25, bed.Hear().Scores["a third id"].Covariates["gpa"])
	retract("a third id")
	bed.Settle()
	assert.NotContains(t, bed.Hear().Scores, "a third id")
}

func TestAFoldersAliasSparesTheRealStudentInFilesAndOncePublished(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	withAlias := *bed.Config // which the service is not given
	withAlias.Aliases = config.Aliases{"duplicate": []byte("real"), "card": []byte("dead")}
	folder := &dataset.Folder{Dir: t.TempDir(), Config: &withAlias, Now: time.Now()}
	for name, text := range map[string]string{
		"enrolment.csv": "student_id,term,status,deleted\nreal,T0,enrolled,\nreal,T1,enrolled,\nduplicate,T1,,true\n" +
			"dead,T1,enrolled,\ncard,T1,deceased,\n",
		"grades.csv": "student_id,term,course,grade\nreal,T0,C1,1\nduplicate,T0,C2,3\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder.Dir, name), []byte(text), 0o600))
	}
	rows, _, err := folder.Boundary(t.Context(), bed.Config.Rules.Calendar.Find("T1"))
	require.NoError(t, err)
	require.Len(t, rows, 1)
	assert.Equal(t, "real", rows[0].Student)
	assert.Equal(t, 2.0, rows[0].Covariates[student.GPA])

	published, err := admin.PublishFolder(t.Context(), folder, false)
	require.NoError(t, err)
	assert.Equal(t, 2, published.Merged)
	bed.Settle()
	assert.NotContains(t, bed.Hear().Scores, "dead")
	assert.Equal(t, 2.0, bed.Hear().Scores["real"].Covariates["gpa"])
}

func TestMergesFollowChainsThroughTheLossOfAnyShard(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	bed.Send(bed.Config.Topics.Of(student.Grades), secondGrade(id(0), 0.25))
	bed.Settle()
	before := bed.Snapshot()
	merge(bed, id(0), id(1))
	merge(bed, id(1), id(9))
	want := bed.Hear()
	require.Equal(t, 1.25, want.Scores[id(9)].Covariates["gpa"])

	for _, shard := range []string{testbed.ShardOf(id(9)), testbed.ShardOf(id(0)), ""} {
		bed.Restore(before, shard)
		bed.Advance(10 * time.Second)
		bed.Settle()
		require.Equal(t, want.Story(), bed.Hear().Story())
	}
}

func TestAnAliasOverStoredFactsIsAMerge(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	replica = restartWith(bed, replica, fmt.Sprintf("aliases: {%s: %s}", id(0), id(9)))
	bed.Until(func() bool { return len(bed.Hear().Scores) == 15 })
	assert.Equal(t, "cleared merged", bed.Hear().LastChange(id(0)))

	replica = restartWith(bed, replica, "") // which does not undo it
	erase(bed, id(0))
	requireGone(t, bed, id(0), id(9))

	replica.Stop()
	bed.Configure(testbed.SmallCollege + fmt.Sprintf("aliases: {%s: %s}", id(0), id(10)))
	_, err := app.NewReplica(t.Context(), bed.Config, app.Options{Log: zap.NewNop()})
	assert.ErrorContains(t, err, "a merge is for good")
}

func TestAnErasureHoldsForAnIDThatIsGivenLater(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	erase(bed, id(0))
	restartWith(bed, replica, fmt.Sprintf("aliases: {%s: new-id}", id(0)))
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	requireGone(t, bed, id(0), "new-id")

	assert.True(t, merge(bed, id(1), id(0)).IsErased)
	requireGone(t, bed, id(0), id(1), "new-id")
	bed.Restore(nil, "")
	requireGone(t, bed, id(0), id(1), "new-id")
	assert.Equal(t, testbed.IDs(2, 3), bed.Hear().Flagged)
}

func TestAnErasureThatIsRepeatedAfterALostJournalHolds(t *testing.T) {
	bed, replica := testbed.SteppedClass(t)
	erase(bed, id(0))
	replica.Stop()
	bed.Expire(bed.Config.Topics.Journal)
	bed.Expire(bed.Config.Topics.Control)
	bed.Restore(nil, "")
	bed.Configure(testbed.SmallCollege) // so that the test's own commands start afresh too
	bed.ServeStepped(app.Options{Model: testbed.SmallModel(t, bed.Config.Rules, 0), NoMaintenance: true})
	bed.Advance(10 * time.Second)
	_, err := bed.Deployment().Admin.Erase(t.Context(), id(0))
	require.ErrorContains(t, err, "First repeat every erasure")
	require.ErrorContains(t, err, "the erasure is recorded")

	bed.AcceptGaps()
	bed.Advance(15 * time.Second)
	bed.Settle()
	assert.NotContains(t, bed.Hear().Flagged, id(0))
	assert.False(t, bed.Snapshot().Mentions(id(0)))
}

func TestABatchThatWasReadBeforeTheFirstMergeCannotUndoItsErasure(t *testing.T) {
	bed, replica := testbed.SteppedClass(t)
	erase(bed, id(0))
	other := bed.NewReplica(app.Options{Name: "other", Now: bed.Now})
	otherSteps, _, err := other.Steps(t.Context())
	require.NoError(t, err)
	const idleConsumer = 2 // which has the partitions of the other feeds
	replica.Deployment.Store.Intercept = func(operation string, call func() error) error {
		if operation == state.OpAppend { // the batch is made, and a merge overtakes it
			replica.Deployment.Store.Intercept = nil
			merges := &journal.Merges{Pairs: []journal.Merge{{Old: id(0), New: id(1)}}}
			require.NoError(t, other.Deployment.Journal.Write(t.Context(), journal.Entry{Merged: merges}))
			_, err := otherSteps[idleConsumer](t.Context())
			require.NoError(t, err)
			require.ErrorContains(t, call(), "CONFLICT")
		}
		return call()
	}
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(id(1), "T0", 0))
	requireGone(t, bed, id(0), id(1))
}

func TestAnErasureThatWasLiftedDoesNotReachALaterID(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	erase(bed, id(0))
	require.NoError(t, bed.Deployment().Admin.LiftErasure(t.Context(), id(0)))
	merge(bed, id(0), id(1))
	bed.Restore(nil, "")
	bed.Settle()
	assert.Equal(t, 0.25, bed.Hear().Scores[id(1)].Covariates["gpa"])
}

func TestAReplayMakesNoCopyOfAnErasedRecord(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	grades := bed.Config.Topics.Of(student.Grades)
	bed.Send(grades, testbed.Grade(id(0), "T10", 1), testbed.Grade("card", "T10", 1), testbed.Grade(id(1), "T10", 1))
	erase(bed, id(0))
	replica.Stop()
	bed.Configure(strings.Replace(testbed.SmallCollege, "grades:", "  - {id: T10, starts: 2099-08-24}\ngrades:", 1) + "aliases: {card: " + id(0) + "}")

	before := len(bed.Read(grades))
	groups, err := inspect.Rejects(t.Context(), bed.Config, bed.Deployment().Kafka, inspect.Filter{})
	require.NoError(t, err)
	require.NoError(t, admin.Replay(t.Context(), bed.Config, bed.Deployment().Kafka, groups))
	after := bed.Read(grades)
	require.Len(t, after, before+1)
	assert.Contains(t, string(after[before].Value), id(1))
}

func TestEraseAdmitsThatAThresholdNamesTheStudent(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	erase(bed, id(2))
	erase(bed, id(3))
	operator := bed.Deployment().Admin
	assert.Contains(t, fmt.Sprint(operator.Remnants(t.Context(), id(3))), "their hazard in T1")
	assert.NotContains(t, fmt.Sprint(operator.Remnants(t.Context(), id(2))), "their hazard in")
}

func TestErasuresAndMergesMoveWithAnExport(t *testing.T) {
	old, _ := testbed.OpenClass(t)
	merge(old, id(0), id(1))
	erase(old, id(1))
	merge(old, id(4), id(5))
	folder := old.Export()
	assert.NotRegexp(t, id(0)+"|"+id(1), folder.File(export.PeopleFile))

	moved := testbed.New(t, testbed.SmallCollege)
	moved.Serve(testbed.SmallModel(t, moved.Config.Rules, 0))
	moved.Class(1, "T0", "T1", testbed.ByNumber) // an old feed gets there first
	moved.Settle()
	folder.Config = moved.Config
	published, err := admin.PublishFolder(t.Context(), folder.Folder, false)
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2}, []int{published.Merged, published.Erased})
	moved.Class(16, "T0", "T1", testbed.ByNumber)
	assert.Equal(t, 13, moved.OpenTerm("T1", false).Scored)
	requireGone(t, moved, id(0), id(1))
	assert.Equal(t, folder.File(export.PeopleFile), moved.Export().File(export.PeopleFile))

	require.NoError(t, moved.Deployment().Admin.LiftErasure(t.Context(), id(0)))
	moved.Class(2, "T0", "T1", testbed.ByNumber)
	moved.Settle()
	assert.Len(t, moved.Hear().Scores, 14)
}
