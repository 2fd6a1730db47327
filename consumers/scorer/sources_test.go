package scorer_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"

	"termrisk/app"
	"termrisk/internal/kafkaio"
	"termrisk/internal/testbed"
	"termrisk/live/query"
	"termrisk/student"
)

var stepped = app.Options{NoMaintenance: true}

// requireStopped waits for a gap with some words, and finds that subscribers heard of nothing but the first run.
func requireStopped(t *testing.T, bed *testbed.Bed, words string) {
	t.Helper()
	bed.Await(func(s *query.Status) bool { return strings.Contains(fmt.Sprint(s.Gaps), words) })
	bed.Advance(10 * time.Second)
	require.Len(t, bed.Hear().Changes, 4)
	_, _, err := bed.Deployment().Reader.Table(t.Context(), time.Now())
	require.ErrorIs(t, err, query.ErrGaps)
}

func TestARetiredTopicIsAGapOnceRedisIsLost(t *testing.T) {
	bed, replica := testbed.SteppedClass(t)
	replica.Stop()
	t.Log("While Redis has its facts, the topic is not missed")
	bed.MoveTopic("grades", bed.Config.Namespace+".new-grades")
	bed.ServeStepped(stepped)
	bed.Advance(10 * time.Second)
	require.Empty(t, bed.Settle().Gaps)

	bed.Restore(nil, "")
	requireStopped(t, bed, "the configuration no longer reads it")
	_, err := bed.Deployment().Reader.Student(t.Context(), testbed.ID(0), query.Registrar)
	require.ErrorIs(t, err, query.ErrGaps)
	bed.AcceptGaps()
	bed.Settle()
	assert.Nil(t, bed.Hear().Scores[testbed.ID(0)].Covariates["gpa"])
}

func TestCompactionByStudentIsAGapAndByFactIsNot(t *testing.T) {
	for name, key := range map[string]func(id, course string) string{
		"student": func(id, _ string) string { return id },
		"fact":    func(id, course string) string { return id + course },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.NewEmbedded(t, testbed.SmallCollege)
			grades := bed.Config.Topics.Of(student.Grades)
			bed.CreateTopic(kafkaio.Topic{Name: grades, Partitions: 1, Settings: kafkaio.KeepLatest})
			bed.Send(grades, testbed.Grade("first", "T0", 1)) // or kfake would move the log's start, as Kafka does not
			bed.ServeStepped(app.Options{Model: testbed.SmallModel(t, bed.Config.Rules, 0), NoMaintenance: true})
			for n := range 16 {
				id := testbed.ID(n)
				bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(id, "T0", "enrolled"), testbed.Status(id, "T1", "enrolled"))
				for i, course := range []string{"C1", "C1", "C2"} {
					value := strings.Replace(testbed.Grade(id, "T0", []float64{4, testbed.ByNumber(n), 0}[i]), "C1", course, 1)
					bed.Produce(&kgo.Record{Topic: grades, Key: []byte(key(id, course)), Value: []byte(value)})
				}
			}
			bed.OpenTerm("T1", false)
			bed.Embedded.Kafka.Compact()
			require.Less(t, len(bed.Read(grades)), 16*3)
			bed.Restore(nil, "")
			if name == "student" {
				requireStopped(t, bed, "compaction")
			} else {
				require.Empty(t, bed.Settle().Gaps)
			}
		})
	}
}

func TestAnExpiredJournalIsAGapAndTheTermReopensOnceAccepted(t *testing.T) {
	bed, replica := testbed.SteppedClass(t)
	topics := bed.Config.Topics
	replica.Stop()
	bed.Expire(topics.Journal)
	bed.Expire(topics.Control)
	bed.Restore(nil, "")
	bed.Configure(testbed.SmallCollege)
	bed.ServeStepped(app.Options{Model: testbed.SmallModel(t, bed.Config.Rules, 0), NoMaintenance: true})
	bed.Send(topics.Of(student.Enrolment), testbed.Status(testbed.ID(0), "T1", "deceased"))
	requireStopped(t, bed, "the journal has lost")
	_, err := bed.Deployment().Reader.Flagged(t.Context())
	require.ErrorIs(t, err, query.ErrGaps)

	bed.AcceptGaps()
	bed.Await(func(s *query.Status) bool { return s.OpenTerm != nil && s.Lag == 0 })
	assert.Equal(t, testbed.IDs(1, 2, 3, 4), bed.Hear().Flagged)
}

func TestAJournalThatIsCutBackIsAGap(t *testing.T) {
	t.Parallel()
	bed := testbed.NewEmbedded(t, testbed.SmallCollege)
	bed.ServeStepped(app.Options{Model: testbed.SmallModel(t, bed.Config.Rules, 0), NoMaintenance: true})
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	bed.OpenTerm("T1", false)
	bed.Advance(2 * time.Second)
	entries := bed.Read(bed.Config.Topics.Journal)
	bed.KafkaFaults().Truncate(bed.Config.Topics.Journal, 0, entries[len(entries)-1].Offset)
	requireStopped(t, bed, "the journal has lost")
}

func TestFlagsAreRefusedWhileTheirSequencesAreLost(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	topics := bed.Config.Topics
	for _, topic := range []string{topics.Of(student.Grades), topics.Of(student.Enrolment), topics.Changes, topics.History} {
		bed.Expire(topic)
	}
	bed.Restore(nil, "")
	bed.AwaitGap()
	bed.Advance(10 * time.Second)
	_, err := bed.Deployment().Reader.Flagged(t.Context())
	assert.ErrorIs(t, err, query.ErrGaps)
}

func TestATermPutInBeforeTheOpenOneIsRefused(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	replica.Stop()
	for setting, isRefused := range map[string]bool{"": true, ", optional: true": false} {
		bed.Configure(strings.Replace(testbed.SmallCollege, "  - {id: T1", "  - {id: NEW, starts: 2020-06-01"+setting+"}\n  - {id: T1", 1))
		started, err := app.NewReplica(t.Context(), bed.Config, app.Options{Log: zap.NewNop()})
		if isRefused {
			require.ErrorContains(t, err, "were T0 T1 when it opened, and are now T0 NEW T1")
		} else {
			require.NoError(t, err)
			started.Deployment.Close()
		}
	}
}

func TestReplicasThatDisagreeSaySoAndStillErase(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	bed.Configure(strings.Replace(testbed.SmallCollege, "grades:", "  - {id: T10, starts: 2099-08-24}\ngrades:", 1))
	bed.ServeStepped(stepped)
	bed.Advance(10 * time.Second)
	bed.Send(bed.Config.Topics.Control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, testbed.ID(0)))
	status := bed.Await(func(s *query.Status) bool { return s.Flagged == 3 && !bed.Snapshot().Mentions(testbed.ID(0)) })
	assert.Contains(t, status.Paused, "the replicas have different terms")
}

func TestOnlyOneOfTwoServicesOnANamespacePublishes(t *testing.T) {
	for name, isCopy := range map[string]bool{"an empty Redis": false, "a copy of the first": true} {
		t.Run(name, func(t *testing.T) {
			first, replica := testbed.SteppedClass(t)
			second := first.OnAnotherRedis()
			if isCopy {
				second.Restore(first.Snapshot(), "")
			}
			second.ServeStepped(stepped)
			advance := func(seconds int) {
				for range seconds {
					first.Advance(time.Second)
					second.Advance(time.Second)
				}
			}
			advance(10)
			first.Send(first.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(9), "T0", 0))
			advance(20)
			assert.Empty(t, first.Settle().Paused)
			second.Await(func(s *query.Status) bool { return strings.Contains(s.Paused, "another service") })

			replica.Stop()
			first.Send(first.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(10), "T0", 0))
			second.Await(func(s *query.Status) bool { return s.Paused == "" && s.Lag == 0 })
			heard := first.Hear()
			assert.Equal(t, testbed.IDs(0, 1, 2, 3, 9, 10), heard.Flagged)
			assert.Zero(t, heard.Repeats)
		})
	}
}

func TestPastScoresSurviveTheLossOfRedis(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.YearlyCollege)
	bed.ServeYears()
	reader := bed.Deployment().Reader
	bed.Settle()
	want, err := reader.Student(t.Context(), "s1-0", query.Registrar)
	require.NoError(t, err)
	require.Len(t, want.Scores, 5)

	bed.Restore(nil, "")
	bed.Settle()
	got, err := reader.Student(t.Context(), "s1-0", query.Registrar)
	require.NoError(t, err)
	asJSON := func(s *query.Student) string {
		text, err := json.Marshal(s)
		require.NoError(t, err)
		return string(text)
	}
	assert.Equal(t, asJSON(want), asJSON(got))
	view := bed.Deployment().Journal.View()
	card, err := reader.Measure(t.Context(), view, view.Runs[3], time.Now())
	require.NoError(t, err)
	assert.Contains(t, string(card.Record), `"catch_rate"`)

	t.Log("If the topic has lost them too, the record and the scorecard say so")
	bed.Expire(bed.Config.Topics.History)
	bed.Restore(nil, "")
	bed.Settle()
	got, err = reader.Student(t.Context(), "s1-0", query.Registrar)
	require.NoError(t, err)
	assert.True(t, got.LacksScores())
	card, err = reader.Measure(t.Context(), view, view.Runs[3], time.Now())
	require.NoError(t, err)
	assert.Contains(t, string(card.Record), "the rest of the history was lost")
}

func TestRecoveryReadsFromItsCheckpoints(t *testing.T) {
	t.Parallel()
	bed := testbed.NewEmbedded(t, testbed.SmallCollege)
	topics := bed.Config.Topics
	replica := bed.ServeStepped(app.Options{Model: testbed.SmallModel(t, bed.Config.Rules, 0), NoMaintenance: true})
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	bed.Send(topics.Of(student.Grades), "not JSON")
	bed.OpenTerm("T1", false)
	bed.OpenTerm("T1", true)
	bed.Settle()
	replica.Stop()

	fetched := bed.WatchFetches()
	bed.ServeStepped(stepped)
	bed.Send(topics.Of(student.Grades), "nor this", testbed.Grade(testbed.ID(0), "T0", 4))
	bed.Settle()
	assert.NotContains(t, fetched(), topics.Changes)
	assert.NotContains(t, fetched(), topics.Rejects)
	assert.NotContains(t, fetched(), topics.History)
	assert.Contains(t, fetched(), topics.Scores)

	bed.Restore(nil, "{[1-9]") // every shard but the scorer's, so both rejects are met again
	bed.Advance(10 * time.Second)
	bed.Settle()
	heard := bed.Hear()
	assert.Equal(t, []int{5, 2, 0}, []int{len(heard.Changes), len(heard.Rejects), heard.Repeats})
}

func TestScoresLeftBehindByNewPartitionsAreRemoved(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	scores := bed.Config.Topics.Scores
	_, err := kadm.NewClient(bed.Kafka).CreatePartitions(t.Context(), 4, scores)
	require.NoError(t, err)
	bed.Send(bed.Config.Topics.Control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, testbed.ID(0)))
	bed.Until(func() bool {
		compacted := map[string]bool{}
		for _, record := range bed.Read(scores) {
			compacted[fmt.Sprint(string(record.Key), record.Partition)] = record.Value != nil
		}
		kept, moved := 0, 0
		for _, hasScore := range compacted {
			if hasScore {
				kept++
			} else {
				moved++
			}
		}
		return kept == 15 && moved > 2
	})
	assert.Len(t, bed.Hear().Changes, 5)
}
