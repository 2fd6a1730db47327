package consumers_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/consumers"
	"termrisk/events"
	"termrisk/internal/testbed"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

func TestStateAndFlagsDoNotDependOnOrderRepeatsOrKeys(t *testing.T) {
	t.Parallel()
	const term = "2024-FA"
	college := testbed.Simulated(t, simulate.Options{Students: 400, Seed: 3, Meetings: 2})
	model := college.Fit(scoring.DefaultKind)
	var first map[string]any
	for seed := range uint64(4) {
		bed := testbed.New(t, college.YAML)
		replica := bed.Serve(model)
		random, topics := rand.New(rand.NewPCG(seed, 0)), bed.Config.Topics.Feeds()
		var records []*kgo.Record
		require.NoError(t, college.Messages(t.Context(), func(feed student.Feed, _, value []byte) error {
			for range 1 + random.IntN(2)*random.IntN(3) {
				key := [][]byte{nil, fmt.Append(nil, random.Int())}[random.IntN(2)]
				records = append(records, &kgo.Record{Topic: topics[feed], Key: key, Value: slices.Clone(value)})
			}
			return nil
		}))
		random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		for part := range slices.Chunk(records, 1+len(records)/int(1+seed)) { // merged at different points
			bed.Produce(part...)
			bed.Settle()
		}
		require.Equal(t, events.Completed, bed.OpenTerm(term, false).Status)
		bed.Hear().RequireScoredAs(college, model, term)
		replica.Stop()

		ledgers := map[string]any{}
		for key, value := range bed.Snapshot() {
			if name, ok := strings.CutPrefix(key, bed.Config.Namespace); ok && strings.HasSuffix(name, ":ledgers") {
				ledgers[name] = value
			}
		}
		if first == nil {
			first = ledgers
		}
		require.NotEmpty(t, ledgers)
		require.Equal(t, first, ledgers, "seed %d", seed)
	}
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

func TestReplicasShareTheWorkTermAfterTerm(t *testing.T) {
	t.Parallel()
	college := testbed.Simulated(t, simulate.Options{Students: 600, Seed: 5, Meetings: 2})
	college.YAML = strings.Replace(college.YAML, "capacity: 15%", "capacity: 15%, per_group: true", 1)
	model, bed := college.Fit(scoring.DefaultKind), testbed.New(t, college.YAML)
	replicas, before := []*testbed.Replica{bed.Serve(model), bed.Serve(model)}, ""
	for _, term := range []string{"2023-FA", "2024-SP", "2024-FA"} {
		replicas = append(replicas, bed.Serve(model))
		bed.Publish(college.Between(before, term))
		replicas[0].Stop()
		replicas, before = replicas[1:], term
		require.Equal(t, events.Completed, bed.OpenTerm(term, false).Status)
		heard := bed.Hear()
		heard.RequireScoredAs(college.Between("", term), model, term)
		require.Zero(t, heard.Repeats)
	}
}

func TestOfTwoVersionsWithOneTimeTheLaterRecordWins(t *testing.T) {
	bed, _ := smallCollege(t)
	dated := func(points int) string {
		return fmt.Sprintf(`{"student_id":%q,"term":"T0","course":"C2","grade":%d,"credits":1,"time":"2020-05-01T00:00:00Z"}`, id(0), points)
	}
	for _, points := range [][]int{{1, 2}, {4, 3, 1}, {2}} {
		for _, p := range points {
			bed.Send(bed.Config.Topics.Of(student.Grades), dated(p))
		}
		bed.OpenTerm("T1", true)
		require.Equal(t, float64(points[len(points)-1])/2, bed.Hear().Scores[id(0)].Covariates["gpa"])
	}
}

func TestAbortedRecordsNeverCountAndABoundaryWaitsForAnOpenTransaction(t *testing.T) {
	bed, _ := smallCollege(t)
	grades := bed.Config.Topics.Of(student.Grades)
	begin := func(name string, n int) func(kgo.TransactionEndTry) {
		producer, err := kgo.NewClient(kgo.SeedBrokers(bed.Config.Kafka.Brokers...), kgo.TransactionalID(bed.Config.Namespace+name))
		require.NoError(t, err)
		t.Cleanup(producer.Close)
		require.NoError(t, producer.BeginTransaction())
		record := &kgo.Record{Topic: grades, Key: []byte("one partition"), Value: []byte(testbed.Grade(id(n), "T0", 0))}
		require.NoError(t, producer.ProduceSync(t.Context(), record).FirstErr())
		return func(end kgo.TransactionEndTry) { require.NoError(t, producer.EndTransaction(t.Context(), end)) }
	}
	begin("committed", 10)(kgo.TryCommit)
	begin("aborted", 11)(kgo.TryAbort)
	end := begin("open", 12)
	bed.Send(grades, testbed.Grade(id(13), "T0", 0)) // committed, and hidden behind the open one

	impatient, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	_, _, err := bed.Deployment().OpenTerm(impatient, "T1", false)
	require.ErrorIs(t, impatient.Err(), context.DeadlineExceeded, err)
	end(kgo.TryAbort)
	require.Equal(t, "T1", *bed.Settle().OpenTerm)
	heard := bed.Hear()
	require.Equal(t, ids(0, 1, 10, 13), heard.Flagged)
	require.Len(t, heard.Changes, 4)
}

func TestABoundaryIncludesPartitionsAddedJustBeforeIt(t *testing.T) {
	bed, _ := smallCollege(t)
	bed.Settle()
	topics := bed.Config.Topics
	_, err := kadm.NewClient(bed.Kafka).UpdatePartitions(t.Context(), 5, topics.Of(student.Grades), topics.Control)
	require.NoError(t, err)
	producer, err := kgo.NewClient(kgo.SeedBrokers(bed.Config.Kafka.Brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	require.NoError(t, err)
	defer producer.Close()
	for _, record := range []*kgo.Record{
		{Topic: topics.Of(student.Grades), Partition: 4, Value: []byte(testbed.Grade(id(9), "T0", 0))},
		{Topic: topics.Control, Partition: 3, Value: []byte(`{"action":"open_term","term":"T1"}`)},
	} {
		require.Eventually(t, func() bool {
			producer.ForceMetadataRefresh()
			return producer.ProduceSync(t.Context(), &kgo.Record{Topic: record.Topic, Partition: record.Partition, Value: record.Value}).FirstErr() == nil
		}, testbed.Patience, 50*time.Millisecond)
	}
	bed.Await(func(s *consumers.Status) bool { return s.OpenTerm != nil })
	require.Equal(t, ids(0, 1, 2, 9), bed.Hear().Flagged)
}

func TestOffsetsAreMirroredForLagTools(t *testing.T) {
	bed, _ := openCollege(t)
	require.Eventually(t, func() bool {
		offsets, err := kadm.NewClient(bed.Kafka).FetchOffsets(t.Context(), bed.Config.Kafka.Group)
		total := int64(0)
		offsets.Each(func(o kadm.OffsetResponse) { total += o.At })
		return err == nil && total == 16*3+1
	}, testbed.Patience, 100*time.Millisecond)
}

func TestAStudentWithTooManyFactsGetsNoMore(t *testing.T) {
	bed, _ := openCollege(t)
	topics := bed.Config.Topics
	var marks []string
	for meeting := range student.MaxFacts + 1 {
		marks = append(marks, fmt.Sprintf(`{"student_id":%q,"term":"T1","meeting":"%d","status":"present"}`, id(0), meeting))
	}
	bed.Send(topics.Of(student.Attendance), marks...)
	bed.Settle()
	require.Eventually(t, func() bool {
		bed.Send(topics.Of(student.Attendance), marks[0])
		return bed.Settle().Rejected > 0
	}, testbed.Patience, 100*time.Millisecond)
	require.Equal(t, "over_limit", bed.Hear().Rejects[0]["cause"])

	bed.Send(topics.Of(student.Enrolment), testbed.Status(id(0), "T1", "withdrawn"))
	bed.Settle()
	require.Equal(t, ids(1, 2, 3), bed.Hear().Flagged, "an exit still counts")
}

func TestAFloodOfRejectsLosesNoneAndNothingAmongThem(t *testing.T) {
	bed, replica := openCollege(t)
	replica.Stop() // so that it meets them all in one fetch
	values := slices.Repeat([]string{"x"}, 60_000)
	values[50_000], values[50_001] = testbed.Grade(id(8), "T0", 0), testbed.Grade(id(9), "T0", 0)
	bed.Send(bed.Config.Topics.Of(student.Grades), values...)
	bed.Serve(nil)
	require.EqualValues(t, len(values)-2, bed.Settle().Rejected)
	heard := bed.Hear()
	require.Len(t, heard.Rejects, len(values)-2)
	require.Equal(t, ids(0, 1, 2, 3, 8, 9), heard.Flagged)
}
