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
	// Behind grows with every batch from a consumer that has a backlog.
	Behind                   int64
	Rejected, RejectsWaiting int64
	// Movable is the version of merges and erasures for which the ledgers are known to have every earlier record.
	Movable int64
	// Version changes with every merge, and Fence with every fenced call.
	Version, Fence string
	Summary        []byte
	Gaps           []string
}

// Metas is where every shard stands.
type Metas [ledger.Shards]Meta

// Appended counts the records that the shards have ever taken.
func (m *Metas) Appended() (records int64) {
	for shard := range m {
		records += m[shard].Appended
	}
	return records
}

// AllMovable reports whether every shard's ledgers may be moved, under a version of merges and erasures.
func (m *Metas) AllMovable(version int64) bool {
	return !slices.ContainsFunc(m[:], func(meta Meta) bool { return meta.Movable != version })
}

// Gaps lists the gaps that the shards have been told of, as they were stored.
func (m *Metas) Gaps() (gaps []string) {
	for shard := range m {
		gaps = append(gaps, m[shard].Gaps...)
	}
	return gaps
}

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
		Movable: number("movable"), Version: hash["version"], Fence: hash["fence"], Summary: bytesOf(hash["summary"]),
	}
	for field := range hash {
		if gap, ok := strings.CutPrefix(field, gapPrefix); ok {
			meta.Gaps = append(meta.Gaps, gap)
		}
	}
	slices.Sort(meta.Gaps)
	return meta
}

func (s *Store) everyShard(ctx context.Context, operation, name string, visit func(shard int, hash map[string]string)) error {
	return s.do(operation, func() error {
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
	err := s.everyShard(ctx, OpReadMetas, "meta", func(shard int, hash map[string]string) { metas[shard] = parseMeta(hash) })
	return metas, err
}
