package state

import "context"

var resetScript = loadScript("reset")

// Reset empties a shard of all that came from the input topics, as if Redis had lost it. Only the offsets
// in kept remain, and the score history.
func (s *Store) Reset(ctx context.Context, shard int, kept []Move) error {
	var args []any
	for _, move := range kept {
		args = append(args, move.Source, move.From, move.To)
	}
	keys := s.keys(shard, "offsets", "meta", "inbox", "inbox_ids", "ledgers", "pages", "dirty", "rejects")
	_, err := s.run(ctx, OpReset, resetScript, keys, args...)
	return err
}
