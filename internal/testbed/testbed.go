// Package testbed gives a test a deployment of its own, with a producer and a subscriber that share
// no code with the service. The servers are embedded unless TEST_KAFKA and TEST_REDIS name real ones.
//
// A Bed is that deployment. It serves Replicas, on the real clock or stepped on a fake one, and what its
// subscriber has Heard can be checked against a College of files.
package testbed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"termrisk/app"
	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/embedded"
	"termrisk/live/admin"
	"termrisk/live/query"
	"termrisk/scoring"
	"termrisk/state"
)

// Patience is how long a test waits for the service.
const Patience = 90 * time.Second

// Bed is one namespace on some servers.
type Bed struct {
	Config     *config.Config
	ConfigPath string
	Kafka      *kgo.Client
	Redis      redis.UniversalClient
	// Embedded is nil on real servers.
	Embedded *embedded.Servers

	t                 testing.TB
	yaml, connections string
	deployment        *app.Deployment
	clock             atomic.Int64 // the fake one, in Unix nanoseconds
	stepped           []*steppedReplica
}

// New returns a bed whose configuration is the given YAML, which must have no connection settings.
func New(t testing.TB, yaml string) *Bed {
	t.Helper()
	if broker, url := os.Getenv("TEST_KAFKA"), os.Getenv("TEST_REDIS"); broker != "" && url != "" {
		return On(t, yaml, broker, url)
	}
	return NewEmbedded(t, yaml)
}

// NewEmbedded is New for a test that needs the embedded servers' hooks.
func NewEmbedded(t testing.TB, yaml string) *Bed {
	t.Helper()
	servers, err := embedded.Start()
	require.NoError(t, err)
	t.Cleanup(servers.Close)
	// The namespace decides which shard holds a reject, so a simulation repeats only under the same one.
	b := inNamespace(t, "embedded", yaml, servers.Kafka.ListenAddrs()[0], "redis://"+servers.Redis.Addr())
	b.Embedded = servers
	return b
}

// On is New on the given servers.
func On(t testing.TB, yaml, broker, redisURL string) *Bed {
	t.Helper()
	return inNamespace(t, "t"+strings.ToLower(state.NewToken()), yaml, broker, redisURL)
}

func inNamespace(t testing.TB, namespace, yaml, broker, redisURL string) *Bed {
	t.Helper()
	b := &Bed{t: t, ConfigPath: filepath.Join(t.TempDir(), "termrisk.yaml")}
	b.connections = fmt.Sprintf("\nnamespace: %s\nkafka: {brokers: [%q], partitions: 3}\nredis: {url: %q}\nhttp: {listen: \"127.0.0.1:0\"}\n",
		namespace, broker, redisURL)
	b.Configure(yaml)
	b.clock.Store(time.Now().Truncate(time.Hour).Add(-2 * time.Hour).UnixNano())

	var err error
	b.Kafka, err = kgo.NewClient(kgo.SeedBrokers(broker), kgo.ProducerLinger(0), kgo.MetadataMinAge(10*time.Millisecond))
	require.NoError(t, err)
	t.Cleanup(b.Kafka.Close)
	options, err := redis.ParseURL(redisURL)
	require.NoError(t, err)
	b.Redis = redis.NewClient(options)
	t.Cleanup(func() { _ = b.Redis.Close() })
	return b
}

// Configure replaces the configuration, and keeps the namespace and the servers.
func (b *Bed) Configure(yaml string) {
	b.t.Helper()
	require.NoError(b.t, os.WriteFile(b.ConfigPath, []byte(yaml+b.connections), 0o600))
	var err error
	b.Config, err = config.Load(b.ConfigPath)
	require.NoError(b.t, err)
	b.yaml = yaml
	b.deployment = nil
}

// Replica is a running service.
type Replica struct {
	Deployment *app.Deployment // its own connections
	Stop       func()
}

// Serve starts a replica without its maintenance. It stops with the test at the latest.
func (b *Bed) Serve(model *scoring.Model) *Replica {
	b.t.Helper()
	replica := b.NewReplica(app.Options{Model: model, NoMaintenance: true})
	return &Replica{Deployment: replica.Deployment, Stop: b.Run(replica.Run)}
}

// NewReplica returns a replica that is not running yet. Unless it is given a log, it logs to the test.
func (b *Bed) NewReplica(o app.Options) *app.Replica {
	b.t.Helper()
	if o.Log == nil {
		o.Log = zaptest.NewLogger(b.t, zaptest.Level(zap.InfoLevel))
	}
	replica, err := app.NewReplica(b.t.Context(), b.Config, o)
	require.NoError(b.t, err)
	b.t.Cleanup(replica.Deployment.Close)
	return replica
}

// Run runs a replica or a server until it is stopped, or the test ends.
func (b *Bed) Run(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	b.t.Cleanup(stop)
	return stop
}

// Deployment connects as the commands do.
func (b *Bed) Deployment() *app.Deployment {
	b.t.Helper()
	if b.deployment == nil {
		var err error
		b.deployment, err = app.Connect(b.t.Context(), b.Config)
		require.NoError(b.t, err)
		b.t.Cleanup(b.deployment.Close)
	}
	return b.deployment
}

func (b *Bed) patient() context.Context {
	ctx, cancel := context.WithTimeout(b.t.Context(), Patience)
	b.t.Cleanup(cancel)
	return ctx
}

// Send publishes JSON values to a topic, in order.
func (b *Bed) Send(topic string, values ...string) {
	b.t.Helper()
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Topic: topic, Key: []byte("one partition"), Value: []byte(value)})
	}
	b.Produce(records...)
}

// Produce publishes records.
func (b *Bed) Produce(records ...*kgo.Record) {
	b.t.Helper()
	require.NoError(b.t, b.Kafka.ProduceSync(b.patient(), records...).FirstErr())
}

// Settle waits until the service has dealt with everything published so far.
func (b *Bed) Settle() *query.Status {
	b.t.Helper()
	var status *query.Status
	settled := b.poll(func() bool {
		var err error
		status, err = b.Deployment().Reader.Status(b.t.Context())
		require.NoError(b.t, err)
		return status.Lag == 0
	})
	require.True(b.t, settled, "status: %+v", status)
	return status
}

// OpenTerm asks for a boundary and returns the answer.
func (b *Bed) OpenTerm(term string, force bool) *events.Run {
	b.t.Helper()
	return b.Request(events.Control{Term: term, Force: force})
}

// Request is OpenTerm with all its options.
func (b *Bed) Request(request events.Control) (run *events.Run) {
	b.t.Helper()
	b.Do(func(ctx context.Context, operator *admin.Admin) (err error) {
		run, _, err = operator.OpenTerm(ctx, request)
		return err
	})
	return run
}

// Do runs an operator's action, which must succeed, and keeps the stepped replicas working meanwhile.
func (b *Bed) Do(action func(context.Context, *admin.Admin) error) {
	b.t.Helper()
	ctx, operator := b.patient(), b.Deployment().Admin
	done := make(chan error, 1)
	go func() { done <- action(ctx, operator) }()
	if len(b.stepped) > 0 {
		b.Until(func() bool { return len(done) > 0 })
	}
	require.NoError(b.t, <-done)
}

// Await waits until the status is as wanted, through failures to read it.
func (b *Bed) Await(wanted func(*query.Status) bool) *query.Status {
	b.t.Helper()
	ctx := b.patient()
	var status *query.Status
	var err error
	reached := b.poll(func() bool {
		status, err = b.Deployment().Reader.Status(ctx)
		return err == nil && wanted(status)
	})
	require.True(b.t, reached, "status: %+v, %v", status, err)
	return status
}

// Timed returns two times between which lie the Kafka timestamps of what send sends, and of nothing else.
func (b *Bed) Timed(send func()) (from, to time.Time) {
	const tick = 2 * time.Millisecond // timestamps are whole milliseconds
	time.Sleep(tick)
	from = time.Now().Truncate(time.Millisecond)
	send()
	to = time.Now()
	time.Sleep(tick)
	return from, to
}
