package state

import (
	"context"
	"slices"
	"time"
)

// Roll is who is running.
type Roll struct {
	Members []string // sorted
	Holder  string   // of the scorer's lease
}

var rollCallScript = loadScript("rollcall")

// RollCall counts a replica as present for a while longer, and gives it the lease if its holder is not.
func (s *Store) RollCall(ctx context.Context, member string, ttl time.Duration) (Roll, error) {
	reply, err := s.run(ctx, "calling the roll", rollCallScript, s.keys(0, "members", "scorer"), member, ttl.Milliseconds(), "", format)
	if err != nil {
		return Roll{}, err
	}
	roll := Roll{Holder: reply.([]any)[0].(string)}
	for _, present := range reply.([]any)[1].([]any) {
		roll.Members = append(roll.Members, present.(string))
	}
	slices.Sort(roll.Members)
	return roll, nil
}

// Leave frees a replica's work at once. If it is clean, with nothing in flight to Kafka, the next
// scorer need not wait.
func (s *Store) Leave(ctx context.Context, member string, clean bool) error {
	manner := "abrupt"
	if clean {
		manner = "clean"
	}
	_, err := s.run(ctx, "leaving", rollCallScript, s.keys(0, "members", "scorer"), member, 0, manner, format)
	return err
}
