package ledger

import "github.com/zeebo/xxh3"

// Students are hashed into pages, and pages are grouped into shards. Both counts are part of the
// stored format. Twelve shards divide evenly among 2, 3, 4 or 6 replicas or Redis masters.
const (
	Shards        = 12
	PagesPerShard = 256
	Pages         = Shards * PagesPerShard
)

// PageOf returns the page that a student belongs to.
func PageOf(id string) int { return int(xxh3.HashString(id) % Pages) }

// ShardOf returns the shard that a student belongs to.
func ShardOf(id []byte) int { return int(xxh3.Hash(id)%Pages) / PagesPerShard }

// PagesOf lists a shard's pages.
func PagesOf(shard int) []int {
	pages := make([]int, PagesPerShard)
	for at := range pages {
		pages[at] = shard*PagesPerShard + at
	}
	return pages
}
