package state

import (
	"context"
	"slices"
	"time"
)

// Membership is which replicas are running.
type Membership struct {
	Members []string // sorted
	Leader  string   // who holds the scorer's lease
}

var heartbeatScript = loadScript("heartbeat")

// Heartbeat counts a replica as a member for a while longer, and gives it the lease if the leader is gone.
func (s *Store) Heartbeat(ctx context.Context, member string, ttl time.Duration) (Membership, error) {
	reply, err := s.run(ctx, OpHeartbeat, heartbeatScript, s.keys(0, "members", "scorer"), member, ttl.Milliseconds(), "", format)
	if err != nil {
		return Membership{}, err
	}
	fields := reply.([]any)
	membership := Membership{Leader: fields[0].(string)}
	for _, present := range fields[1].([]any) {
		membership.Members = append(membership.Members, present.(string))
	}
	slices.Sort(membership.Members)
	return membership, nil
}

// Leave frees a replica's work at once. If it is clean, with nothing in flight to Kafka, the next
// scorer need not wait.
func (s *Store) Leave(ctx context.Context, member string, clean bool) error {
	manner := "abrupt"
	if clean {
		manner = "clean"
	}
	_, err := s.run(ctx, OpLeave, heartbeatScript, s.keys(0, "members", "scorer"), member, 0, manner, format)
	return err
}
