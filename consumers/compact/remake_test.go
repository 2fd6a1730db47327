package compact_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/consumers/snapshot"
	"termrisk/internal/testbed"
	"termrisk/live/query"
	"termrisk/student"
)

func TestAChangeOfRulesReachesHistory(t *testing.T) {
	t.Parallel()
	letters := func(table string) string {
		return strings.Replace(testbed.SmallCollege, "pass: 1}", "pass: 1}, letters: "+table, 1)
	}
	bed := testbed.New(t, letters("{X: 4}"))
	replica := bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	bed.Send(bed.Config.Topics.Of(student.Grades), fmt.Sprintf(`{"student_id":%q,"term":"T0","course":"C1","grade":"X"}`, testbed.ID(9)))
	bed.OpenTerm("T1", false)
	replica.Stop()

	// The scale is corrected, and the calendar gains a term at each end.
	bed.Configure(strings.NewReplacer("terms:", "terms:\n  - {id: OLD, starts: 2019-08-26}", "grades:", "  - {id: NEW, starts: 2099-08-24}\ngrades:").Replace(letters("{X: 0.1}")))
	bed.Serve(nil)
	bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(testbed.ID(0), "NEW", "enrolled"))
	require.Zero(t, bed.Settle().Rejected)
	heard := bed.Hear()
	require.Equal(t, testbed.IDs(0, 1, 2, 3, 9), heard.Flagged)
	require.Len(t, heard.Changes, 5)
}

func TestArrearsFollowACorrectedStart(t *testing.T) {
	t.Parallel()
	yaml := strings.Replace(testbed.SmallCollege, "[gpa]", "[gpa, months_in_arrears]", 1)
	bed := testbed.New(t, strings.Replace(yaml, "2020-08-24", "2020-09-24", 1))
	replica := bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	for day, outstanding := range map[string]int{"02-01": 900, "08-20": 500, "09-01": 0} {
		bed.Send(bed.Config.Topics.Of(student.Fees),
			fmt.Sprintf(`{"student_id":%q,"invoice":"a","due_date":"2020-06-25","outstanding":%d,"time":"2020-%sT00:00:00Z"}`, testbed.ID(0), outstanding, day))
	}
	bed.OpenTerm("T1", false)
	require.Equal(t, 0.0, bed.Hear().Scores[testbed.ID(0)].Covariates["months_in_arrears"])
	replica.Stop()
	bed.Configure(yaml)
	bed.Serve(nil)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(9), "T0", 2))
	bed.Settle()
	require.Equal(t, 2.0, bed.Hear().Scores[testbed.ID(0)].Covariates["months_in_arrears"])
}

func TestNextYearsTermsNeedNoRebuild(t *testing.T) {
	b := testbed.New(t, testbed.YearlyCollege)
	replica := b.ServeYears()
	replica.Stop()
	before, err := b.Deployment().Store.Metas(t.Context())
	require.NoError(t, err)
	b.Configure(strings.Replace(testbed.YearlyCollege, "attributes:", "  - {id: T6, starts: 2021-09-01}\nattributes:", 1))
	r := b.Deployment().Reader
	_, err = snapshot.NewSummarizer(b.Config.Rules).Read(t.Context(), b.Deployment().Store, b.Deployment().Journal.View())
	require.ErrorIs(t, err, snapshot.ErrOtherRules)

	b.Serve(nil)
	var preview *query.Preview
	b.Until(func() bool {
		preview, err = r.Preview(t.Context(), query.PreviewOptions{Moment: student.BoundaryOf(6), AssumeEnrolled: true, Now: time.Now()})
		return !errors.Is(err, snapshot.ErrOtherRules)
	})
	require.NoError(t, err)
	after, err := b.Deployment().Store.Metas(t.Context())
	require.NoError(t, err)
	for shard := range after {
		assert.Equal(t, before[shard].Appended, after[shard].Appended, "records were read again")
	}

	// If all of them do register, the early look was exact.
	var records []string
	for id := range b.Hear().Scores {
		records = append(records, fmt.Sprintf(`{"student_id":%q,"term":"T6","status":"enrolled"}`, id))
	}
	b.Send(b.Config.Topics.Of(student.Enrolment), records...)
	run := b.OpenTerm("T6", false)
	run.ID, run.Time = preview.Run.ID, preview.Run.Time
	assert.Equal(t, *run, preview.Run.Run)
	assert.Len(t, records, preview.Assumed)
}
