package compact_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/live/admin"
	"termrisk/live/query"
	"termrisk/student"
)

func expire(t *testing.T, b *testbed.Bed) (students int) {
	require.EventuallyWithT(t, func(c *assert.CollectT) { // until past terms' rows have left the pages
		count, err := b.Deployment().Retention().Expire(t.Context(), time.Now())
		students += count
		assert.NoError(c, err)
	}, testbed.Patience, 50*time.Millisecond)
	return students
}

func TestExpiryChangesNoScoreAndBiasesNoFit(t *testing.T) {
	b := testbed.NewEmbedded(t, testbed.YearlyCollege+"retention: {years: 2}\nconsole: {token: a-token-that-stays-home}")
	b.ServeYears()
	r := b.Deployment().Reader
	// Unpaid since then, so not long gone.
	b.Send(b.Config.Topics.Of(student.Fees), `{"student_id":"s1-4","invoice":"1","due_date":"2019-01-01","outstanding":5}`)
	b.Settle()
	heard := b.Hear()
	rows := slices.DeleteFunc(b.Rows(), func(row student.Row) bool { return row.Term < 3 })

	// All of T0, T1's who stayed for up to two terms, and T2's who stayed for one.
	require.Equal(t, 12+4+3, expire(t, b))
	assert.Zero(t, expire(t, b))
	check := func() {
		b.Send(b.Config.Topics.Of(student.Enrolment), `{"student_id":"s1-0","term":"T5","status":"enrolled"}`)
		b.Settle()
		now := b.Hear()
		assert.Equal(t, heard.Scores, now.Scores)
		assert.Equal(t, heard.Changes, now.Changes)
		assert.Equal(t, testbed.DescribeRows(rows), testbed.DescribeRows(b.Rows()))
	}
	check()
	assert.Equal(t, 5, heard.Scores["s1-0"].TermIndex, "whose first term is now the first that is left")
	_, err := r.Student(t.Context(), "s0-1", query.Registrar)
	require.ErrorIs(t, err, query.ErrUnknown)
	require.NotEmpty(t, slices.DeleteFunc(slices.Clone(heard.Changes), func(c testbed.Change) bool { return !strings.HasPrefix(c.Student, "s0-") }))
	isForgotten := func() bool {
		return !b.Snapshot().Mentions("s0-") && !strings.Contains(fmt.Sprint(b.ArchivedStudents()), "s0-")
	}
	b.Until(isForgotten)
	stayer, err := r.Student(t.Context(), "s1-0", query.Registrar)
	require.NoError(t, err)
	assert.Len(t, stayer.Scores, 5)

	folder := b.Export()
	table, err := folder.Table(t.Context())
	require.NoError(t, err)
	firstWholeTerm, err := folder.Config.FirstWholeTerm()
	require.NoError(t, err)
	table.DropBefore(firstWholeTerm)
	assert.Equal(t, testbed.DescribeRows(rows), testbed.DescribeRows(table.Rows))
	assert.NotRegexp(t, "token|redis|kafka", folder.File("termrisk.yaml"))

	// A rebuild brings the expired back from Kafka, and they go again.
	b.Embedded.Redis.FlushAll()
	_, err = r.Flags(t.Context(), query.FlagQuery{Limit: 1})
	require.ErrorIs(t, err, query.ErrRebuilding)
	check()
	assert.Equal(t, 19, expire(t, b))
	check()
	flags, err := r.Flags(t.Context(), query.FlagQuery{Limit: 1})
	require.NoError(t, err)
	assert.Len(t, heard.Flagged, flags.Total)
	stayer, err = r.Student(t.Context(), "s1-0", query.Registrar)
	require.NoError(t, err)
	assert.Len(t, stayer.Scores, 5, "past scores have come back too")
	b.Until(isForgotten)

	// One who returns carries on from their sequence, which Hear checks.
	wasFlagged := heard.Changes[slices.IndexFunc(heard.Changes, func(c testbed.Change) bool { return strings.HasPrefix(c.Student, "s0-") })].Student
	for _, marks := range []int{-50, 50} {
		b.Send(b.Config.Topics.Of(student.Enrolment), fmt.Sprintf(`{"student_id":%q,"term":"T5","status":"enrolled","term_index":2,"marks":%d}`, wasFlagged, marks))
		b.Settle()
	}
	assert.Greater(t, len(b.Hear().Of(wasFlagged)), len(heard.Of(wasFlagged)))
}

func TestTheStudentTableKeepsApplicantsAndNobodyWhoIsLongGone(t *testing.T) {
	b := testbed.NewEmbedded(t, testbed.YearlyCollege+"retention: {years: 2}")
	topic := b.Config.Topics.Of(student.Students)
	b.CreateTopic(admin.FeedTopic(topic))
	b.ServeYears()
	b.Send(topic,
		`{"student_id":"s0-1","carer":true}`,
		`{"student_id":"applicant","carer":true}`,
		`{"student_id":"never-came","carer":true,"time":"2015-06-01T00:00:00Z"}`)
	b.Settle()
	require.Positive(t, expire(t, b))
	for id, isKept := range map[string]bool{"s0-1": false, "applicant": true, "never-came": false} {
		_, err := b.Deployment().Reader.Student(t.Context(), id, query.Registrar)
		assert.Equal(t, isKept, err == nil, id)
	}
}
