package secure

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/embedded"
	"termrisk/internal/testbed/servers"
	"termrisk/state"
)

// settings is TERMRISK_* variables without their prefix. Those named yaml and terms are added to the configuration file.
type settings map[string]string

func (s settings) with(others ...settings) settings {
	all := maps.Clone(s)
	for _, other := range others {
		maps.Copy(all, other)
	}
	return all
}

func kafkaAt(address string) settings { return settings{"KAFKA_BROKERS": address} }

func redisAt(address string) settings { return settings{"REDIS_URL": "redis://" + address} }

func newNamespace() settings { return settings{"NAMESPACE": "t" + strings.ToLower(state.NewToken())} }

// standIns starts an open Kafka and Redis, for the side that a test is not about.
func standIns(t *testing.T) (*embedded.Servers, settings) {
	fakes, err := embedded.Start()
	require.NoError(t, err)
	t.Cleanup(fakes.Close)
	return fakes, kafkaAt(fakes.Kafka.ListenAddrs()[0]).with(redisAt(fakes.Redis.Addr()))
}

func (s settings) command(ctx context.Context, t *testing.T, args ...string) *exec.Cmd {
	servers.DependOnSource(t)
	config := write(t, strings.Replace(read(t, path("college/termrisk.yaml")), "grades:", s["terms"]+"grades:", 1)+s["yaml"])
	cmd := exec.CommandContext(ctx, path("termrisk"), append(args, "--config", config)...)
	cmd.Env = []string{"TERMRISK_HTTP_LISTEN=127.0.0.1:0"}
	for name, value := range s {
		cmd.Env = append(cmd.Env, "TERMRISK_"+name+"="+value)
	}
	return cmd
}

var private = regexp.MustCompile(secret + `|PRIVATE KEY|S0000\d{3}|Engineering`) // secrets, and the college's ids and a group

// try runs a command to its end.
func (s settings) try(t *testing.T, limit time.Duration, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	output, err := s.command(ctx, t, args...).CombinedOutput()
	assert.NotRegexp(t, private, string(output))
	require.NoError(t, ctx.Err(), "%v did not end: %s", args, output)
	return string(output), err
}

func (s settings) run(t *testing.T, args ...string) string {
	t.Helper()
	output, err := s.try(t, patience, args...)
	require.NoError(t, err, output)
	return output
}

// mistake is settings that serve must refuse, with one line that matches the message.
type mistake struct {
	name     string
	settings settings
	message  string
}

func refuses(t *testing.T, base settings, mistakes ...mistake) {
	for _, m := range mistakes {
		t.Run(m.name, func(t *testing.T) {
			output, err := base.with(m.settings).try(t, 20*time.Second, "serve")
			t.Log(output)
			require.Error(t, err)
			assert.Regexp(t, `^termrisk: .*(?:`+m.message+`).*\n$`, output)
		})
	}
}

// replica is a running termrisk serve.
type replica struct {
	*servers.Process
	t   *testing.T
	url string
}

// serve starts a replica and waits until it is ready. At the test's end it must stop cleanly, having logged nothing private.
func (s settings) serve(t *testing.T) *replica {
	cmd := s.command(t.Context(), t, "serve", "--model", path("model.json"))
	r := &replica{Process: servers.Start(t, cmd.Env, cmd.Args...), t: t}
	t.Cleanup(func() {
		assert.Zero(t, r.End(syscall.SIGTERM), "the exit code")
		assert.NotRegexp(t, private, r.Output())
	})
	r.url = r.AwaitURL()
	r.await("/readyz", http.StatusOK)
	return r
}

func (r *replica) get(route string) (status int, body string) {
	const prometheusTimeout = 10 * time.Second
	response, err := (&http.Client{Timeout: prometheusTimeout}).Get(r.url + route)
	require.NoError(r.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	require.NotRegexp(r.t, private, string(text))
	return response.StatusCode, string(text)
}

func (r *replica) await(route string, wanted int) (body string) {
	r.t.Helper()
	servers.Eventually(r.t, patience, func() error {
		var status int
		status, body = r.get(route)
		if status != wanted {
			return fmt.Errorf("%s gave %d: %s", route, status, body)
		}
		return nil
	})
	return body
}

// lastTerm is the college's newest.
const lastTerm = "2025-SP"

// flagsTheCollege publishes the college to a running deployment and opens a term. It must flag as many as scoring the files does.
func (s settings) flagsTheCollege(t *testing.T, publisher settings) (flagged int) {
	publisher.run(t, "publish", "--data", path("college"))
	s.run(t, "open-term", lastTerm)
	var status struct{ Flagged int }
	require.NoError(t, json.Unmarshal([]byte(s.run(t, "status", "--json")), &status))

	ranking, err := s.command(t.Context(), t, "score", "--data", path("college"), "--model", path("model.json"), "--term", lastTerm).Output()
	require.NoError(t, err)
	require.Positive(t, status.Flagged)
	require.Len(t, regexp.MustCompile(`(?m)^(?:[^,]*,){6}1,`).FindAll(ranking, -1), status.Flagged)
	return status.Flagged
}

// works runs the whole loop under each of the settings, in a namespace of its own.
func works(t *testing.T, base settings, cases map[string]settings) {
	for name, s := range cases {
		t.Run(name, func(t *testing.T) {
			s := base.with(newNamespace(), s)
			s.serve(t)
			s.flagsTheCollege(t, s)
		})
	}
}
