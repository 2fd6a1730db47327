package journal_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"

	"termrisk/app"
	"termrisk/internal/testbed"
	"termrisk/student"
)

func TestErasuresAndRunsOutliveTheControlTopic(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	topics := bed.Config.Topics
	bed.Send(topics.Control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, testbed.ID(0)))
	bed.Settle()
	replica.Stop()
	bed.Expire(topics.Control)
	bed.Restore(nil, "")
	bed.Serve(nil)
	bed.AwaitGap()
	bed.AcceptGaps()
	require.Equal(t, "T1", *bed.Settle().OpenTerm)
	require.Equal(t, testbed.IDs(1, 2, 3), bed.Hear().Flagged)
	require.False(t, bed.Snapshot().Mentions(testbed.ID(0)))
}

func TestARejectedRequestStaysRejectedWhenItsTermIsDeclared(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	bed.Send(bed.Config.Topics.Control, `{"action":"open_term","term":"T10","force":true}`)
	require.EqualValues(t, 1, bed.Settle().Rejected)
	replica.Stop()
	bed.Configure(strings.Replace(testbed.SmallCollege, "grades:", "  - {id: T10, starts: 2099-08-24}\ngrades:", 1))
	bed.Serve(nil)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(9), "T0", 0))
	require.Equal(t, "T1", *bed.Settle().OpenTerm)
	require.Equal(t, testbed.IDs(0, 1, 2, 3, 9), bed.Hear().Flagged)
}

func TestACalendarThatHasLostATermIsRefused(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	replica.Stop()
	for _, term := range []string{"T0", "T1"} {
		bed.Configure(strings.Replace(testbed.SmallCollege, term, "renamed", 1))
		_, err := app.NewReplica(t.Context(), bed.Config, app.Options{Log: zap.NewNop()})
		require.ErrorContains(t, err, "term "+term+" has students and is no longer declared")
	}
}

func TestAControlRecordFromTheFutureDoesNotProlongAnErasure(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	control := bed.Config.Topics.Control
	bed.Produce(&kgo.Record{Topic: control, Value: []byte("junk"), Timestamp: time.Now().Add(50 * time.Minute)})
	bed.Send(control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, testbed.ID(0)), fmt.Sprintf(`{"action":"lift_erasure","student_id":%q}`, testbed.ID(0)))
	bed.Class(1, "T0", "T1", testbed.ByNumber)
	bed.Settle()
	require.Contains(t, bed.Hear().Flagged, testbed.ID(0))
}
