package state

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"termrisk/state/codec/ledger"
)

func (s *Store) historyKey(page int) string {
	return s.key(page/ledger.PagesPerShard, "history:"+strconv.Itoa(page))
}

// History returns the chunks of each of some pages, oldest first.
func (s *Store) History(ctx context.Context, pages ...int) ([][][]byte, error) {
	return s.HistoryTails(ctx, pages, 0)
}

// HistoryTails is History with only the last chunks of each page, or all of them if last is 0.
func (s *Store) HistoryTails(ctx context.Context, pages []int, last int) (chunks [][][]byte, err error) {
	err = s.do(OpReadHistory, func() error {
		pipe := s.client.Pipeline()
		for _, page := range pages {
			pipe.Do(ctx, "LRANGE", s.historyKey(page), -last, -1)
		}
		replies, err := pipe.Exec(ctx)
		for _, reply := range replies {
			list, _ := reply.(*redis.Cmd).Slice()
			chunks = append(chunks, eachAsBytes(list))
		}
		return err
	})
	return chunks, err
}

// HistoryMarks returns what each shard's last HistoryWrite gave as its Mark.
func (s *Store) HistoryMarks(ctx context.Context) (marks [ledger.Shards]string, err error) {
	err = s.everyShard(ctx, OpReadHistory, "history_mark", func(shard int, hash map[string]string) { marks[shard] = hash["reaches"] })
	return marks, err
}

// HistoryWrite is a change to the history of some pages.
type HistoryWrite struct {
	Chunks map[int][][]byte // by page
	// Replaces has them take the place of their page's history, and not follow it.
	Replaces bool
	// Mark is stored with every shard's history, and so goes back with it.
	Mark string
}

var fencedHistoryScript = loadScript("fenced_history")

// WriteHistory stores a change. Each shard takes its part whole.
func (f *FencedStore) WriteHistory(ctx context.Context, w HistoryWrite) error {
	invocations := make([]invocation, ledger.Shards)
	for shard := range invocations {
		fence, next := f.replaceFence(shard)
		invocations[shard] = invocation{keys: f.store.keys(shard, "meta", "history_mark"), args: []any{fence, next, w.Mark, flag(w.Replaces)}}
	}
	for page, chunks := range w.Chunks {
		in := &invocations[page/ledger.PagesPerShard]
		in.keys = append(in.keys, f.store.historyKey(page))
		in.args = append(in.args, len(chunks))
		for _, chunk := range chunks {
			in.args = append(in.args, chunk)
		}
	}
	return f.store.do(OpWriteHistory, func() error {
		_, err := f.store.runAll(ctx, fencedHistoryScript, invocations)
		return err
	})
}
