package state

import "context"

func (s *Store) bell() string { return s.namespace + ":bell" }

// Ring tells other replicas that there is work. It only saves them waiting for their next look, so a
// failure does not matter.
func (s *Store) Ring(ctx context.Context, member string) {
	s.client.Publish(ctx, s.bell(), member)
}

// Listen calls hear whenever another replica rings, until the context ends.
func (s *Store) Listen(ctx context.Context, member string, hear func()) {
	subscription := s.client.Subscribe(ctx, s.bell())
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for message := range subscription.Channel() {
		if message.Payload != member {
			hear()
		}
	}
}
