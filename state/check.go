package state

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/redis/go-redis/v9"
)

var evictionPolicy = regexp.MustCompile(`maxmemory_policy:(\S+)`)

// Check fails if Redis may drop keys when it is full: it would lose students without a trace.
// It first checks that this user may do the service's work here at all. A server that has no such
// setting to show is taken on trust.
func (s *Store) Check(ctx context.Context) error {
	if err := cmp.Or(s.checkRights(ctx), s.checkRole(ctx)); err != nil {
		return err
	}
	check := func(ctx context.Context, node *redis.Client) error {
		memory, err := node.Info(ctx, "memory").Result()
		if redis.IsPermissionError(err) {
			return fmt.Errorf("checking that Redis does not evict: %w", err)
		}
		if found := evictionPolicy.FindStringSubmatch(memory); found != nil && found[1] != "noeviction" {
			return fmt.Errorf("the Redis server has maxmemory-policy %s, and could evict students' state without a trace: set it to noeviction on every node", found[1])
		}
		return nil
	}
	if cluster, ok := s.client.(*redis.ClusterClient); ok {
		return cluster.ForEachShard(ctx, check) // replicas too: any may become a master
	}
	return check(ctx, s.client.(*redis.Client))
}
