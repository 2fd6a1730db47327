package ingest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/app"
	"termrisk/internal/testbed"
	"termrisk/student"
)

// election is a class with T1 open, whose grades are in one partition. The last two, at offsets 16 and 17, can be lost.
type election struct {
	*testbed.Bed
	t         *testing.T
	replica   *testbed.Replica
	topic     string
	partition int32
}

func newElection(t *testing.T) *election {
	t.Parallel()
	e := &election{Bed: testbed.NewEmbedded(t, testbed.SmallCollege), t: t}
	e.topic = e.Config.Topics.Of(student.Grades)
	e.serve()
	e.Class(16, "T0", "T1", testbed.ByNumber)
	e.OpenTerm("T1", false)
	e.partition = e.Read(e.topic)[0].Partition
	e.grade(3.9, 14, 15)
	e.Settle()
	return e
}

func (e *election) serve() {
	e.replica = e.ServeStepped(app.Options{Model: testbed.SmallModel(e.t, e.Config.Rules, 0), NoMaintenance: true})
}

func (e *election) grade(points float64, students ...int) {
	for _, id := range testbed.IDs(students...) {
		e.Send(e.topic, testbed.Grade(id, "T0", points))
	}
}

func (e *election) truncate() { e.KafkaFaults().Truncate(e.topic, e.partition, 16) }

// requireGap fails unless scoring stops for the two lost records, and then goes on with these students flagged too.
func (e *election) requireGap(flagged ...int) {
	e.Advance(10 * time.Second)
	gap := fmt.Sprintf("%s partition %d, offsets 16 to 17 (the log was cut back)", e.topic, e.partition)
	status, err := e.Deployment().Reader.Status(e.t.Context())
	require.NoError(e.t, err)
	require.Equal(e.t, []string{gap}, status.Gaps)
	require.Equal(e.t, testbed.IDs(0, 1, 2, 3), e.Hear().Flagged)
	e.AcceptGaps()
	require.Empty(e.t, e.Settle().Gaps)
	require.Equal(e.t, testbed.IDs(append([]int{0, 1, 2, 3}, flagged...)...), e.Hear().Flagged)
}

func TestAnUncleanElectionIsAGapAndTheNewRecordsAreRead(t *testing.T) {
	for _, isStopped := range []bool{true, false} {
		for _, students := range [][]int{nil, {8}, {8, 9}, {8, 9, 10}} {
			t.Run(fmt.Sprint("stopped ", isStopped, ", then ", len(students), " records"), func(t *testing.T) {
				e := newElection(t)
				if isStopped {
					e.replica.Stop()
				}
				e.truncate()
				e.grade(0, students...)
				if isStopped {
					e.serve()
				}
				e.requireGap(students...)
			})
		}
	}
}

func TestASecondElectionThatLosesTheSameOffsetsIsAGapAgain(t *testing.T) {
	e := newElection(t)
	e.truncate()
	e.requireGap()
	e.grade(3.8, 14, 15)
	e.Settle()
	e.truncate()
	e.requireGap()
}

func TestAShardThatIsAheadOfTheOthersIsCheckedByItself(t *testing.T) {
	e := newElection(t)
	e.replica.Stop()
	require.NoError(t, e.Redis.Del(t.Context(), e.offsetKeys()[0]).Err()) // the fetch then starts where nothing has diverged
	e.truncate()
	e.grade(0, 8, 9)
	e.serve()
	e.requireGap(8, 9)
}

func (e *election) offsetKeys() []string {
	keys := e.Redis.Keys(e.t.Context(), "*:offsets").Val()
	require.NotEmpty(e.t, keys)
	return keys
}

func TestOffsetsThatAReleaseWithoutEpochsMovedAreNoGap(t *testing.T) {
	e := newElection(t)
	e.replica.Stop()
	require.NoError(t, e.Embedded.Kafka.MoveTopicPartition(e.topic, e.partition, 0))
	e.grade(3.9, 13)
	for _, key := range e.offsetKeys() { // as that release would, on reading the record
		for source, offset := range e.Redis.HGetAll(t.Context(), key).Val() {
			if strings.HasPrefix(source, e.topic) && offset == "18" {
				require.NoError(t, e.Redis.HSet(t.Context(), key, source, 19).Err())
			}
		}
	}
	e.grade(0, 8)
	e.serve()
	require.Empty(t, e.Settle().Gaps)
	require.Equal(t, testbed.IDs(0, 1, 2, 3, 8), e.Hear().Flagged)
}

func TestAnErasureThatTakesALostControlRecordsOffsetIsApplied(t *testing.T) {
	e := newElection(t)
	control := e.Config.Topics.Control
	lost := &kgo.Record{Topic: control, Value: []byte(`{"action":"dance"}`)}
	e.Produce(lost)
	e.Settle()
	e.replica.Stop()
	e.KafkaFaults().Truncate(control, lost.Partition, lost.Offset)
	e.Send(control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, testbed.ID(9)))
	require.True(t, e.Snapshot().Mentions(testbed.ID(9)))

	e.Configure(testbed.SmallCollege) // so that the test's own commands start afresh too
	e.serve()
	gap := fmt.Sprintf("%s partition %d, offsets %d to %[3]d (the log was cut back)", control, lost.Partition, lost.Offset)
	require.Equal(t, []string{gap}, e.AwaitGap().Gaps)
	e.AcceptGaps()
	e.Settle()
	require.False(t, e.Snapshot().Mentions(testbed.ID(9)))
}
