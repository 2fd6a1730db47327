package servers

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// RedisConfig is how a Redis differs from an open server that saves only when told to.
type RedisConfig struct {
	// Settings are more lines for redis.conf.
	Settings string
	Sentinel bool
	// Client is how the test connects, less the address. If it has TLS, the server's port speaks only that.
	Client redis.Options
}

// Redis is a redis-server or a sentinel, and the test's own connection to it.
type Redis struct {
	*Process
	*redis.Client
	Address string
	Port    int
	// BusPort is where the nodes of a cluster meet it.
	BusPort int
}

// StartRedis returns once the server answers.
func StartRedis(t testing.TB, config RedisConfig) *Redis {
	port := FreePort()
	r := &Redis{Address: Address(port), Port: port, BusPort: port + 1}

	listen := "port"
	if config.Client.TLSConfig != nil {
		listen = "port 0\ntls-port"
	}
	dir := t.TempDir()
	file := filepath.Join(dir, "redis.conf")
	text := fmt.Sprintf("bind 127.0.0.1\n%s %d\ncluster-port %d\ndir %s\nsave ''\n%s", listen, r.Port, r.BusPort, dir, config.Settings)
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	args := []string{"redis-server", file}
	if config.Sentinel {
		args = append(args, "--sentinel")
	}
	r.Process = Start(t, nil, args...)

	config.Client.Addr = r.Address
	r.Client = redis.NewClient(&config.Client)
	t.Cleanup(func() { _ = r.Close() })
	r.await()
	return r
}

func (r *Redis) await() {
	Eventually(r.t, patience, func() error { return r.Ping(r.t.Context()).Err() })
}

// Crash kills the server, and starts it again from its last snapshot, if it has one.
func (r *Redis) Crash() {
	r.End(syscall.SIGKILL)
	r.Start()
	r.await()
}
