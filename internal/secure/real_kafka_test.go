package secure

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/testbed/servers"
)

var forever = []string{"retention.ms=-1"}

func TestRealKafka(t *testing.T) {
	needRealServers(t)
	t.Parallel()
	b := startBroker(t)
	_, base := standIns(t)
	t.Run("connections", func(t *testing.T) { testKafkaConnections(t, b.listeners) })
	t.Run("logins", func(t *testing.T) {
		admin := b.as("admin", "PLAIN")
		bare := admin.with(b.plainOnly, settings{"KAFKA_TLS_CA_FILE": ""})
		works(t, base, map[string]settings{"without TLS": bare})
		refuses(t, base,
			mistake{"wrong password", admin.with(settings{"KAFKA_SASL_PASSWORD": wrongPassword}), "the login was refused; check kafka.sasl"},
			mistake{"a mechanism not offered", bare.with(settings{"KAFKA_SASL_MECHANISM": "scram-sha-256"}), "does not offer kafka.sasl.mechanism scram-sha-256"},
			mistake{"a login not wanted", admin.with(b.encrypted), "takes no login"},
		)
	})
	t.Run("custom topics", func(t *testing.T) { testCustomTopics(t, base.with(b.plain), b.admin, 1) })
	t.Run("unfit topics", func(t *testing.T) { testUnfitTopics(t, base.with(b.plain), b) })
	t.Run("missing rights", func(t *testing.T) { testMissingRights(t, base.with(b.as("limited", "PLAIN")), b) })
	t.Run("the manual's rights", func(t *testing.T) { testDocumentedRights(t, base.with(b.as("termrisk", "PLAIN"), withConsole), b) })
}

func testUnfitTopics(t *testing.T, base settings, b *broker) {
	b.create(t, 1, nil, "weekly", "weekly-grades")
	b.create(t, 2, forever, "wide")
	refuses(t, base.with(newNamespace()),
		mistake{"more replicas than brokers", settings{"KAFKA_REPLICATION": "3"}, "cannot be created: .*kafka.replication"},
		mistake{"a journal that expires", settings{"KAFKA_TOPICS_JOURNAL": "weekly"}, "weekly would forget .*retention.ms"},
		mistake{"a journal of two partitions", settings{"KAFKA_TOPICS_JOURNAL": "wide"}, "wide must have one partition"},
	)
	r := base.with(newNamespace(), settings{"KAFKA_TOPICS_GRADES": "weekly-grades"}).serve(t)
	assert.Regexp(t, `deletes old records.*"weekly-grades"`, r.Output())
}

// testMissingRights grants what each error asks for, until the service works.
func testMissingRights(t *testing.T, base settings, b *broker) {
	base = base.with(settings{"NAMESPACE": "few"})
	refuses(t, base, mistake{"none", nil, "no rights on these topics: few.attendance, few.control"})
	b.allow(t, kmsg.ACLOperationDescribe, "few.")
	refuses(t, base, mistake{"Create", nil, "cannot be created: few.attendance, .*lacks the right Create"})
	b.create(t, 1, forever, topicsOf("few")...)
	refuses(t, base, mistake{"Read", nil, "Read on few.control|few.(control|risk.journal).*AUTHORIZATION"})
	b.allow(t, kmsg.ACLOperationRead, "few.control")
	b.allow(t, kmsg.ACLOperationRead, "few.risk.")
	b.allow(t, kmsg.ACLOperationWrite, "few.risk.")
	refuses(t, base, mistake{"Read and Write", nil, "lacks these rights: Read on few.attendance, .*Read on few.grades, Write on few.control"})
	b.allow(t, kmsg.ACLOperationRead, "few.")
	b.allow(t, kmsg.ACLOperationWrite, "few.control")

	r := base.serve(t) // with no right to the group or to topics' settings
	output, err := base.try(t, patience, "publish", "--data", path("college"))
	require.Error(t, err)
	assert.Regexp(t, `few\.\w+ partition 0: TOPIC_AUTHORIZATION_FAILED`, output)
	base.flagsTheCollege(t, base.with(b.as("admin", "PLAIN")))
	assert.Contains(t, r.Output(), "not allowed to check how long a topic keeps its records")
}

func testDocumentedRights(t *testing.T, base settings, b *broker) {
	oneBroker := strings.NewReplacer("--replication-factor 3", "--replication-factor 1", "replicas=2", "replicas=1")
	b.administer(t, fromManual(t, "allow()")+oneBroker.Replace(fromManual(t, "kafka-topics.sh")))
	b.create(t, 3, forever, slices.DeleteFunc(topicsOf("campus"), func(topic string) bool { return topic == "campus.risk.journal" })...)
	b.create(t, 1, forever, "campus.risk.history")
	r := base.serve(t)
	base.flagsTheCollege(t, base.with(b.as("admin", "PLAIN")))
	servers.Eventually(t, patience, func() error {
		response, err := (&kmsg.OffsetFetchRequest{Group: "campus.termrisk"}).RequestWith(t.Context(), b.admin)
		if err == nil && len(response.Topics) == 0 {
			err = errors.New("the group has no offsets")
		}
		return err
	})
	assert.NotContains(t, r.Output(), `"warn"`)
}

func TestCustomTopics(t *testing.T) {
	t.Parallel()
	_, base := standIns(t)
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	admin, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...))
	require.NoError(t, err)
	t.Cleanup(admin.Close)
	testCustomTopics(t, base.with(kafkaAt(cluster.ListenAddrs()[0])), admin, 2)
}

func testCustomTopics(t *testing.T, base settings, admin *kgo.Client, replication int) {
	s := base.with(settings{"NAMESPACE": "unused", "KAFKA_TOPICS_JOURNAL": "Own-journal", "yaml": fmt.Sprintf(`kafka:
  partitions: 2
  replication: %d
  topics: {enrolment: Own-enrolment, grades: Own-grades, attendance: Own-attendance, fees: Own-fees, control: Own-control,
    changes: Own-changes, scores: Own-scores, runs: Own-runs, rejects: Own-rejects, history: Own-history}`, replication)})
	s.serve(t)
	s.flagsTheCollege(t, s)

	cluster, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), admin)
	require.NoError(t, err)
	partitions := map[string]int{}
	for _, topic := range cluster.Topics {
		assert.NotContains(t, *topic.Topic, "unused")
		if name, own := strings.CutPrefix(*topic.Topic, "Own-"); own {
			partitions[name] = len(topic.Partitions)
			assert.Len(t, topic.Partitions[0].Replicas, replication)
		}
	}
	assert.Equal(t, map[string]int{
		"enrolment": 2, "grades": 2, "attendance": 2, "fees": 2, "changes": 2, "scores": 2, "control": 1, "runs": 1, "rejects": 1, "journal": 1, "history": 1,
	}, partitions)
}
