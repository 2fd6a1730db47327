package state

import (
	"context"
)

// Peek returns all of a shard's pages and where it stood at that moment. Unlike Take it changes nothing.
func (s *Store) Peek(ctx context.Context, shard int) (taken Taken, err error) {
	err = s.do("reading pages", func() error {
		pipe := s.client.TxPipeline()
		meta, pages := pipe.HGetAll(ctx, s.key(shard, "meta")), pipe.HGetAll(ctx, s.key(shard, "pages"))
		_, err := pipe.Exec(ctx)
		taken = Taken{shard, parseMeta(meta.Val()), byPage(pages.Val())}
		return err
	})
	return taken, err
}

// SwapChunk replaces one chunk of a page's history, if it is still there, with others or none. It
// leaves the rest alone, so it is safe while the scorer appends.
func (s *Store) SwapChunk(ctx context.Context, page int, old []byte, others [][]byte) error {
	return s.do("trimming the history", func() error {
		pipe := s.client.TxPipeline()
		for _, chunk := range others {
			pipe.LInsertBefore(ctx, s.historyKey(page), old, chunk)
		}
		pipe.LRem(ctx, s.historyKey(page), 1, old)
		_, err := pipe.Exec(ctx)
		return err
	})
}
