package scorer_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/events"
	"termrisk/internal/testbed"
	"termrisk/live/query"
	"termrisk/student"
)

func TestAbortedRecordsNeverCountAndABoundaryWaitsForAnOpenTransaction(t *testing.T) {
	bed, _ := testbed.EnrolledClass(t)
	grades := bed.Config.Topics.Of(student.Grades)
	begin := func(name string, n int) func(kgo.TransactionEndTry) {
		producer, err := kgo.NewClient(kgo.SeedBrokers(bed.Config.Kafka.Brokers...), kgo.TransactionalID(bed.Config.Namespace+name))
		require.NoError(t, err)
		t.Cleanup(producer.Close)
		require.NoError(t, producer.BeginTransaction())
		record := &kgo.Record{Topic: grades, Key: []byte("one partition"), Value: []byte(testbed.Grade(testbed.ID(n), "T0", 0))}
		require.NoError(t, producer.ProduceSync(t.Context(), record).FirstErr())
		return func(end kgo.TransactionEndTry) { require.NoError(t, producer.EndTransaction(t.Context(), end)) }
	}
	begin("committed", 10)(kgo.TryCommit)
	begin("aborted", 11)(kgo.TryAbort)
	end := begin("open", 12)
	bed.Send(grades, testbed.Grade(testbed.ID(13), "T0", 0)) // committed, and hidden behind the open one

	impatient, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	_, _, err := bed.Deployment().Admin.OpenTerm(impatient, events.Control{Term: "T1"})
	require.ErrorIs(t, impatient.Err(), context.DeadlineExceeded, err)
	end(kgo.TryAbort)
	require.Equal(t, "T1", *bed.Settle().OpenTerm)
	heard := bed.Hear()
	require.Equal(t, testbed.IDs(0, 1, 10, 13), heard.Flagged)
	require.Len(t, heard.Changes, 4)
}

func TestABoundaryIncludesPartitionsAddedJustBeforeIt(t *testing.T) {
	bed, _ := testbed.EnrolledClass(t)
	bed.Settle()
	topics := bed.Config.Topics
	_, err := kadm.NewClient(bed.Kafka).UpdatePartitions(t.Context(), 5, topics.Of(student.Grades), topics.Control)
	require.NoError(t, err)
	producer, err := kgo.NewClient(kgo.SeedBrokers(bed.Config.Kafka.Brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	require.NoError(t, err)
	defer producer.Close()
	for _, record := range []*kgo.Record{
		{Topic: topics.Of(student.Grades), Partition: 4, Value: []byte(testbed.Grade(testbed.ID(9), "T0", 0))},
		{Topic: topics.Control, Partition: 3, Value: []byte(`{"action":"open_term","term":"T1"}`)},
	} {
		require.Eventually(t, func() bool {
			producer.ForceMetadataRefresh()
			return producer.ProduceSync(t.Context(), &kgo.Record{Topic: record.Topic, Partition: record.Partition, Value: record.Value}).FirstErr() == nil
		}, testbed.Patience, 50*time.Millisecond)
	}
	bed.Await(func(s *query.Status) bool { return s.OpenTerm != nil })
	require.Equal(t, testbed.IDs(0, 1, 2, 9), bed.Hear().Flagged)
}
