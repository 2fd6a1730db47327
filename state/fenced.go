package state

import (
	"context"
	"sync"

	"termrisk/state/codec/ledger"
)

// FencedStore is the scorer's way to the state. Each call replaces a random token in Redis, the fence,
// so the next call fails with ErrConflict if another scorer has been there or Redis has gone back.
// Whatever a call has returned is therefore either still in Redis, or soon known not to be.
//
// After any failure it is void: the scorer must claim a new one and find out afresh where things stand.
// Write and Metas may be called by several goroutines at once, and the other methods only by one.
type FencedStore struct {
	store       *Store
	member      string
	shardFences [ledger.Shards]string

	mutex sync.Mutex
	fence string // of the flags and the outbox
}

// claimFence stands in for the fence of a scorer that has none yet.
const claimFence = "claim"

// Claim voids every earlier FencedStore. Only the leader can. It reports whether the last scorer
// left cleanly.
func (s *Store) Claim(ctx context.Context, member string) (fenced *FencedStore, handedOver bool, err error) {
	fenced = &FencedStore{store: s, member: member, fence: claimFence}
	reply, err := fenced.write(ctx, OpClaim, Write{})
	if err != nil {
		return nil, false, err
	}
	if _, err := fenced.call(ctx, OpClaimShards, "claim", EveryShard); err != nil {
		return nil, false, err
	}
	return fenced, reply == int64(1), nil
}

// Write is a change to what the scorer keeps.
type Write struct {
	Flags    map[int][]byte    // by page
	ToSend   map[string][]byte // batches that go into the outbox, by name
	Sent     []string          // and those that come out of it
	Progress []byte
}

// Write stores a change whole. An empty one only proves that the fence still holds.
func (f *FencedStore) Write(ctx context.Context, w Write) error {
	_, err := f.write(ctx, OpWriteFlags, w)
	return err
}

var fencedWriteScript = loadScript("fenced_write")

func (f *FencedStore) write(ctx context.Context, operation string, w Write) (any, error) {
	var flags, toSend, sent []any
	for page, content := range w.Flags {
		flags = append(flags, page, content)
	}
	for name, batch := range w.ToSend {
		toSend = append(toSend, name, batch)
	}
	for _, name := range w.Sent {
		sent = append(sent, name)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	fence := f.fence
	f.fence = NewToken()
	args := appendLists([]any{f.member, fence, f.fence, w.Progress}, flags, toSend, sent)
	return f.store.run(ctx, operation, fencedWriteScript, f.store.keys(0, "scorer", "flags", "outbox"), args...)
}
