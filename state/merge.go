package state

import (
	"context"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// Read returns some students' ledgers and some pages of their shard. Those that do not exist are empty.
func (s *Store) Read(ctx context.Context, shard int, students []string, pages []int) (ledgers, contents [][]byte, err error) {
	fields := make([]string, len(pages))
	for i, page := range pages {
		fields[i] = strconv.Itoa(page)
	}
	err = s.do(OpReadLedgers, func() error {
		pipe := s.client.Pipeline()
		get := func(name string, fields []string) *redis.SliceCmd {
			if len(fields) == 0 {
				return redis.NewSliceCmd(ctx)
			}
			return pipe.HMGet(ctx, s.key(shard, name), fields...)
		}
		ledgersReply := get("ledgers", students)
		pagesReply := get("pages", fields)
		_, err := pipe.Exec(ctx)
		ledgers, contents = eachAsBytes(ledgersReply.Val()), eachAsBytes(pagesReply.Val())
		return err
	})
	return ledgers, contents, err
}

// ReadMovable returns some students' ledgers, or ErrConflict unless their shard's Meta.Movable is at this version.
func (s *Store) ReadMovable(ctx context.Context, shard int, students []string, version int64) (ledgers [][]byte, err error) {
	err = s.do(OpReadMovable, func() error {
		pipe := s.client.TxPipeline()
		meta := pipe.HGetAll(ctx, s.key(shard, "meta"))
		stored := pipe.HMGet(ctx, s.key(shard, "ledgers"), students...)
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
		if parseMeta(meta.Val()).Movable != version {
			return ErrConflict
		}
		ledgers = eachAsBytes(stored.Val())
		return nil
	})
	return ledgers, err
}

func eachAsBytes(replies []any) [][]byte {
	values := make([][]byte, len(replies))
	for i, reply := range replies {
		values[i] = bytesOf(reply)
	}
	return values
}

// EachLedger passes visit every ledger of a shard once.
func (s *Store) EachLedger(ctx context.Context, shard int, visit func(student string, ledger []byte) error) error {
	seen := map[string]bool{} // a scan may repeat itself while Redis resizes the hash
	for cursor := uint64(0); ; {
		var pairs []string
		err := s.do(OpScanLedgers, func() (err error) {
			pairs, cursor, err = s.client.HScan(ctx, s.key(shard, "ledgers"), cursor, "", 1000).Result()
			return err
		})
		if err != nil {
			return err
		}
		for pair := range slices.Chunk(pairs, 2) {
			if seen[pair[0]] {
				continue
			}
			seen[pair[0]] = true
			if err := visit(pair[0], bytesOf(pair[1])); err != nil {
				return err
			}
		}
		if cursor == 0 {
			return nil
		}
	}
}

// Finish is what a Merge does with the blocks that it came from.
type Finish string

// The finishes.
const (
	NotYet Finish = ""     // more of their students are to come
	Seen   Finish = "seen" // their urgent facts are merged
	Trim   Finish = "trim" // all is merged, and they go
)

// Merge is a change to a shard's ledgers and pages.
type Merge struct {
	Inbox   Inbox
	Finish  Finish
	Summary []byte

	ledgers, pages values
	dirty          []any
}

// values is writes to a hash.
type values struct{ set, deleted []any }

func (v *values) put(field any, value []byte) {
	if len(value) == 0 {
		v.deleted = append(v.deleted, field)
	} else {
		v.set = append(v.set, field, value)
	}
}

// PutLedger replaces a student's ledger. An empty one is deleted.
func (m *Merge) PutLedger(student string, ledger []byte) { m.ledgers.put(student, ledger) }

// PutPage replaces a page, and tells the scorer if it is dirty. An empty one is deleted.
func (m *Merge) PutPage(page int, content []byte, dirty bool) {
	m.pages.put(page, content)
	if dirty {
		m.dirty = append(m.dirty, page)
	}
}

var mergeScript = loadScript("merge")

// Merge stores a change made from the shard at this version, and returns its new version.
func (s *Store) Merge(ctx context.Context, shard int, version string, m *Merge) (string, error) {
	next := NewToken()
	args := []any{version, next, m.Summary, m.Inbox.lastAt, m.Inbox.lastID, string(m.Finish), m.Inbox.bytes, m.Inbox.records}
	args = appendLists(args, m.ledgers.set, m.ledgers.deleted, m.pages.set, m.pages.deleted, m.dirty)
	_, err := s.run(ctx, OpMerge, mergeScript, s.keys(shard, "meta", "inbox", "inbox_ids", "ledgers", "pages", "dirty"), args...)
	return next, err
}

// appendLists appends each list after its length, as the scripts' onList takes them.
func appendLists(args []any, lists ...[]any) []any {
	for _, list := range lists {
		args = append(append(args, len(list)), list...)
	}
	return args
}
