package secure

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const kafkaScript = "../../scripts/kafka.sh"

// broker is Apache Kafka with ACLs on. Only admin, the certificate and those who give no name are free of them.
type broker struct {
	listeners
	plainOnly settings // SASL PLAIN alone, with no TLS
	admin     *kgo.Client
}

func startBroker(t *testing.T) *broker {
	dir, at := t.TempDir(), freeAddresses(t, 6)
	users := fmt.Sprintf(`org.apache.kafka.common.security.plain.PlainLoginModule required user_admin=%[1]s user_termrisk=%[1]s user_limited=%[1]s;`,
		strings.ReplaceAll(`"`+password+`"`, "é", `\u00e9`)) // a properties file is not UTF-8
	const scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
	t.Cleanup(func() { require.NoError(t, exec.Command(kafkaScript, "stop", dir).Run()) })
	output, err := exec.Command(kafkaScript, "start", dir, portOf(at[0]),
		fmt.Sprintf("listeners=PLAINTEXT://%s,CONTROLLER://%s,SSL://%s,MUTUAL://%s,LOGIN://%s,BARE://%s", at[0], at[1], at[2], at[3], at[4], at[5]),
		"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,MUTUAL:SSL,LOGIN:SASL_SSL,BARE:SASL_PLAINTEXT",
		"controller.quorum.voters=1@"+at[1],
		"ssl.keystore.type=PEM", "ssl.keystore.location="+path("server.pem"), "ssl.truststore.type=PEM", "ssl.truststore.location="+path("ca.crt"),
		"listener.name.mutual.ssl.client.auth=required",
		"listener.name.login.sasl.enabled.mechanisms="+strings.Join(mechanisms, ","), "listener.name.login.plain.sasl.jaas.config="+users,
		"listener.name.login.scram-sha-256.sasl.jaas.config="+scram, "listener.name.login.scram-sha-512.sasl.jaas.config="+scram,
		"listener.name.bare.sasl.enabled.mechanisms=PLAIN", "listener.name.bare.plain.sasl.jaas.config="+users,
		"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer", "super.users=User:ANONYMOUS;User:admin;User:CN=termrisk",
	).CombinedOutput()
	require.NoError(t, err, string(output))

	b := &broker{listeners: listeners{kafkaAt(at[0]), kafkaAt(at[2]), kafkaAt(at[3]), kafkaAt(at[4])}, plainOnly: kafkaAt(at[5])}
	b.admin, err = kgo.NewClient(kgo.SeedBrokers(at[0]))
	require.NoError(t, err)
	t.Cleanup(b.admin.Close)
	for i, digest := range []func() hash.Hash{sha256.New, sha512.New} {
		const iterations, salt = 4096, "salt"
		salted, err := pbkdf2.Key(digest, password, []byte(salt), iterations, digest().Size())
		require.NoError(t, err)
		response, err := (&kmsg.AlterUserSCRAMCredentialsRequest{Upsertions: []kmsg.AlterUserSCRAMCredentialsRequestUpsertion{
			{Name: "admin", Mechanism: int8(i + 1), Iterations: iterations, Salt: []byte(salt), SaltedPassword: salted},
		}}).RequestWith(t.Context(), b.admin)
		require.NoError(t, err)
		require.Zero(t, response.Results[0].ErrorCode)
	}
	return b
}

// administer runs a block of the manual, in which Kafka's tools have their usual names.
func (b *broker) administer(t *testing.T, commands string) {
	shell := exec.Command("bash", "-ec", `
		kafka-acls.sh() { "$KAFKA" run org.apache.kafka.tools.AclCommand "$@"; }
		kafka-topics.sh() { "$KAFKA" run org.apache.kafka.tools.TopicCommand "$@"; }
		`+commands)
	shell.Env = append(os.Environ(), "KAFKA="+kafkaScript, "BROKER="+b.plain["KAFKA_BROKERS"], "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1")
	output, err := shell.CombinedOutput()
	require.NoError(t, err, string(output))
}

// create makes topics with settings of the form name=value.
func (b *broker) create(t *testing.T, partitions int32, topicSettings []string, topics ...string) {
	request := kmsg.NewPtrCreateTopicsRequest()
	for _, topic := range topics {
		creation := kmsg.CreateTopicsRequestTopic{Topic: topic, NumPartitions: partitions, ReplicationFactor: 1}
		for _, setting := range topicSettings {
			name, value, _ := strings.Cut(setting, "=")
			creation.Configs = append(creation.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
		}
		request.Topics = append(request.Topics, creation)
	}
	response, err := request.RequestWith(t.Context(), b.admin)
	require.NoError(t, err)
	for _, topic := range response.Topics {
		require.Zero(t, topic.ErrorCode)
	}
}

// allow gives the user "limited" a right on the topics whose names start so.
func (b *broker) allow(t *testing.T, operation kmsg.ACLOperation, prefix string) {
	response, err := (&kmsg.CreateACLsRequest{Creations: []kmsg.CreateACLsRequestCreation{{
		ResourceType: kmsg.ACLResourceTypeTopic, ResourceName: prefix, ResourcePatternType: kmsg.ACLResourcePatternTypePrefixed,
		Principal: "User:limited", Host: "*", Operation: operation, PermissionType: kmsg.ACLPermissionTypeAllow,
	}}}).RequestWith(t.Context(), b.admin)
	require.NoError(t, err)
	require.Zero(t, response.Results[0].ErrorCode)
}
