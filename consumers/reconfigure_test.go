package consumers_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"

	"termrisk/consumers"
	"termrisk/internal/testbed"
	"termrisk/student"
)

func TestARejectedRequestStaysRejectedWhenItsTermIsDeclared(t *testing.T) {
	bed, replica := openCollege(t)
	bed.Send(bed.Config.Topics.Control, `{"action":"open_term","term":"T10","force":true}`)
	require.EqualValues(t, 1, bed.Settle().Rejected)
	replica.Stop()
	bed.Configure(strings.Replace(testbed.SmallCollege, "grades:", "  - {id: T10, starts: 2099-08-24}\ngrades:", 1))
	bed.Serve(nil)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(id(9), "T0", 0))
	require.Equal(t, "T1", *bed.Settle().OpenTerm)
	require.Equal(t, ids(0, 1, 2, 3, 9), bed.Hear().Flagged)
}

func TestACalendarThatHasLostATermIsRefused(t *testing.T) {
	bed, replica := openCollege(t)
	replica.Stop()
	for _, term := range []string{"T0", "T1"} {
		bed.Configure(strings.Replace(testbed.SmallCollege, term, "renamed", 1))
		_, err := consumers.NewService(t.Context(), bed.Config, nil, zap.NewNop())
		require.ErrorContains(t, err, "term "+term+" has students and is no longer declared")
	}
}

func TestCorrectionsPauseWhileTheRunsModelIsForAnotherScale(t *testing.T) {
	bed, replica := openCollege(t)
	replica.Stop()
	bed.Configure(strings.Replace(testbed.SmallCollege, "max: 4", "max: 3", 1))
	bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(id(0), "T1", "withdrawn"))
	require.Contains(t, bed.Settle().Paused, "the model's grades run to 4 points and the configuration's to 3")
	require.Equal(t, ids(1, 2, 3), bed.Hear().Flagged, "only the exit is acted on")

	require.Equal(t, 4, bed.OpenTerm("T1", true).Flagged)
	require.Empty(t, bed.Settle().Paused)
}

func TestArrearsFollowACorrectedStart(t *testing.T) {
	t.Parallel()
	yaml := strings.Replace(testbed.SmallCollege, "[gpa]", "[gpa, months_in_arrears]", 1)
	bed := testbed.New(t, strings.Replace(yaml, "2020-08-24", "2020-09-24", 1))
	replica := bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Class(16, "T0", "T1", byNumber)
	for day, outstanding := range map[string]int{"02-01": 900, "08-20": 500, "09-01": 0} {
		bed.Send(bed.Config.Topics.Of(student.Fees),
			fmt.Sprintf(`{"student_id":%q,"invoice":"a","due_date":"2020-06-25","outstanding":%d,"time":"2020-%sT00:00:00Z"}`, id(0), outstanding, day))
	}
	bed.OpenTerm("T1", false)
	require.Equal(t, 0.0, bed.Hear().Scores[id(0)].Covariates["months_in_arrears"])
	replica.Stop()
	bed.Configure(yaml)
	bed.Serve(nil)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(id(9), "T0", 2))
	bed.Settle()
	require.Equal(t, 2.0, bed.Hear().Scores[id(0)].Covariates["months_in_arrears"])
}

func TestAControlRecordFromTheFutureDoesNotProlongAnErasure(t *testing.T) {
	bed, _ := openCollege(t)
	control := bed.Config.Topics.Control
	bed.Produce(&kgo.Record{Topic: control, Value: []byte("junk"), Timestamp: time.Now().Add(50 * time.Minute)})
	bed.Send(control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, id(0)), fmt.Sprintf(`{"action":"lift_erasure","student_id":%q}`, id(0)))
	bed.Class(1, "T0", "T1", byNumber)
	bed.Settle()
	require.Contains(t, bed.Hear().Flagged, id(0))
}

func TestAReplicaThatLosesKafkaStandsAside(t *testing.T) {
	t.Parallel()
	bed, cut := testbed.New(t, testbed.SmallCollege), &atomic.Bool{}
	model := testbed.SmallModel(t, bed.Config.Rules, 0)
	first, err := consumers.NewService(t.Context(), bed.Config, model, zap.NewNop())
	require.NoError(t, err)
	first.Kafka.Intercept = func(_ string, call func() error) error {
		if cut.Load() {
			return errors.New("cut off")
		}
		return call()
	}
	go first.Run(t.Context())
	bed.Class(16, "T0", "T1", byNumber)
	bed.OpenTerm("T1", false)
	bed.Serve(model)

	cut.Store(true)
	bed.Send(bed.Config.Topics.Of(student.Grades), testbed.Grade(id(9), "T0", 0))
	bed.Settle()
	require.Equal(t, ids(0, 1, 2, 3, 9), bed.Hear().Flagged)
}
