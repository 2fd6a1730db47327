package state

import (
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"

	"termrisk/internal/wire"
	"termrisk/state/codec/ledger"
)

// What may wait in a shard before ingest must pause. Kafka is the better place for a backlog.
const (
	maxInboxBytes     = 64 << 20
	maxRejectsWaiting = 1_000_000
)

// ErrBacklog means that too much already waits in a shard.
var ErrBacklog = errors.New("too much is waiting to be merged or published")

// Urgency is how soon a block should be merged.
type Urgency int

// The urgencies.
const (
	CanWait  Urgency = iota
	MovesNow         // it may change a score in the open term
	Erases           // nothing before it may linger in the inbox
)

// Move takes a source's offset from where it must stand to where the batch ends.
type Move struct {
	Source   string
	From, To int64
	// Epochs says which Kafka leaders wrote the records before To. It is empty if that is not known.
	Epochs string
}

// Append is one shard's part of a batch.
type Append struct {
	Moves    []Move
	Entry    []byte // see AppendEntryHead; empty if there are no records
	Records  int
	Urgency  Urgency
	Behind   bool
	Rejects  []byte
	Rejected int
	Gaps     []string
}

// An inbox entry is a random id, its count of records, and a block. A merge names the last entry
// that it read by its id, since after a rollback another may stand in its place.
const (
	entryIDBytes   = 8
	entryHeadBytes = entryIDBytes + 4
)

// AppendEntryHead starts an inbox entry, for the block to be appended to.
func AppendEntryHead(out []byte, records int) []byte {
	out = binary.LittleEndian.AppendUint64(out, rand.Uint64())
	return binary.LittleEndian.AppendUint32(out, uint32(records))
}

var appendScript = loadScript("append")

// Append applies a batch. Each shard takes its part whole or not at all, so after any error the
// caller must read Offsets again.
func (s *Store) Append(ctx context.Context, parts *[ledger.Shards]Append) error {
	invocations := make([]invocation, len(parts))
	for shard := range parts {
		part := &parts[shard]
		args := []any{
			part.Entry, part.Records, int(part.Urgency), flag(part.Behind), part.Rejects, part.Rejected,
			maxInboxBytes, maxRejectsWaiting, len(part.Moves),
		}
		for _, move := range part.Moves {
			args = append(args, move.Source, move.From, move.To, move.Epochs)
		}
		args = append(args, 2*len(part.Gaps))
		for _, gap := range part.Gaps {
			args = append(args, gapPrefix+gap, "")
		}
		invocations[shard] = invocation{s.keys(shard, "offsets", "meta", "inbox", "inbox_ids", "rejects"), args}
	}
	return s.do(OpAppend, func() error {
		_, err := s.runAll(ctx, appendScript, invocations)
		return err
	})
}

// Inbox is a run of a shard's waiting blocks.
type Inbox struct {
	Blocks [][]byte

	lastAt         int64
	lastID         []byte
	bytes, records int
}

// Inbox reads the waiting blocks from a position on.
func (s *Store) Inbox(ctx context.Context, shard int, from int64) (inbox Inbox, err error) {
	err = s.do(OpReadInbox, func() error {
		entries, err := s.client.LRange(ctx, s.key(shard, "inbox"), from, -1).Result()
		for i, text := range entries {
			entry := bytesOf(text)
			if len(entry) < entryHeadBytes {
				return wire.ErrCorrupt
			}
			inbox.Blocks = append(inbox.Blocks, entry[entryHeadBytes:])
			inbox.lastAt = from + int64(i)
			inbox.lastID = entry[:entryIDBytes]
			inbox.bytes += len(entry)
			inbox.records += int(binary.LittleEndian.Uint32(entry[entryIDBytes:]))
		}
		return err
	})
	return inbox, err
}
