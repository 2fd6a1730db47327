package state

import (
	"context"
	"strconv"
)

// ShardPages is pages of one shard, and where it stood at that moment.
type ShardPages struct {
	Shard int
	Meta  Meta
	Pages map[int][]byte
}

// PeekPages returns all of a shard's pages. Unlike FencedStore.TakePages it changes nothing.
func (s *Store) PeekPages(ctx context.Context, shard int) (peeked ShardPages, err error) {
	err = s.do(OpPeekPages, func() error {
		pipe := s.client.TxPipeline()
		meta := pipe.HGetAll(ctx, s.key(shard, "meta"))
		pages := pipe.HGetAll(ctx, s.key(shard, "pages"))
		_, err := pipe.Exec(ctx)
		peeked = ShardPages{Shard: shard, Meta: parseMeta(meta.Val()), Pages: byPage(pages.Val())}
		return err
	})
	return peeked, err
}

func byPage(hash map[string]string) map[int][]byte {
	pages := make(map[int][]byte, len(hash))
	for field, content := range hash {
		page, _ := strconv.Atoi(field)
		pages[page] = bytesOf(content)
	}
	return pages
}
