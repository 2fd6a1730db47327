package chaos

import (
	"flag"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var rounds = flag.Int("rounds", 2, "how many deployments TestKill runs side by side")

func TestKill(t *testing.T) {
	t.Parallel()
	for round := range *rounds {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			t.Parallel()
			c := newCollege(t, startRedis(t, "").address(), round)
			service, struck, slowest := c.serve(), map[string]int{}, time.Duration(0)
			heard := c.live(func(p *phase) {
				c.atAnyStage(p)
				service.end(syscall.SIGKILL)
				struck[c.stage()]++
				recoveries, killed := strings.Count(service.output(), "caught up and scoring"), time.Now()
				service.start()
				eventually(t, func() bool { return strings.Count(service.output(), "caught up and scoring") > recoveries })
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
	status, err := c.Deployment().Status(c.t.Context())
	require.NoError(c.t, err)
	_, parcels, err := c.Deployment().Store.Report(c.t.Context())
	require.NoError(c.t, err)
	switch view := c.Deployment().Journal.View(); {
	case len(parcels) > 0:
		return "publishing"
	case view.Run != view.Open || len(view.Pending) > 0:
		return "boundary"
	case status.Lag > 0:
		return "ingest"
	}
	return "idle"
}

func TestReplicasJoinLeaveAndFreeze(t *testing.T) {
	t.Parallel()
	c := newCollege(t, startRedis(t, "").address(), 0)
	replicas, turn := []*process{c.serve(), c.serve(), c.serve()}, 0
	scorer := func() (holder *process) {
		name := c.Redis.HGet(t.Context(), c.Config.Namespace+":{0oc}:scorer", "holder").Val()
		require.NotEmpty(t, name)
		for _, replica := range replicas {
			if strings.Contains(replica.output(), name) {
				holder = replica
			}
		}
		return holder
	}
	heard := c.live(func(p *phase) {
		victim := scorer()
		if turn++; turn%4 == 0 {
			victim = replicas[c.random.IntN(3)]
		}
		if c.atAnyStage(p); turn%4 == 2 {
			require.Zero(t, victim.end(syscall.SIGTERM))
			victim.start()
			return
		}
		victim.signal(syscall.SIGSTOP)
		time.Sleep(4 * time.Second)
		c.pause(5 * time.Second) // it wakes before, during or after its successor's work
		victim.signal(syscall.SIGCONT)
	})
	c.requireUndisturbed(heard)
	t.Log("repeats:", heard.Repeats)
}
