package ledger

import (
	"termrisk/internal/intern"
	"termrisk/internal/wire"
	"termrisk/student"
)

// Batch collects new facts into one block a shard. It is not safe for concurrent use.
//
// A block is the format byte, its students' ids and the number of each fact's student, both with
// their length, and then the facts.
type Batch struct {
	shards [Shards]struct {
		writer             writer
		students           intern.Table
		ids, owners, facts []byte
		records            int
	}
}

// NewBatch returns an empty batch for facts whose texts are in names.
func NewBatch(names *student.Names) *Batch {
	b := &Batch{}
	for i := range b.shards {
		b.shards[i].writer = newWriter(names)
	}
	return b
}

// Add appends one record's facts. The shard must be ShardOf(id).
func (b *Batch) Add(shard int, id []byte, facts []student.Fact) {
	s := &b.shards[shard]
	owner, added := s.students.Add(id)
	if added {
		s.ids = wire.AppendText(s.ids, id)
	}
	for i := range facts {
		s.owners, s.facts = wire.AppendInt(s.owners, owner), s.writer.append(s.facts, &facts[i])
	}
	s.records++
}

// Records is how many records a shard holds.
func (b *Batch) Records(shard int) int { return b.shards[shard].records }

// Take empties a shard, appends its block to out, and says how many records that holds. It appends
// nothing if there are none.
func (b *Batch) Take(out []byte, shard int) (block []byte, records int) {
	s := &b.shards[shard]
	if s.records == 0 {
		return out, 0
	}
	out, records = append(wire.AppendText(wire.AppendText(append(out, format), s.ids), s.owners), s.facts...), s.records
	s.writer.reset()
	s.students.Reset()
	s.ids, s.owners, s.facts, s.records = s.ids[:0], s.owners[:0], s.facts[:0], 0
	return out, records
}
