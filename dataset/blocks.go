package dataset

import (
	"context"
	"fmt"
	"sync"

	"termrisk/config"
	"termrisk/internal/parallel"
	"termrisk/source"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// blocks is a folder's facts, packed by chunk and shard.
type blocks struct {
	aliases config.Aliases
	mutex   sync.Mutex
	byChunk [][ledger.Shards][]byte
}

// newSink packs one worker's records.
func (b *blocks) newSink(names *student.Names) sink {
	batch := ledger.NewBatch(names)
	return sink{
		record: func(r *source.Reading) error {
			id := r.Record[student.FieldStudentID]
			if present, isOld := b.aliases[string(id)]; isOld {
				student.MarkSentAs(r.Facts, names.Intern(id))
				id = present
			}
			batch.Add(ledger.ShardOf(id), id, r.Facts)
			return nil
		},
		endChunk: func(c *chunk) {
			var taken [ledger.Shards][]byte
			for shard := range taken {
				taken[shard], _ = batch.Take(nil, shard)
			}
			b.mutex.Lock()
			defer b.mutex.Unlock()
			for c.number >= len(b.byChunk) {
				b.byChunk = append(b.byChunk, [ledger.Shards][]byte{})
			}
			b.byChunk[c.number] = taken
		},
	}
}

// take gives up a shard's blocks, in the order of the rows.
func (b *blocks) take(shard int) (taken [][]byte) {
	for i := range b.byChunk {
		if block := b.byChunk[i][shard]; block != nil {
			taken = append(taken, block)
			b.byChunk[i][shard] = nil
		}
	}
	return taken
}

// histories calls visit for every student in the blocks, and surveys them on the way.
func (f *Folder) histories(ctx context.Context, b *blocks, visit func(shard int, id string, history *student.History)) (*Survey, error) {
	var surveys [ledger.Shards]*Survey
	err := parallel.Try(ledger.Shards, func() func(int) error {
		names := student.NewNames(f.Config.Rules)
		byStudent := ledger.NewFactsByStudent(names)
		history := student.NewHistory(f.Config.Rules, names)
		return func(shard int) error {
			if err := byStudent.Load(b.take(shard)); err != nil {
				return err
			}
			surveys[shard] = newSurvey(f.Config.Rules)
			for i, id := range byStudent.Students {
				history.Load(byStudent.Facts(i))
				if len(history.Facts()) > student.MaxFacts {
					return fmt.Errorf("%s: student %q has %d facts, and the limit is %d", f.Dir, id, len(history.Facts()), student.MaxFacts)
				}
				surveys[shard].add(id, history)
				visit(shard, id, history)
			}
			return ctx.Err()
		}
	})
	if err != nil {
		return nil, err
	}
	for _, other := range surveys[1:] {
		surveys[0].merge(other)
	}
	return surveys[0], nil
}
