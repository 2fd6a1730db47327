package secure

import (
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
)

// beyondLoopback turns a loopback server's address into one that is not a loopback address. Linux still
// takes it to that server, so no test can reach anything else, even if the refusal were broken.
func beyondLoopback(address string) string {
	return strings.Replace(address, "127.0.0.1", "0.0.0.0", 1)
}

// countingListener counts its connections, and may give an address beyond loopback as its own.
type countingListener struct {
	net.Listener
	beyond   bool
	accepted *atomic.Int32
}

func (l countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.accepted.Add(1)
	}
	return conn, err
}

func (l countingListener) Addr() net.Addr {
	if l.beyond {
		return &net.TCPAddr{IP: net.IPv4zero, Port: l.Listener.Addr().(*net.TCPAddr).Port}
	}
	return l.Listener.Addr()
}

func TestPlainWithoutTLSStaysOnLoopback(t *testing.T) {
	t.Parallel()
	const refusal = "plain would send the password in the clear beyond loopback.*kafka.sasl.allow_cleartext"
	_, base := standIns(t)
	base = base.with(settings{"KAFKA_SASL_MECHANISM": "plain", "KAFKA_SASL_USERNAME": "admin", "KAFKA_SASL_PASSWORD": password})
	var accepted atomic.Int32
	start := func(advertisesBeyond bool) (address string) {
		cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.EnableSASL(),
			kfake.Superuser("PLAIN", "admin", password), kfake.Superuser("SCRAM-SHA-256", "admin", password),
			kfake.ListenFn(func(string, string) (net.Listener, error) {
				listener := listen(t)
				address = listener.Addr().String()
				return countingListener{listener, advertisesBeyond, &accepted}, nil
			}))
		require.NoError(t, err)
		t.Cleanup(cluster.Close)
		return address
	}
	local, advertising := start(false), start(true)

	refuses(t, base, mistake{"a configured broker", kafkaAt(beyondLoopback(local)), refusal})
	require.Zero(t, accepted.Load())
	refuses(t, base, mistake{"an advertised broker", kafkaAt(advertising), refusal})

	remote := kafkaAt(beyondLoopback(advertising))
	for name, s := range map[string]settings{
		"on loopback":           kafkaAt(local),
		"asked for by variable": remote.with(settings{"KAFKA_SASL_ALLOW_CLEARTEXT": "true"}),
		"asked for by key":      remote.with(settings{"yaml": "kafka: {sasl: {allow_cleartext: true}}"}),
		"SCRAM":                 remote.with(settings{"KAFKA_SASL_MECHANISM": "scram-sha-256"}),
	} {
		t.Run(name, func(t *testing.T) { base.with(newNamespace(), s).serve(t) })
	}
}
