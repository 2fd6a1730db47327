package state

import (
	"context"
	"strconv"
	"strings"

	"termrisk/state/codec/ledger"
)

// Offsets is, for every shard, the next offset of each source that it has taken records from.
type Offsets [ledger.Shards]map[string]int64

// Applied is the offset below which every shard has the source's records.
func (o *Offsets) Applied(source string) int64 {
	offset := o[0][source]
	for _, shard := range o[1:] {
		offset = min(offset, shard[source])
	}
	return offset
}

// Offsets reads every shard's offsets.
func (s *Store) Offsets(ctx context.Context) (*Offsets, error) {
	offsets, _, err := s.Positions(ctx)
	return offsets, err
}

func parseOffsets(hash map[string]string) map[string]int64 {
	offsets := make(map[string]int64, len(hash))
	for source, offset := range hash {
		if !strings.HasPrefix(source, epochsPrefix) {
			offsets[source], _ = strconv.ParseInt(offset, 10, 64)
		}
	}
	return offsets
}
