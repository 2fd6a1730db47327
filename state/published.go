package state

import "context"

// Flags reads the stored flags, by page.
func (s *Store) Flags(ctx context.Context) (map[int][]byte, error) {
	hash, err := s.hash(ctx, OpReadFlags, "flags")
	return byPage(hash), err
}

// Outbox reads the batches of changes that Kafka may not have yet, by name.
func (s *Store) Outbox(ctx context.Context) (map[string]string, error) {
	return s.hash(ctx, OpReadOutbox, "outbox")
}

func (s *Store) hash(ctx context.Context, operation, name string) (hash map[string]string, err error) {
	err = s.do(operation, func() (err error) {
		hash, err = s.client.HGetAll(ctx, s.key(0, name)).Result()
		return err
	})
	return hash, err
}

// Progress reads what the scorer last stored of its progress, and the names of the batches in the outbox.
func (s *Store) Progress(ctx context.Context) (progress []byte, outbox []string, err error) {
	err = s.do(OpReadProgress, func() error {
		pipe := s.client.Pipeline()
		names := pipe.HKeys(ctx, s.key(0, "outbox"))
		stored := pipe.HMGet(ctx, s.key(0, "scorer"), "report")
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
		progress = bytesOf(stored.Val()[0])
		outbox = names.Val()
		return nil
	})
	return progress, outbox, err
}
