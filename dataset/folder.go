// Package dataset reads data folders: a file a feed, with the same fields as the topics. Files take
// the stream's road, from records through blocks to histories, without Kafka or Redis.
package dataset

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/parallel"
	"termrisk/student"
	"termrisk/student/ledger"
)

// Folder is a data folder and how to read it.
type Folder struct {
	Dir    string
	Config *config.Config
	Now    time.Time
	// Progress, if set, is told how many of the folder's bytes have been read.
	Progress func(done, total int64)
}

// Histories calls visit for every student. Calls for different shards run at the same time.
func (f *Folder) Histories(ctx context.Context, visit func(shard int, id string, history *student.History)) error {
	blocks, err := f.blocks(ctx)
	if err != nil {
		return err
	}
	return parallel.Try(ledger.Shards, func() func(int) error {
		names := student.NewNames(f.Config.Rules)
		pile, history := ledger.NewPile(names), student.NewHistory(f.Config.Rules, names)
		return func(shard int) error {
			if err := pile.Load(blocks[shard]); err != nil {
				return err
			}
			blocks[shard] = nil
			for i, id := range pile.Students {
				if history.Load(pile.Facts(i)); len(history.Facts()) > student.MaxFacts {
					return fmt.Errorf("%s: student %q has %d facts, and the limit is %d", f.Dir, id, len(history.Facts()), student.MaxFacts)
				}
				visit(shard, id, history)
			}
			return ctx.Err()
		}
	})
}

// blocks reads every file into each shard's blocks, in the order of the rows.
func (f *Folder) blocks(ctx context.Context) (blocks [ledger.Shards][][]byte, err error) {
	var mutex sync.Mutex
	var byChunk [][ledger.Shards][]byte
	err = f.scan(ctx, false, func(names *student.Names) sink {
		batch := ledger.NewBatch(names)
		return sink{
			record: func(_ *events.Reader, record events.Record, facts []student.Fact) error {
				id := record[events.StudentID]
				batch.Add(ledger.ShardOf(id), id, facts)
				return nil
			},
			endChunk: func(number int) {
				var taken [ledger.Shards][]byte
				for shard := range taken {
					taken[shard], _ = batch.Take(nil, shard)
				}
				mutex.Lock()
				defer mutex.Unlock()
				for number >= len(byChunk) {
					byChunk = append(byChunk, [ledger.Shards][]byte{})
				}
				byChunk[number] = taken
			},
		}
	})
	for _, taken := range byChunk {
		for shard, block := range taken {
			if block != nil {
				blocks[shard] = append(blocks[shard], block)
			}
		}
	}
	return blocks, err
}

// Table builds the person-periods, each from what was known when its term started.
func (f *Folder) Table(ctx context.Context) (*student.Table, error) {
	var careers [ledger.Shards][]student.Career
	err := f.Histories(ctx, func(shard int, id string, history *student.History) {
		careers[shard] = append(careers[shard], history.Career(id, student.AtStart))
	})
	if err != nil {
		return nil, err
	}
	return student.NewTable(f.Config.Rules, slices.Concat(careers[:]...), f.Now), nil
}

// Roster builds the rows that a boundary would score, from the latest version of each fact.
func (f *Folder) Roster(ctx context.Context, term int) ([]*student.Row, error) {
	var rows [ledger.Shards][]*student.Row
	firstTerms := slices.Repeat([]int{term}, ledger.Shards)
	err := f.Histories(ctx, func(shard int, id string, history *student.History) {
		for i, period := range history.Periods() {
			firstTerms[shard] = min(firstTerms[shard], period.Term)
			if period.Term == term && period.OnRoster {
				row := history.Row(id, i, student.Latest)
				rows[shard] = append(rows[shard], &row)
			}
		}
	})
	roster, firstTerm := slices.Concat(rows[:]...), slices.Min(firstTerms)
	for _, row := range roster {
		row.Index = row.IndexGiven(firstTerm)
	}
	return roster, err
}

// Check reads every record, and returns the first fault.
func (f *Folder) Check(ctx context.Context) error {
	return f.scan(ctx, false, func(*student.Names) sink {
		return sink{record: func(*events.Reader, events.Record, []student.Fact) error { return nil }}
	})
}

// Messages passes each record to emit in the native format, in the order of its file. Emit must not keep its arguments.
func (f *Folder) Messages(ctx context.Context, emit func(feed student.Feed, id, value []byte) error) error {
	var value []byte
	return f.scan(ctx, true, func(*student.Names) sink {
		return sink{record: func(reader *events.Reader, record events.Record, _ []student.Fact) error {
			value = reader.AppendJSON(value[:0], record)
			return emit(reader.Fields.Feed, record[events.StudentID], value)
		}}
	})
}
