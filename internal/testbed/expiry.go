package testbed

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"termrisk/internal/kafkaio"
	"termrisk/live/query"
)

// Expire deletes all that a topic holds, as Kafka's retention would.
func (b *Bed) Expire(topic string) {
	b.t.Helper()
	admin := kadm.NewClient(b.Kafka)
	ends, err := admin.ListEndOffsets(b.t.Context(), topic)
	require.NoError(b.t, err)
	_, err = admin.AlterTopicConfigs(b.t.Context(), []kadm.AlterConfig{{Name: "cleanup.policy", Value: new("delete")}}, topic)
	require.NoError(b.t, err)
	require.EventuallyWithT(b.t, func(c *assert.CollectT) { // Kafka refuses until it no longer takes the topic for compacted
		deleted, err := admin.DeleteRecords(b.t.Context(), ends.Offsets())
		require.NoError(c, err)
		require.NoError(c, deleted.Error())
	}, Patience, 20*time.Millisecond)
}

// AwaitGap waits until the status names a gap.
func (b *Bed) AwaitGap() *query.Status {
	b.t.Helper()
	return b.Await(func(s *query.Status) bool { return len(s.Gaps) > 0 })
}

// AcceptGaps accepts the gaps, of which there must be some.
func (b *Bed) AcceptGaps() {
	b.t.Helper()
	gaps, err := b.Deployment().Admin.AcceptGaps(b.t.Context())
	require.NoError(b.t, err)
	require.NotEmpty(b.t, gaps)
}

// CreateTopic makes a topic before any replica does, and waits until it takes records.
func (b *Bed) CreateTopic(topic kafkaio.Topic) {
	b.t.Helper()
	kafka, err := kafkaio.Connect(b.t.Context(), b.Config.Kafka)
	require.NoError(b.t, err)
	defer kafka.Close()
	require.NoError(b.t, kafka.Create(b.t.Context(), []kafkaio.Topic{topic}))
}
