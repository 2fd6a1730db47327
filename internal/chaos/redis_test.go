package chaos

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/internal/connection"
	"termrisk/internal/testbed"
	"termrisk/internal/testbed/servers"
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
	for name, lose := range map[string]func(*testing.T, *servers.Redis){
		"restarted from an older snapshot": func(_ *testing.T, redis *servers.Redis) { redis.Crash() },
		"emptied":                          func(t *testing.T, redis *servers.Redis) { require.NoError(t, redis.FlushAll(t.Context()).Err()) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis := servers.StartRedis(t, servers.RedisConfig{})
			c := newCollege(t, redis.Address, 0)
			c.serve()
			c.serve()
			turn := 0
			heard := c.live(func(p *phase) {
				turn++
				if turn%4 == 2 {
					require.NoError(t, redis.Save(t.Context()).Err())
				}
				c.atAnyStage(p)
				lose(t, redis)
			})
			c.requireUndisturbed(heard)
			require.Zero(t, heard.Repeats)
			c.requireErased()
		})
	}
}

func TestRedisRunsOutOfMemory(t *testing.T) {
	t.Parallel()
	redis := servers.StartRedis(t, servers.RedisConfig{})
	c := newCollege(t, redis.Address, 0)
	service := c.serve()
	heard := c.live(func(p *phase) {
		c.atAnyStage(p)
		require.NoError(t, redis.ConfigSet(t.Context(), "maxmemory", "1").Err())
		time.Sleep(3 * time.Second)
		require.NoError(t, redis.ConfigSet(t.Context(), "maxmemory", "0").Err())
	})
	c.requireUndisturbed(heard)
	require.Zero(t, heard.Repeats)
	require.Contains(t, service.Output(), "OOM")
}

func TestSentinelFailsOverToAReplicaThatIsBehind(t *testing.T) {
	t.Parallel()
	master := servers.StartRedis(t, servers.RedisConfig{Settings: "repl-diskless-sync-delay 0"})
	replica := servers.StartRedis(t, servers.RedisConfig{Settings: fmt.Sprint("repl-diskless-sync-delay 0\nreplicaof 127.0.0.1 ", master.Port)})
	watch := fmt.Sprintf("sentinel monitor main 127.0.0.1 %d 1\nsentinel down-after-milliseconds main 1500\nsentinel failover-timeout main 2000", master.Port)
	sentinel := servers.StartRedis(t, servers.RedisConfig{Settings: watch, Sentinel: true})
	c := newCollege(t, master.Address, 0)
	c.Config.Redis.Sentinel = connection.Sentinel{Master: "main", Addresses: []string{sentinel.Address}}
	c.env = []string{"TERMRISK_REDIS_SENTINEL_MASTER=main", "TERMRISK_REDIS_SENTINEL_ADDRESSES=" + sentinel.Address}
	c.serve()
	c.serve()
	servers.Until(t, testbed.Patience, func() bool {
		return strings.Contains(fmt.Sprint(sentinel.Do(t.Context(), "sentinel", "replicas", "main").Val()), "master-link-status:ok")
	})
	turn := 0
	heard := c.live(func(p *phase) {
		turn++
		if turn != 3 {
			return
		}
		// Cut the replica off, so that what the master acknowledges from here on dies with it.
		require.NoError(t, replica.ConfigSet(t.Context(), "masterauth", "wrong").Err())
		require.NoError(t, replica.ConfigSet(t.Context(), "masteruser", "nobody").Err())
		require.NoError(t, master.ClientKillByFilter(t.Context(), "TYPE", "replica").Err())
		<-p.sent
		c.pause(200 * time.Millisecond)
		master.End(syscall.SIGKILL)
	})
	c.requireUndisturbed(heard)
	require.Zero(t, heard.Repeats)
	require.Contains(t, sentinel.Output(), "+switch-master")
}

func TestAClusterLosesOneMastersState(t *testing.T) {
	t.Parallel()
	var masters []*servers.Redis
	var addresses []string
	for range 3 {
		master := servers.StartRedis(t, servers.RedisConfig{Settings: "cluster-enabled yes"})
		masters = append(masters, master)
		addresses = append(addresses, master.Address)
	}
	require.NoError(t, servers.Run("redis-cli", append([]string{"--cluster-yes", "--cluster", "create"}, addresses...)...))
	for _, master := range masters {
		servers.Until(t, testbed.Patience, func() bool { return strings.Contains(master.ClusterInfo(t.Context()).Val(), "cluster_state:ok") })
	}
	c := newCollege(t, addresses[0], 0)
	c.Config.Redis.Cluster = addresses
	c.env = []string{"TERMRISK_REDIS_CLUSTER=" + strings.Join(addresses, ",")}
	c.serve()
	c.serve()
	turn := 0
	heard := c.live(func(p *phase) {
		c.atAnyStage(p)
		masters[turn%3].Crash()
		turn++
	})
	c.requireUndisturbed(heard)
	require.Zero(t, heard.Repeats)
	for _, master := range masters {
		require.Len(t, master.Keys(t.Context(), "*:ledgers").Val(), 4, "each master has a third of the shards")
	}
}
