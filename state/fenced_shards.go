package state

import (
	"context"

	"termrisk/state/codec/ledger"
)

// EveryShard lists the shards.
var EveryShard = func() (all []int) {
	for shard := range ledger.Shards {
		all = append(all, shard)
	}
	return all
}()

var fencedCallScript = loadScript("fenced_call")

// shardReply is where a shard stood after a fenced call, and what the call asked for.
type shardReply struct {
	meta  Meta
	value any
}

// call runs one of fenced_call.lua's actions on some shards, and replaces their fences.
func (f *FencedStore) call(ctx context.Context, operation, action string, shards []int, more ...any) (replies []shardReply, err error) {
	invocations := make([]invocation, len(shards))
	for i, shard := range shards {
		fence, next := f.replaceFence(shard)
		invocations[i] = invocation{
			keys: f.store.keys(shard, "meta", "offsets", "dirty", "pages", "rejects"),
			args: append([]any{fence, next, action}, more...),
		}
	}
	err = f.store.do(operation, func() error {
		results, err := f.store.runAll(ctx, fencedCallScript, invocations)
		for _, result := range results {
			reply := result.Val().([]any)
			replies = append(replies, shardReply{meta: parseMeta(hashOf(reply[0])), value: reply[1]})
		}
		return err
	})
	return replies, err
}

func (f *FencedStore) replaceFence(shard int) (fence, next string) {
	fence = f.shardFences[shard]
	f.shardFences[shard] = NewToken()
	return fence, f.shardFences[shard]
}

// Metas reads where every shard stands, and fails if one is no longer as this scorer left it.
func (f *FencedStore) Metas(ctx context.Context) (*Metas, error) {
	metas, err := f.store.Metas(ctx)
	if err != nil {
		return nil, err
	}
	for shard := range metas {
		if metas[shard].Fence != f.shardFences[shard] {
			return nil, ErrConflict
		}
	}
	return metas, nil
}

// Mark asks for everything appended so far to be merged, and returns how far that reaches.
func (f *FencedStore) Mark(ctx context.Context) (*Offsets, *Metas, error) {
	replies, err := f.call(ctx, OpMark, "mark", EveryShard)
	offsets, metas := &Offsets{}, &Metas{}
	for shard, reply := range replies {
		offsets[shard] = parseOffsets(hashOf(reply.value))
		metas[shard] = reply.meta
	}
	return offsets, metas, err
}

// SetMovable sets every shard's Meta.Movable.
func (f *FencedStore) SetMovable(ctx context.Context, version int64) error {
	_, err := f.call(ctx, OpSetMovable, "movable", EveryShard, version)
	return err
}

// TakePages returns the shards' pages, all or only the dirty ones, and marks them clean.
func (f *FencedStore) TakePages(ctx context.Context, shards []int, all bool) (taken []ShardPages, err error) {
	operation, action := OpTakeDirtyPages, "dirty"
	if all {
		operation, action = OpTakeAllPages, "all"
	}
	replies, err := f.call(ctx, operation, action, shards)
	for i, reply := range replies {
		taken = append(taken, ShardPages{Shard: shards[i], Meta: reply.meta, Pages: byPage(hashOf(reply.value))})
	}
	return taken, err
}

// Rejects returns some of the oldest batches of rejects that wait in a shard.
func (f *FencedStore) Rejects(ctx context.Context, shard int) ([][]byte, error) {
	replies, err := f.call(ctx, OpReadRejects, "rejects", []int{shard})
	if err != nil {
		return nil, err
	}
	return eachAsBytes(replies[0].value.([]any)), nil
}

// DropRejects deletes the oldest batches, which hold this many rejects, once Kafka has them.
func (f *FencedStore) DropRejects(ctx context.Context, shard, batches, rejects int) error {
	_, err := f.call(ctx, OpDropRejects, "drop_rejects", []int{shard}, batches, rejects)
	return err
}
