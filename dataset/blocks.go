package dataset

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"termrisk/config"
	"termrisk/internal/parallel"
	"termrisk/source"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// blocks is a folder's facts, packed by chunk and shard.
type blocks struct {
	config  *config.Config
	mutex   sync.Mutex
	byChunk []*packedChunk
}

// packedChunk is what has been read of a chunk.
type packedChunk struct {
	opened *source.File
	notes  *notes
	shards [ledger.Shards]block
}

// block is a chunk's facts in one shard, and where each came from.
type block struct {
	file  *readFile
	facts []byte
	lines []int32
	marks []mark // nil if the source has no use for them
}

// newSink packs one worker's records.
func (b *blocks) newSink(names *student.Names) sink {
	batch := ledger.NewBatch(names)
	var packed *packedChunk
	var lines [ledger.Shards][]int32
	var needsMarks bool
	return sink{
		startChunk: func(c *chunk) {
			from := c.file.Source()
			packed = &packedChunk{opened: c.file, notes: newNotes(from.Feed, b.config.Rules, c.file.Place)}
			packed.notes.countsScopes = mayOverlap(from)
			needsMarks = from.Envelope == config.Debezium || hasParts(from)
		},
		record: func(r *source.Reading, line int) error {
			id := r.Record[student.FieldStudentID]
			if present, isOld := b.config.Aliases[string(id)]; isOld {
				student.MarkSentAs(r.Facts, names.Intern(id))
				id = present
			}
			shard := ledger.ShardOf(id)
			batch.Add(shard, id, r.Facts)
			packed.notes.add(r, line, names)
			for range r.Facts {
				lines[shard] = append(lines[shard], int32(line))
				if needsMarks {
					packed.shards[shard].marks = append(packed.shards[shard].marks, mark{xxh3.Hash(r.Part), r.IsChange})
				}
			}
			return nil
		},
		endChunk: func(c *chunk) {
			for shard := range packed.shards {
				packed.shards[shard].facts, _ = batch.Take(nil, shard)
				packed.shards[shard].lines = slices.Clone(lines[shard])
				lines[shard] = lines[shard][:0]
			}
			b.mutex.Lock()
			defer b.mutex.Unlock()
			for c.number >= len(b.byChunk) {
				b.byChunk = append(b.byChunk, nil)
			}
			b.byChunk[c.number] = packed
		},
	}
}

// take gives up the blocks, by shard and in the order of the rows, and lists their files.
func (b *blocks) take() (byShard [ledger.Shards][]block, files []*readFile) {
	var file *readFile
	for _, packed := range b.byChunk {
		if packed == nil {
			continue
		}
		if file != nil && file.File == packed.opened {
			file.notes.merge(packed.notes)
		} else {
			file = &readFile{File: packed.opened, number: len(files), repeats: packed.opened.Source().Repeats(), notes: packed.notes}
			files = append(files, file)
		}
		for shard, block := range packed.shards {
			if block.file = file; block.facts != nil {
				byShard[shard] = append(byShard[shard], block)
			}
		}
	}
	b.byChunk = nil
	return byShard, files
}

// histories calls visit for every student in the blocks, and surveys them on the way.
func (f *Folder) histories(ctx context.Context, b *blocks, visit func(shard int, id string, history *student.History)) (*Survey, error) {
	var surveys [ledger.Shards]*Survey
	byShard, files := b.take()
	found := newFindings(f, files)
	err := parallel.Try(ledger.Shards, func() func(int) error {
		s := newSettler(f.Config, found)
		return func(shard int) error {
			ids, err := s.load(byShard[shard])
			if err != nil {
				return err
			}
			byShard[shard] = nil
			surveys[shard] = newSurvey(f.Config)
			for i, id := range ids {
				s.settle(i)
				if len(s.history.Facts()) > student.MaxFacts {
					return fmt.Errorf("%s: student %q has %d facts, and the limit is %d", f.Dir, id, len(s.history.Facts()), student.MaxFacts)
				}
				surveys[shard].add(id, s.firstRow(i), s.history)
				visit(shard, id, s.history)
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
	surveys[0].acrossRows = found.faults()
	return surveys[0], nil
}
