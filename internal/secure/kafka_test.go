package secure

import (
	"crypto/tls"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/connection"
)

// listeners is a way into Kafka of each kind. The last has TLS and SASL, and knows the user admin.
type listeners struct{ plain, encrypted, mutual, login settings }

var mechanisms = []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}

func (l listeners) as(username, mechanism string) settings {
	return l.login.with(trusting("KAFKA", "ca"), settings{"KAFKA_SASL_MECHANISM": mechanism, "KAFKA_SASL_USERNAME": username, "KAFKA_SASL_PASSWORD": password})
}

func testKafkaConnections(t *testing.T, l listeners) {
	_, base := standIns(t)
	fromFile := settings{"KAFKA_SASL_PASSWORD": "", "KAFKA_SASL_PASSWORD_FILE": path("password")}
	works(t, base, map[string]settings{
		"TLS":           l.encrypted.with(trusting("KAFKA", "ca"), settings{"KAFKA_TLS_SERVER_NAME": "server.test"}),
		"mutual TLS":    l.mutual.with(presenting("KAFKA", "termrisk"), settings{"KAFKA_COMPRESSION": "zstd"}),
		"PLAIN":         l.as("admin", "PLAIN"),
		"SCRAM-SHA-256": l.as("admin", "SCRAM-SHA-256").with(fromFile),
		"SCRAM-SHA-512": l.login.with(settings{"yaml": fmt.Sprintf(
			"kafka: {tls: {ca_file: %q}, sasl: {mechanism: scram-sha-512, username: admin, password: %q}}", path("ca.crt"), password)}),
	})

	refuses(t, base, badCertificates(t, "KAFKA", "kafka", l.plain, l.encrypted, l.mutual)...)
	refuses(t, base, mistake{"no login", l.login.with(trusting("KAFKA", "ca")), "wants a login"})
	for _, mechanism := range mechanisms {
		refuses(t, base,
			mistake{"wrong password for " + mechanism, l.as("admin", mechanism).with(settings{"KAFKA_SASL_PASSWORD": wrongPassword}), "login"},
			mistake{"unknown user for " + mechanism, l.as("nobody", mechanism), "login"},
		)
	}
}

func TestKafkaConnections(t *testing.T) {
	t.Parallel()
	start := func(options ...kfake.Opt) settings {
		cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1))...)
		require.NoError(t, err)
		t.Cleanup(cluster.Close)
		return kafkaAt(cluster.ListenAddrs()[0])
	}
	encrypted := kfake.TLS(serverTLS(t, tls.NoClientCert))
	login := []kfake.Opt{encrypted, kfake.EnableSASL()}
	for _, mechanism := range mechanisms {
		login = append(login, kfake.Superuser(mechanism, "admin", password))
	}
	testKafkaConnections(t, listeners{start(), start(encrypted), start(kfake.TLS(serverTLS(t, tls.RequireAndVerifyClientCert))), start(login...)})
}

func TestBadAddressesAndSecrets(t *testing.T) {
	t.Parallel()
	fakes, base := standIns(t)
	closed := freeAddress()
	redis := fakes.Redis.Addr()
	sasl := settings{"KAFKA_SASL_MECHANISM": "scram-sha-512", "KAFKA_SASL_USERNAME": "termrisk"}
	refuses(t, base, []mistake{
		{"no Kafka", kafkaAt(closed), "Kafka at " + closed + ".*refused"},
		{"no Redis", settings{"REDIS_URL": "redis://user:" + secret + "@" + closed}, "Redis at " + closed + ".*refused"},
		{"no sentinel", settings{"REDIS_SENTINEL_MASTER": "main", "REDIS_SENTINEL_ADDRESSES": closed}, "Redis at " + closed + ".*refused"},
		{"no cluster", settings{"REDIS_CLUSTER": closed}, "Redis at " + closed + ".*refused"},
		{"Redis as a broker", kafkaAt(redis), "Kafka at " + redis + ".*check the address"},
		{"a broker as Redis", redisAt(base["KAFKA_BROKERS"]), "Redis at .*check the address"},
		{"a broker with no port", kafkaAt("127.0.0.1"), "kafka.brokers.*host:port"},
		{"a login in a broker's address", kafkaAt("user:" + secret + "@" + closed), "kafka.brokers.*host:port"},
		{"a password not encoded", settings{"REDIS_URL": "redis://user:" + password + "@" + redis}, "redis.url.*percent-encoded"},
		{"a URL that turns verification off", settings{"REDIS_URL": "rediss://" + redis + "?skip_verify=true"}, "redis.url must have the form"},
		{"a Kafka user with no password", sasl, "kafka.sasl.username needs a password"},
		{"a Redis user with no password", settings{"REDIS_USERNAME": "termrisk"}, "redis.username needs a password"},
		{"a password that SCRAM cannot take", sasl.with(settings{"KAFKA_SASL_PASSWORD": secret + "\a"}), "SCRAM does not allow"},
		{"a password in place of its path", sasl.with(settings{"KAFKA_SASL_PASSWORD_FILE": secret}), "kafka.sasl.password_file must be the path"},
		{"an empty file", settings{"REDIS_PASSWORD_FILE": write(t, "\n")}, "redis.password_file is empty"},
		{"two passwords", settings{"REDIS_PASSWORD": password, "REDIS_PASSWORD_FILE": path("password")}, "redis.password_file is set beside the secret itself"},
		{"a password in place of a section", settings{"yaml": "kafka: {sasl: " + secret + "}"}, `line \d+: expected keys`},
		{"a taken port", settings{"HTTP_LISTEN": redis}, "http.listen.*in use"},
		{"one topic twice", settings{"KAFKA_TOPICS_FEES": "campus.grades"}, "campus.grades is used for two purposes"},
	}...)
}

func TestSilentServers(t *testing.T) {
	t.Parallel()
	_, base := standIns(t)
	silent := listen(t).Addr().String()
	refuses(t, base, mistake{"Kafka", kafkaAt(silent), "Kafka at .*check the address"}, mistake{"Redis", redisAt(silent), "Redis at .*check the address"})
}

func TestRenewedCertificateIsPresented(t *testing.T) {
	file := write(t, read(t, path("expired.pem")))
	client, err := connection.TLS{CAFile: path("ca.crt"), CertFile: file, KeyFile: file}.Load()
	require.NoError(t, err)
	server := tls.NewListener(listen(t), serverTLS(t, tls.RequireAndVerifyClientCert))
	handshake := func() error {
		go func() {
			if conn, err := tls.Dial("tcp", server.Addr().String(), client); err == nil {
				_, _ = conn.Read(make([]byte, 1))
				_ = conn.Close()
			}
		}()
		conn, err := server.Accept()
		require.NoError(t, err)
		defer conn.Close()
		return conn.(*tls.Conn).Handshake()
	}
	require.ErrorContains(t, handshake(), "expired")
	require.NoError(t, os.WriteFile(file, []byte(read(t, path("termrisk.pem"))), 0o600))
	require.NoError(t, handshake())
}

func TestMissingKafkaRights(t *testing.T) {
	t.Parallel()
	_, base := standIns(t)
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.EnableSASL(), kfake.EnableACLs(), kfake.SeedTopics(1, topicsOf("campus")...),
		kfake.User("PLAIN", "reader", password, readEverything))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	reader := kafkaAt(cluster.ListenAddrs()[0]).with(settings{"KAFKA_SASL_MECHANISM": "plain", "KAFKA_SASL_USERNAME": "reader", "KAFKA_SASL_PASSWORD": password})
	refuses(t, base.with(reader),
		mistake{"Write", nil, "lacks these rights: Write on campus.control, Write on campus.risk.changes"},
		mistake{"Write for the console", withConsole, "Write on campus.risk.audit"},
		mistake{"Create", settings{"KAFKA_TOPICS_FEES": "bursary"}, "cannot be created: bursary: .*lacks the right Create"},
	)
}

var withConsole = settings{"CONSOLE_TOKEN": secret + "-long-enough-for-a-token"}

var readEverything = kfake.ACL{Resource: kmsg.ACLResourceTypeTopic, Name: "*", Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: kmsg.ACLOperationRead, Allow: true}

func topicsOf(namespace string) (topics []string) {
	for suffix := range strings.FieldsSeq("enrolment grades attendance fees control risk.changes risk.scores risk.runs risk.rejects risk.journal risk.audit") {
		topics = append(topics, namespace+"."+suffix)
	}
	return topics
}

func TestAnOptionalTopicNeedsNoRight(t *testing.T) {
	t.Parallel()
	allow := func(name string, operation kmsg.ACLOperation) kfake.ACL {
		return kfake.ACL{Resource: kmsg.ACLResourceTypeTopic, Name: name, Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: operation, Allow: true}
	}
	var needed []kfake.ACL
	for _, topic := range topicsOf("campus") {
		needed = append(needed, allow(topic, kmsg.ACLOperationRead), allow(topic, kmsg.ACLOperationWrite))
	}
	for name, more := range map[string][]kfake.ACL{"hidden": nil, "listed": {allow("campus.students", kmsg.ACLOperationDescribe)}} {
		t.Run(name, func(t *testing.T) {
			_, base := standIns(t)
			cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.EnableSASL(), kfake.EnableACLs(),
				kfake.SeedTopics(1, append(topicsOf("campus"), "campus.students")...), kfake.User("PLAIN", "termrisk", password, append(more, needed...)...))
			require.NoError(t, err)
			t.Cleanup(cluster.Close)
			s := base.with(kafkaAt(cluster.ListenAddrs()[0]), settings{"KAFKA_SASL_MECHANISM": "plain", "KAFKA_SASL_USERNAME": "termrisk", "KAFKA_SASL_PASSWORD": password})
			s.serve(t)
			s.flagsTheCollege(t, s)
		})
	}
}
