package ledger

import (
	"termrisk/internal/wire"
	"termrisk/student"
)

// Batch collects new facts into one block a shard. It is not safe for concurrent use.
//
// A block is the format byte, then the students column with its length, then the facts. The column
// has a student id and a count of facts for each record.
type Batch struct {
	shards [Shards]struct {
		writer          writer
		students, facts []byte
		records         int
	}
}

// NewBatch returns an empty batch for facts whose texts are in names.
func NewBatch(names *student.Names) *Batch {
	b := &Batch{}
	for i := range b.shards {
		b.shards[i].writer.names = names
	}
	return b
}

// Add appends one record's facts. The shard must be ShardOf(id).
func (b *Batch) Add(shard int, id []byte, facts []student.Fact) {
	s := &b.shards[shard]
	s.students = wire.AppendInt(wire.AppendText(s.students, id), len(facts))
	for i := range facts {
		s.facts = s.writer.append(s.facts, &facts[i])
	}
	s.records++
}

// Records is how many records a shard holds.
func (b *Batch) Records(shard int) int { return b.shards[shard].records }

// Take empties a shard, appends its block to out, and says how many records that holds. It appends
// nothing if there are none.
func (b *Batch) Take(out []byte, shard int) (block []byte, records int) {
	s := &b.shards[shard]
	if records = s.records; records > 0 {
		out = append(wire.AppendText(append(out, format), s.students), s.facts...)
	}
	s.writer.reset()
	s.students, s.facts, s.records = s.students[:0], s.facts[:0], 0
	return out, records
}
