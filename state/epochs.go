package state

import (
	"context"
	"strings"

	"termrisk/state/codec/ledger"
)

// A source's epochs are a field beside its offset, so that they are written and lost together. The
// value starts with the offset that they belong to, as a release that knows no epochs moves only that.
const epochsPrefix = "epochs:"

// Epochs is, for every shard, the Epochs of the Move that brought each source to its offset.
type Epochs [ledger.Shards]map[string]string

// Positions reads every shard's offsets, and their epochs.
func (s *Store) Positions(ctx context.Context) (*Offsets, *Epochs, error) {
	offsets, epochs := &Offsets{}, &Epochs{}
	err := s.everyShard(ctx, OpReadOffsets, "offsets", func(shard int, hash map[string]string) {
		offsets[shard] = parseOffsets(hash)
		epochs[shard] = map[string]string{}
		for source := range offsets[shard] {
			if value, isCurrent := strings.CutPrefix(hash[epochsPrefix+source], hash[source]+" "); isCurrent {
				epochs[shard][source] = value
			}
		}
	})
	return offsets, epochs, err
}
