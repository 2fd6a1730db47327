package state

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"termrisk/state/codec/ledger"
)

// Meta is where a shard stands.
type Meta struct {
	// Records ever appended and ever merged, and how many someone is waiting to see merged.
	Appended, Merged, Wanted int64
	// Blocks ever trimmed from the inbox; the count at the last urgent one; how many need no urgent merge.
	Trimmed, Urgent, Seen int64
	InboxBytes            int64
	// Behind grows with every batch from an ingester that has a backlog.
	Behind                   int64
	Rejected, RejectsWaiting int64
	// Version changes with every merge, and Fence with every visit of the scorer.
	Version, Fence string
	Summary        []byte
	Gaps           []string
}

// Metas is where every shard stands.
type Metas [ledger.Shards]Meta

const gapPrefix = "gap:"

func parseMeta(hash map[string]string) Meta {
	number := func(field string) int64 {
		n, _ := strconv.ParseInt(hash[field], 10, 64) // 0 if absent
		return n
	}
	meta := Meta{
		Appended: number("appended"), Merged: number("merged"), Wanted: number("wanted"),
		Trimmed: number("trimmed"), Urgent: number("urgent"), Seen: number("seen"),
		InboxBytes: number("inbox_bytes"), Behind: number("behind"), Rejected: number("rejected"), RejectsWaiting: number("rejects_waiting"),
		Version: hash["version"], Fence: hash["fence"], Summary: bytesOf(hash["summary"]),
	}
	for field := range hash {
		if gap, ok := strings.CutPrefix(field, gapPrefix); ok {
			meta.Gaps = append(meta.Gaps, gap)
		}
	}
	slices.Sort(meta.Gaps)
	return meta
}

func (s *Store) everyShard(ctx context.Context, name string, visit func(shard int, hash map[string]string)) error {
	return s.do("reading "+name, func() error {
		pipe := s.client.Pipeline()
		var replies [ledger.Shards]*redis.MapStringStringCmd
		for shard := range replies {
			replies[shard] = pipe.HGetAll(ctx, s.key(shard, name))
		}
		_, err := pipe.Exec(ctx)
		for shard, reply := range replies {
			visit(shard, reply.Val())
		}
		return err
	})
}

// Metas reads where every shard stands.
func (s *Store) Metas(ctx context.Context) (*Metas, error) {
	metas := &Metas{}
	return metas, s.everyShard(ctx, "meta", func(shard int, hash map[string]string) { metas[shard] = parseMeta(hash) })
}

// Progress is, for every shard, the next offset of each source that it has taken records from.
type Progress [ledger.Shards]map[string]int64

// Applied is the offset below which every shard has the source's records.
func (p *Progress) Applied(source string) int64 {
	offset := p[0][source]
	for _, shard := range p[1:] {
		offset = min(offset, shard[source])
	}
	return offset
}

func parseOffsets(hash map[string]string) map[string]int64 {
	offsets := make(map[string]int64, len(hash))
	for source, offset := range hash {
		offsets[source], _ = strconv.ParseInt(offset, 10, 64)
	}
	return offsets
}

// Progress reads every shard's offsets.
func (s *Store) Progress(ctx context.Context) (*Progress, error) {
	progress := &Progress{}
	return progress, s.everyShard(ctx, "offsets", func(shard int, hash map[string]string) { progress[shard] = parseOffsets(hash) })
}
