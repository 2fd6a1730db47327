package state

import (
	"context"

	"termrisk/state/codec/ledger"
)

// Shards is the scorer's fenced way to the shards. Whatever it has returned is either still in Redis,
// or its next visit fails with ErrConflict.
type Shards struct {
	store  *Store
	fences [ledger.Shards]string
}

// EveryShard lists the shards.
var EveryShard = func() (all []int) {
	for shard := range ledger.Shards {
		all = append(all, shard)
	}
	return all
}()

var takeScript = loadScript("take")

type visited struct {
	meta  Meta
	taken any
}

func (s *Shards) visit(ctx context.Context, errand string, shards []int, more ...any) (visits []visited, err error) {
	invocations := make([]invocation, len(shards))
	for i, shard := range shards {
		fence := s.fences[shard]
		s.fences[shard] = NewToken()
		invocations[i] = invocation{s.store.keys(shard, "meta", "offsets", "dirty", "pages", "rejects"), append([]any{fence, s.fences[shard], errand}, more...)}
	}
	err = s.store.do("visiting shards ("+errand+")", func() error {
		results, err := s.store.runAll(ctx, takeScript, invocations)
		for _, result := range results {
			reply := result.Val().([]any)
			visits = append(visits, visited{parseMeta(hashOf(reply[0])), reply[1]})
		}
		return err
	})
	return visits, err
}

// Metas reads where every shard stands, and fails if one is no longer as this scorer left it.
func (s *Shards) Metas(ctx context.Context) (*Metas, error) {
	metas, err := s.store.Metas(ctx)
	for shard := 0; err == nil && shard < len(metas); shard++ {
		if metas[shard].Fence != s.fences[shard] {
			err = ErrConflict
		}
	}
	return metas, err
}

// Mark asks for everything appended so far to be merged, and returns how far that reaches.
func (s *Shards) Mark(ctx context.Context) (*Progress, *Metas, error) {
	visits, err := s.visit(ctx, "mark", EveryShard)
	progress, metas := &Progress{}, &Metas{}
	for shard, v := range visits {
		progress[shard], metas[shard] = parseOffsets(hashOf(v.taken)), v.meta
	}
	return progress, metas, err
}

// Taken is pages of one shard, and where it stood at that moment.
type Taken struct {
	Shard int
	Meta  Meta
	Pages map[int][]byte
}

// Take returns the shards' pages, all or only the dirty ones, and marks them clean.
func (s *Shards) Take(ctx context.Context, shards []int, all bool) (taken []Taken, err error) {
	errand := "dirty"
	if all {
		errand = "all"
	}
	visits, err := s.visit(ctx, errand, shards)
	for i, v := range visits {
		taken = append(taken, Taken{shards[i], v.meta, byPage(hashOf(v.taken))})
	}
	return taken, err
}

// Rejects returns some of the oldest parcels of rejects that wait in a shard.
func (s *Shards) Rejects(ctx context.Context, shard int) ([][]byte, error) {
	visits, err := s.visit(ctx, "rejects", []int{shard})
	if err != nil {
		return nil, err
	}
	return eachAsBytes(visits[0].taken.([]any)), nil
}

// DropRejects deletes the oldest parcels, which hold this many rejects, once Kafka has them.
func (s *Shards) DropRejects(ctx context.Context, shard, parcels, rejects int) error {
	_, err := s.visit(ctx, "drop_rejects", []int{shard}, parcels, rejects)
	return err
}
