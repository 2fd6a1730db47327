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

// AppendHistory adds a chunk to the history of each of some pages. It is not fenced: a repeat only
// says the same thing twice.
func (s *Store) AppendHistory(ctx context.Context, chunks map[int][]byte) error {
	return s.do(OpAppendHistory, func() error {
		pipe := s.client.Pipeline()
		for page, chunk := range chunks {
			pipe.RPush(ctx, s.historyKey(page), chunk)
		}
		_, err := pipe.Exec(ctx)
		return err
	})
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

// ReplaceHistory replaces a page's history in one step.
func (s *Store) ReplaceHistory(ctx context.Context, page int, chunks [][]byte) error {
	return s.do(OpReplaceHistory, func() error {
		pipe := s.client.TxPipeline()
		pipe.Del(ctx, s.historyKey(page))
		for _, chunk := range chunks {
			pipe.RPush(ctx, s.historyKey(page), chunk)
		}
		_, err := pipe.Exec(ctx)
		return err
	})
}

// SwapChunk replaces one chunk of a page's history, if it is still there, with others or none. It
// leaves the rest alone, so it is safe while the scorer appends.
func (s *Store) SwapChunk(ctx context.Context, page int, old []byte, others [][]byte) error {
	return s.do(OpTrimHistory, func() error {
		pipe := s.client.TxPipeline()
		for _, chunk := range others {
			pipe.LInsertBefore(ctx, s.historyKey(page), old, chunk)
		}
		pipe.LRem(ctx, s.historyKey(page), 1, old)
		_, err := pipe.Exec(ctx)
		return err
	})
}
