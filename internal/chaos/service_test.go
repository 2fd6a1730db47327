package chaos

import (
	"flag"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/internal/testbed/servers"
)

var rounds = flag.Int("rounds", 2, "how many deployments TestKill runs side by side")

func TestKill(t *testing.T) {
	t.Parallel()
	for round := range *rounds {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			t.Parallel()
			c := newCollege(t, servers.StartRedis(t, servers.RedisConfig{}).Address, round)
			service := c.serve()
			recoveries := func() int { return strings.Count(service.Output(), "caught up and scoring") }
			struck := map[string]int{}
			var slowest time.Duration
			heard := c.live(func(p *phase) {
				c.atAnyStage(p)
				service.End(syscall.SIGKILL)
				struck[c.stage()]++
				before := recoveries()
				killed := time.Now()
				service.Start()
				servers.Until(t, testbed.Patience, func() bool { return recoveries() > before })
				slowest = max(slowest, time.Since(killed))
			})
			c.requireUndisturbed(heard)
			require.Zero(t, heard.Repeats)
			t.Logf("kills: %v; scoring again within %s", struck, slowest.Round(100*time.Millisecond))
		})
	}
}

// stage says what a service that has just died was doing.
func (c *college) stage() string {
	status, err := c.Deployment().Reader.Status(c.t.Context())
	require.NoError(c.t, err)
	_, batches, err := c.Deployment().Store.Progress(c.t.Context())
	require.NoError(c.t, err)
	view := c.Deployment().Journal.View()
	switch {
	case len(batches) > 0:
		return "publishing"
	case view.RunInProgress() || len(view.Pending) > 0:
		return "boundary"
	case status.Lag > 0:
		return "ingest"
	}
	return "idle"
}

func TestReplicasJoinLeaveAndFreeze(t *testing.T) {
	t.Parallel()
	c := newCollege(t, servers.StartRedis(t, servers.RedisConfig{}).Address, 0)
	replicas := []*servers.Process{c.serve(), c.serve(), c.serve()}
	scorer := func() (holder *servers.Process) {
		var name string
		servers.Until(t, testbed.Patience, func() bool {
			name = c.Redis.HGet(t.Context(), c.Config.Namespace+":{0oc}:scorer", "holder").Val()
			return name != ""
		})
		for _, replica := range replicas {
			if strings.Contains(replica.Output(), name) {
				holder = replica
			}
		}
		return holder
	}
	turn := 0
	heard := c.live(func(p *phase) {
		victim := scorer()
		turn++
		if turn%4 == 0 {
			victim = replicas[c.random.IntN(3)]
		}
		c.atAnyStage(p)
		if turn%4 == 2 {
			require.Zero(t, victim.End(syscall.SIGTERM))
			victim.Start()
			return
		}
		victim.Signal(syscall.SIGSTOP)
		time.Sleep(4 * time.Second)
		c.pause(5 * time.Second) // it wakes before, during or after its successor's work
		victim.Signal(syscall.SIGCONT)
	})
	c.requireUndisturbed(heard)
	t.Log("repeats:", heard.Repeats)
}
