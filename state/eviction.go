package state

import (
	"context"
	"fmt"
	"regexp"

	"github.com/redis/go-redis/v9"
)

var evictionPolicy = regexp.MustCompile(`maxmemory_policy:(\S+)`)

// CheckEviction fails if Redis may drop keys when it is full: it would lose students without a trace.
// A server that will not say is taken on trust.
func (s *Store) CheckEviction(ctx context.Context) error {
	check := func(ctx context.Context, node *redis.Client) error {
		found := evictionPolicy.FindStringSubmatch(node.Info(ctx, "memory").Val())
		if found != nil && found[1] != "noeviction" {
			return fmt.Errorf("redis has maxmemory-policy %s, and would evict students' state without a trace: set it to noeviction", found[1])
		}
		return nil
	}
	if cluster, ok := s.client.(*redis.ClusterClient); ok {
		return cluster.ForEachMaster(ctx, check)
	}
	return check(ctx, s.client.(*redis.Client))
}
