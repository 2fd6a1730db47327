package release

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/internal/testbed/servers"
)

const (
	configFile   = "deployment/termrisk.yaml"
	snapshotFile = "deployment/snapshot.json.gz"
	consoleToken = "a-token-that-is-long-enough"
	historyTopic = "campus.risk.history"
	changesTopic = "campus.risk.changes"
)

// deployment is embedded servers, and the binary pointed at them.
type deployment struct {
	t        *testing.T
	started  time.Time
	broker   *kfake.Cluster
	topicIDs topicIDs
	kafka    *kgo.Client
	redis    *redis.Client
	env      []string
	config   string
	url      string // of the latest replica
}

func newDeployment(t *testing.T) *deployment {
	d := &deployment{t: t, config: stored(configFile), started: time.Now()}
	var err error
	d.broker, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.ListenFn(d.topicIDs.listen))
	require.NoError(t, err)
	t.Cleanup(d.broker.Close)
	d.kafka, err = kgo.NewClient(
		kgo.SeedBrokers(d.broker.ListenAddrs()...),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(10*time.Millisecond),
	)
	require.NoError(t, err)
	t.Cleanup(d.kafka.Close)
	d.redis = redis.NewClient(&redis.Options{Addr: miniredis.RunT(t).Addr()})
	t.Cleanup(func() { _ = d.redis.Close() })
	d.env = []string{
		"TERMRISK_KAFKA_BROKERS=" + d.broker.ListenAddrs()[0],
		"TERMRISK_REDIS_URL=redis://" + d.redis.Options().Addr,
		"TERMRISK_HTTP_LISTEN=127.0.0.1:0",
		"TERMRISK_CONSOLE_TOKEN=" + consoleToken,
	}
	return d
}

func (d *deployment) run(args ...string) string {
	d.t.Helper()
	return run(d.t, d.env, append(args, "--config", d.config)...)
}

// serve starts a replica, and waits until it is the scorer and has dealt with everything.
func (d *deployment) serve(args ...string) *servers.Process {
	args = append([]string{program, "serve", "--config", d.config}, args...)
	replica := servers.Start(d.t, d.env, args...)
	d.url = replica.AwaitURL()
	d.settle()
	return replica
}

type status struct {
	Lag  int
	Held []json.RawMessage
}

func (d *deployment) status() (s status) {
	require.NoError(d.t, json.Unmarshal([]byte(d.run("status", "--json")), &s))
	return s
}

// settle waits until every input record's effects are published.
func (d *deployment) settle() {
	d.t.Helper()
	servers.Eventually(d.t, patience, func() error {
		if lag := d.status().Lag; lag > 0 {
			return fmt.Errorf("the lag is %d", lag)
		}
		return nil
	})
}

// get asks the replica for a page.
func (d *deployment) get(path string) string {
	request, err := http.NewRequestWithContext(d.t.Context(), http.MethodGet, d.url+path, nil)
	require.NoError(d.t, err)
	request.Header.Set("Authorization", "Bearer "+consoleToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(d.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(d.t, err)
	require.Equal(d.t, http.StatusOK, response.StatusCode, "%s", body)
	return string(body)
}
