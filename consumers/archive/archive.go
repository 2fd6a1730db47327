// Package archive keeps the score history: in Redis, where it is read, and in a compacted topic, from
// which a Redis that has lost some gets it back.
//
// The Archive writes each chunk to Kafka first, under a key of its own, so that an erasure can write it
// again without its student. A Recorder collects the chunks of one reconciliation.
package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
)

// Options is what an Archive needs.
type Options struct {
	Topic  string
	Kafka  *kafkaio.Client
	Store  *state.Store
	Fenced *state.FencedStore
	// NewWriter returns a writer that sends only while its scorer may.
	NewWriter func([]kafkaio.Partition) *kafkaio.Writer
	Now       func() time.Time
}

// Archive is one leadership's way to the score history. It must be dropped after any failure.
type Archive struct {
	Options
	writer    *kafkaio.Writer // nil without the topic
	reaches   kafkaio.Offsets // how far into the topic Redis is, or is about to be
	lastChunk time.Time
}

// Open gives Redis and the topic what each lacks of the other's. Without the topic, or the rights to it,
// the history is in Redis alone.
func Open(ctx context.Context, o Options) (*Archive, error) {
	a := &Archive{Options: o}
	if usable, err := o.Kafka.CanUse(ctx, o.Topic); err != nil || !usable {
		return a, err
	}
	starts, ends, err := o.Kafka.CommittedRange(ctx, o.Topic)
	if err != nil {
		return nil, err
	}
	a.reaches = ends
	a.writer = o.NewWriter(ends.Partitions())
	a.writer.Stored = func(p kafkaio.Partition, first int64, records int) { a.reaches[p] = first + int64(records) }
	return a, a.restore(ctx, starts)
}

// NewChunkTime returns the time for a reconciliation's chunks. No two get the same, since it is in their keys.
func (a *Archive) NewChunkTime() time.Time {
	a.lastChunk = slices.MaxFunc([]time.Time{a.Now().Truncate(time.Millisecond), a.lastChunk.Add(time.Millisecond)}, time.Time.Compare)
	return a.lastChunk
}

// Append stores what some recorders have collected.
func (a *Archive) Append(ctx context.Context, recorders ...*Recorder) error {
	chunks := map[int][][]byte{}
	for _, r := range recorders {
		for _, page := range slices.Sorted(maps.Keys(r.chunks)) {
			packed := history.Pack(r.chunks[page])
			chunks[page] = [][]byte{packed}
			a.add(page, r.header.Name(), packed)
		}
	}
	if len(chunks) == 0 {
		return nil
	}
	return a.write(ctx, state.HistoryWrite{Chunks: chunks})
}

// Drop takes the entries that drop picks, by student and time, out of the history of some pages.
func (a *Archive) Drop(ctx context.Context, pages []int, drop func(student []byte, unixNanos int64) bool) error {
	for some := range slices.Chunk(pages, ledger.PagesPerShard) {
		histories, err := a.Store.History(ctx, some...)
		if err != nil {
			return err
		}
		rewritten := map[int][][]byte{}
		for i, chunks := range histories {
			kept, dropped, err := a.dropFromPage(some[i], chunks, drop)
			if err != nil {
				return err
			}
			if dropped {
				rewritten[some[i]] = kept
			}
		}
		if len(rewritten) == 0 {
			continue
		}
		if err := a.write(ctx, state.HistoryWrite{Chunks: rewritten, Replaces: true}); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) dropFromPage(page int, chunks [][]byte, drop func([]byte, int64) bool) (kept [][]byte, dropped bool, err error) {
	for _, stored := range chunks {
		chunk, err := history.Read(stored)
		if err != nil {
			return nil, false, err
		}
		if chunk.Drop(drop) {
			dropped = true
			stored = chunk.Pack()
			a.add(page, chunk.Name(), stored)
		}
		if stored != nil {
			kept = append(kept, stored)
		}
	}
	return kept, dropped, nil
}

// add queues a chunk for the topic, or its tombstone if it is nil.
func (a *Archive) add(page int, name string, chunk []byte) {
	if a.writer != nil {
		a.writer.Add(a.Topic, &kafkaio.Message{Key: fmt.Appendf(nil, keyFormat, page, name), Value: chunk, Time: a.Now().UnixNano()})
	}
}

const keyFormat = "%d/%s"

// write sends what was added, and then changes Redis to match.
func (a *Archive) write(ctx context.Context, w state.HistoryWrite) error {
	if a.writer != nil {
		if err := a.writer.Flush(ctx); err != nil {
			return err
		}
		mark, _ := json.Marshal(a.reaches) // plain data cannot fail
		w.Mark = string(mark)
	}
	return a.Fenced.WriteHistory(ctx, w)
}
