package chaos

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"termrisk/internal/connection"

	"github.com/stretchr/testify/require"
)

func (c *college) requireErased() {
	everything := c.Snapshot().Text()
	require.Contains(c.t, everything, "student-")
	require.NotEmpty(c.t, c.erased)
	for _, id := range c.erased {
		require.False(c.t, strings.Contains(everything, id), "an erased student is in Redis")
	}
}

func TestRedisLosesItsState(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*redisNode){
		"restarted from an older snapshot": (*redisNode).crash,
		"emptied":                          func(n *redisNode) { require.NoError(n.t, n.FlushAll(n.t.Context()).Err()) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis, turn := startRedis(t, ""), 0
			c := newCollege(t, redis.address(), 0)
			c.serve()
			c.serve()
			heard := c.live(func(p *phase) {
				if turn++; turn%4 == 2 {
					require.NoError(t, redis.Save(t.Context()).Err())
				}
				c.atAnyStage(p)
				lose(redis)
			})
			c.requireUndisturbed(heard)
			require.Zero(t, heard.Repeats)
			c.requireErased()
		})
	}
}

func TestRedisRunsOutOfMemory(t *testing.T) {
	t.Parallel()
	redis := startRedis(t, "")
	c := newCollege(t, redis.address(), 0)
	service := c.serve()
	heard := c.live(func(p *phase) {
		c.atAnyStage(p)
		require.NoError(t, redis.ConfigSet(t.Context(), "maxmemory", "1").Err())
		time.Sleep(3 * time.Second)
		require.NoError(t, redis.ConfigSet(t.Context(), "maxmemory", "0").Err())
	})
	c.requireUndisturbed(heard)
	require.Zero(t, heard.Repeats)
	require.Contains(t, service.output(), "OOM")
}

func TestSentinelFailsOverToAReplicaThatIsBehind(t *testing.T) {
	t.Parallel()
	master := startRedis(t, "repl-diskless-sync-delay 0")
	replica := startRedis(t, fmt.Sprint("repl-diskless-sync-delay 0\nreplicaof 127.0.0.1 ", master.port))
	sentinel := startRedis(t, fmt.Sprintf("sentinel monitor main 127.0.0.1 %d 1\nsentinel down-after-milliseconds main 1500\nsentinel failover-timeout main 2000", master.port), "--sentinel")
	c := newCollege(t, master.address(), 0)
	c.Config.Redis.Sentinel = connection.Sentinel{Master: "main", Addresses: []string{sentinel.address()}}
	c.env = []string{"TERMRISK_REDIS_SENTINEL_MASTER=main", "TERMRISK_REDIS_SENTINEL_ADDRESSES=" + sentinel.address()}
	c.serve()
	c.serve()
	eventually(t, func() bool {
		return strings.Contains(fmt.Sprint(sentinel.Do(t.Context(), "sentinel", "replicas", "main").Val()), "master-link-status:ok")
	})
	turn := 0
	heard := c.live(func(p *phase) {
		if turn++; turn != 3 {
			return
		}
		// Cut the replica off, so that what the master acknowledges from here on dies with it.
		require.NoError(t, replica.ConfigSet(t.Context(), "masterauth", "wrong").Err())
		require.NoError(t, replica.ConfigSet(t.Context(), "masteruser", "nobody").Err())
		require.NoError(t, master.ClientKillByFilter(t.Context(), "TYPE", "replica").Err())
		<-p.sent
		c.pause(200 * time.Millisecond)
		master.end(syscall.SIGKILL)
	})
	c.requireUndisturbed(heard)
	require.Zero(t, heard.Repeats)
	require.Contains(t, sentinel.output(), "+switch-master")
}

func TestAClusterLosesOneMastersState(t *testing.T) {
	t.Parallel()
	var masters []*redisNode
	var addresses []string
	for range 3 {
		masters = append(masters, startRedis(t, "cluster-enabled yes"))
		addresses = append(addresses, masters[len(masters)-1].address())
	}
	require.NoError(t, command("redis-cli", append([]string{"--cluster-yes", "--cluster", "create"}, addresses...)...))
	for _, master := range masters {
		eventually(t, func() bool { return strings.Contains(master.ClusterInfo(t.Context()).Val(), "cluster_state:ok") })
	}
	c, turn := newCollege(t, addresses[0], 0), 0
	c.Config.Redis.Cluster, c.env = addresses, []string{"TERMRISK_REDIS_CLUSTER=" + strings.Join(addresses, ",")}
	c.serve()
	c.serve()
	heard := c.live(func(p *phase) {
		c.atAnyStage(p)
		masters[turn%3].crash()
		turn++
	})
	c.requireUndisturbed(heard)
	require.Zero(t, heard.Repeats)
	for _, master := range masters {
		require.Len(t, master.Keys(t.Context(), "*:ledgers").Val(), 4, "each master has a third of the shards")
	}
}
