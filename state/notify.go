package state

import "context"

// channel is where replicas wake each other. Users' access rules name it, so it cannot be renamed.
func (s *Store) channel() string { return s.namespace + ":bell" }

// Notify tells other replicas that there is work. It only saves them waiting for their next look, so a
// failure does not matter.
func (s *Store) Notify(ctx context.Context, member string) {
	s.client.Publish(ctx, s.channel(), member)
}

// Listen calls notified whenever another replica calls Notify, until the context ends.
func (s *Store) Listen(ctx context.Context, member string, notified func()) {
	subscription := s.client.Subscribe(ctx, s.channel())
	stop := context.AfterFunc(ctx, func() { _ = subscription.Close() })
	defer stop()
	for message := range subscription.Channel() {
		if message.Payload != member {
			notified()
		}
	}
}
