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

	"termrisk/internal/testbed/servers"
)

// broker is Apache Kafka with ACLs on. Only admin, the certificate and those who give no name are free of them.
type broker struct {
	listeners
	plainOnly settings // SASL PLAIN alone, with no TLS
	admin     *kgo.Client
}

func startBroker(t *testing.T) *broker {
	port := servers.FreePort()
	plain := servers.Address(port)
	controller := servers.Address(port + 1)
	encrypted, mutual, login, bare := freeAddress(), freeAddress(), freeAddress(), freeAddress()
	users := fmt.Sprintf(`org.apache.kafka.common.security.plain.PlainLoginModule required user_admin=%[1]s user_termrisk=%[1]s user_limited=%[1]s;`,
		strings.ReplaceAll(`"`+password+`"`, "é", `\u00e9`)) // a properties file is not UTF-8
	const scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
	node := &servers.Broker{Dir: t.TempDir(), Port: port, Properties: []string{
		fmt.Sprintf("listeners=PLAINTEXT://%s,CONTROLLER://%s,SSL://%s,MUTUAL://%s,LOGIN://%s,BARE://%s", plain, controller, encrypted, mutual, login, bare),
		"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,MUTUAL:SSL,LOGIN:SASL_SSL,BARE:SASL_PLAINTEXT",
		"ssl.keystore.type=PEM",
		"ssl.keystore.location=" + path("server.pem"),
		"ssl.truststore.type=PEM",
		"ssl.truststore.location=" + path("ca.crt"),
		"listener.name.mutual.ssl.client.auth=required",
		"listener.name.login.sasl.enabled.mechanisms=" + strings.Join(mechanisms, ","),
		"listener.name.login.plain.sasl.jaas.config=" + users,
		"listener.name.login.scram-sha-256.sasl.jaas.config=" + scram,
		"listener.name.login.scram-sha-512.sasl.jaas.config=" + scram,
		"listener.name.bare.sasl.enabled.mechanisms=PLAIN",
		"listener.name.bare.plain.sasl.jaas.config=" + users,
		"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"super.users=User:ANONYMOUS;User:admin;User:CN=termrisk",
	}}
	t.Cleanup(func() { require.NoError(t, node.Stop()) })
	require.NoError(t, node.Start())

	b := &broker{listeners: listeners{kafkaAt(plain), kafkaAt(encrypted), kafkaAt(mutual), kafkaAt(login)}, plainOnly: kafkaAt(bare)}
	var err error
	b.admin, err = kgo.NewClient(kgo.SeedBrokers(plain))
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
	shell.Env = append(os.Environ(), "KAFKA="+servers.KafkaScript(), "BROKER="+b.plain["KAFKA_BROKERS"], "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1")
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
