package inputs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"termrisk/app"
	"termrisk/consumers/inputs"
	"termrisk/internal/kafkaio"
	"termrisk/internal/testbed"
	"termrisk/live/query"
	"termrisk/student"
)

func exists(t *testing.T, b *testbed.Bed, topic string) bool {
	found, err := b.Deployment().Kafka.CanRead(t.Context(), topic)
	require.NoError(t, err)
	return found
}

func reads(status *query.Status, topic string) bool {
	return slices.ContainsFunc(status.Feeds, func(feed query.FeedStatus) bool { return feed.Topic == topic })
}

// publishGroups puts student 0 in Arts, by way of a folder.
func publishGroups(t *testing.T, b *testbed.Bed) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "termrisk.yaml"), []byte(testbed.SmallCollege), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "students.csv"), fmt.Appendf(nil, "student_id,group\n%s,Arts\n", testbed.ID(0)), 0o600))
	b.Publish(testbed.OpenCollege(t, dir))
}

func TestAnOptionalTopicIsReadOnceItAppears(t *testing.T) {
	b, _ := testbed.OpenClass(t)
	topic := b.Config.Topics.Of(student.Students)
	assert.False(t, reads(b.Settle(), topic))
	assert.False(t, exists(t, b, topic))

	publishGroups(t, b)
	assert.True(t, reads(b.Settle(), topic))
	assert.Equal(t, "Arts", b.Hear().Scores[testbed.ID(0)].Group)
}

func TestAnOptionalTopicThatWasReadCannotGoInSilence(t *testing.T) {
	b, replica := testbed.EnrolledClass(t)
	topic := b.Config.Topics.Of(student.Students)
	publishGroups(t, b)
	b.OpenTerm("T1", false)
	b.Until(func() bool { return slices.Contains(replica.Deployment.Inputs.Required(), topic) })
	replica.Stop()

	_, err := kadm.NewClient(b.Kafka).DeleteTopic(t.Context(), topic)
	require.NoError(t, err)
	b.Serve(nil)
	assert.Contains(t, b.AwaitGap().Gaps[0], topic)
}

func TestAnOptionalTopicIsMadeOnceItsFeedIsConfigured(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, testbed.SmallCollege+"sources: [{feed: students, file: people.csv}]")
	b.NewReplica(app.Options{})
	assert.True(t, exists(t, b, b.Config.Namespace+".students"))
}

func TestASourceKeepsATopicThatHasTheDefaultName(t *testing.T) {
	t.Parallel()
	b := testbed.NewEmbedded(t, testbed.SmallCollege+"sources: [{feed: enrolment, topic: embedded.students}]")
	b.CreateTopic(kafkaio.Topic{Name: "embedded.students"})
	b.Serve(nil)
	b.Send("embedded.students", testbed.Status("S", "T0", "enrolled"))
	require.Zero(t, b.Settle().Rejected)
	table, _, err := b.Deployment().Reader.Table(t.Context(), time.Now())
	require.NoError(t, err)
	assert.Len(t, table.Rows, 1)

	topics, err := inputs.Topics{Config: b.Config, Kafka: b.Deployment().Kafka}.InUse(t.Context())
	require.NoError(t, err)
	assert.Len(t, topics, 5)
}
