package query_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/app"
	"termrisk/internal/testbed"
	"termrisk/live/query"
	"termrisk/state"
	"termrisk/student"
)

func TestARunIsNotMeasuredWhileRegistrationIsHalfDone(t *testing.T) {
	b := testbed.New(t, testbed.YearlyCollege)
	b.Serve(nil)
	var records []string
	for n := range 40 {
		for term := range 4 {
			if n >= 2*term && (term < 3 || n >= 30) {
				records = append(records, fmt.Sprintf(`{"student_id":"s%d","term":"T%d","status":"enrolled"}`, n, term))
			}
		}
	}
	b.Send(b.Config.Topics.Of(student.Enrolment), records...)
	b.Settle()
	r := b.Deployment().Reader
	_, err := query.Outcomes(r, t.Context(), b.Deployment().Journal.View(), 2, time.Now())
	require.ErrorIs(t, err, query.ErrUnsettled)
	outcomes, err := query.Outcomes(r, t.Context(), b.Deployment().Journal.View(), 1, time.Now())
	require.NoError(t, err)
	assert.Equal(t, []student.Outcome{student.Left, student.Stayed}, []student.Outcome{outcomes["s2"], outcomes["s4"]})
	_, err = query.Outcomes(r, t.Context(), b.Deployment().Journal.View(), 1, time.Date(2017, 9, 10, 0, 0, 0, 0, time.UTC))
	require.ErrorIs(t, err, query.ErrUnsettled, "before the census")
}

func TestARunIsNotMeasuredWhileTheTwoNewestTermsAreHalfRegistered(t *testing.T) {
	b := testbed.New(t, testbed.YearlyCollege)
	b.Serve(nil)
	var records []string
	for term, roster := range []int{200, 190, 180, 90, 5} {
		for n := range roster {
			records = append(records, testbed.Status(testbed.ID(n), fmt.Sprint("T", term), "enrolled"))
		}
	}
	b.Send(b.Config.Topics.Of(student.Enrolment), records...)
	b.Settle()
	d := b.Deployment()
	_, err := query.Outcomes(d.Reader, t.Context(), d.Journal.View(), 2, time.Now())
	require.ErrorIs(t, err, query.ErrUnsettled)
	_, err = query.Outcomes(d.Reader, t.Context(), d.Journal.View(), 1, time.Now())
	require.NoError(t, err)
}

func TestAnErasedStudentIsHiddenBeforeTheServiceActs(t *testing.T) {
	b := testbed.New(t, testbed.YearlyCollege)
	replica := b.ServeYears()
	r := b.Deployment().Reader
	replica.Stop()
	before, err := r.Flags(t.Context(), query.FlagQuery{Limit: 100})
	require.NoError(t, err)
	id := before.Flags[0].Student
	b.Send(b.Config.Topics.Control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, id))

	_, err = r.Student(t.Context(), id, query.Registrar)
	require.ErrorIs(t, err, query.ErrErased)
	after, err := r.Flags(t.Context(), query.FlagQuery{Limit: 100})
	require.NoError(t, err)
	assert.Equal(t, []any{before.Total - 1, before.Flags[1].Student}, []any{after.Total, after.Flags[0].Student})
}

func TestAReaderThatIsKeptFollowsCorrections(t *testing.T) {
	b := testbed.New(t, testbed.YearlyCollege)
	b.ServeYears()
	r := b.Deployment().Reader
	for round, marks := range []int{-50, 50, 5, -50, 50} {
		b.Send(b.Config.Topics.Of(student.Enrolment), fmt.Sprintf(`{"student_id":"s4-%d","term":"T5","status":"enrolled","marks":%d}`, 1+round%2, marks))
		b.Settle()
		page, err := r.Flags(t.Context(), query.FlagQuery{Limit: 100})
		require.NoError(t, err)
		heard := b.Hear()
		require.Len(t, page.Flags, len(heard.Flagged))
		for _, flag := range page.Flags {
			assert.Equal(t, []any{true, heard.Scores[flag.Student].Hazard}, []any{heard.Scores[flag.Student].Flagged, *flag.Hazard})
		}
	}
	assert.True(t, slices.ContainsFunc(b.Hear().Changes, func(c testbed.Change) bool { return c.Cause == "correction" }))
}

func TestFactsThatWaitInAnInboxCount(t *testing.T) {
	b := testbed.NewEmbedded(t, testbed.YearlyCollege)
	replica := b.NewReplica(app.Options{})
	replica.Deployment.Store.Intercept = func(operation string, call func() error) error {
		if operation == state.OpMerge {
			return state.ErrConflict
		}
		return call()
	}
	b.Run(replica.Run)
	b.EnrolIntakes(2)
	r := b.Deployment().Reader
	assert.Len(t, b.Rows(), 18+22+12)
	s, err := r.Student(t.Context(), " s1-0 ", query.Registrar)
	require.NoError(t, err)
	assert.Len(t, s.Facts, 4)
	assert.Equal(t, 18+22+12, strings.Count(b.Export().File("enrolment.csv"), "enrolled"))
}
