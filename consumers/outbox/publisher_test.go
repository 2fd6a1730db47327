package outbox_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/app"
	"termrisk/internal/testbed"
	"termrisk/student"
)

func TestSequencesOutliveTheChangesTopicButNotRedisToo(t *testing.T) {
	bed, replica := testbed.OpenClass(t)
	topics := bed.Config.Topics
	bed.Settle()
	replica.Stop()
	bed.Expire(topics.Changes)
	bed.Serve(nil)
	bed.Send(topics.Of(student.Grades), testbed.Grade(testbed.ID(0), "T0", 4))
	bed.Settle()
	changes := bed.Read(topics.Changes)
	require.Len(t, changes, 1)
	require.Contains(t, string(changes[0].Value), `"sequence":2,"change":"cleared"`)

	bed.Restore(nil, "")
	require.Contains(t, bed.AwaitGap().Gaps[0], topics.Changes)
	require.Len(t, bed.Read(topics.Changes), 1)
}

func TestAStaleScoreFromElsewhereIsPutRight(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	right := bed.Hear().Scores[testbed.ID(0)]
	bed.Produce(&kgo.Record{Topic: bed.Config.Topics.Scores, Key: []byte(testbed.ID(0)), Value: []byte(`{"hazard":0.999}`)})
	bed.Until(func() bool { return bed.Hear().Scores[testbed.ID(0)].Hazard == right.Hazard })
	require.Len(t, bed.Hear().Changes, 4)
}

func TestAChangeThatIsMadeAgainHasTheHazardBeforeIt(t *testing.T) {
	t.Parallel()
	bed := testbed.NewEmbedded(t, testbed.SmallCollege)
	bed.ServeStepped(app.Options{Model: testbed.SmallModel(t, bed.Config.Rules, 0), NoMaintenance: true})
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	bed.OpenTerm("T1", false)
	topics := bed.Config.Topics
	before := bed.Hear().Scores[testbed.ID(0)].Hazard
	withoutOutbox := bed.Snapshot()

	hasStruck, end := bed.KafkaFaults().DropWrites(topics.Changes)
	bed.Send(topics.Of(student.Grades), testbed.Grade(testbed.ID(0), "T0", 4))
	bed.Until(hasStruck)
	bed.Restore(withoutOutbox, "")
	end()

	bed.Until(func() bool { return bed.Hear().LastChange(testbed.ID(0)) == "cleared correction" })
	require.Equal(t, before, *bed.Hear().Of(testbed.ID(0))[1].PreviousHazard)
}
