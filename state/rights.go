package state

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"
)

// commands is an example of every command that the service sends or its scripts call.
var commands = []string{
	"del KEY", "eval script 1 KEY", "evalsha sha 1 KEY", "exec", "hdel KEY field", "hexists KEY field", "hget KEY field", "hgetall KEY",
	"hincrby KEY field 1", "hkeys KEY", "hmget KEY field", "hscan KEY 0", "hset KEY field value", "info", "lindex KEY 0",
	"lrange KEY 0 0", "ltrim KEY 0 0", "multi", "ping", "publish CHANNEL member",
	"rpush KEY value", "sadd KEY member", "smembers KEY", "subscribe CHANNEL", "time",
}

var rightsScript = loadScript("rights")

// checkRights fails if the user may not run a command that the service needs. Redis does not roll a
// script back, so a refusal halfway through one would leave half a write.
func (s *Store) checkRights(ctx context.Context) error {
	key := s.key(0, "scorer")
	fill := strings.NewReplacer("KEY", key, "CHANNEL", s.channel())
	var examples []any
	for _, command := range commands {
		examples = append(examples, fill.Replace(command))
	}
	refused, err := rightsScript.Run(ctx, s.client, []string{key}, examples...).StringSlice()
	if err != nil {
		return fmt.Errorf("running a script in Redis: %w", err)
	}
	if len(refused) > 0 {
		return fmt.Errorf("the Redis user lacks these rights, on the keys %s:* and the channel %s: +%s", s.namespace, s.channel(), strings.Join(refused, " +"))
	}
	return nil
}

// checkRole fails on a replica, which answers reads as if all were well.
func (s *Store) checkRole(ctx context.Context) error {
	if node, ok := s.client.(*redis.Client); ok && strings.Contains(node.Info(ctx, "replication").Val(), "role:slave") {
		return errors.New("the Redis server is a replica: put the master in redis.url, or use redis.sentinel")
	}
	return nil
}
