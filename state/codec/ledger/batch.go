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
		writer  writer
		facts   []byte
		senders []byte // each record's student id and count of facts
		records int
	}
	// Students are numbered only when a block is taken: one shard's fit the processor's cache, and all twelve's do not.
	students    intern.Table
	ids, owners []byte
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
	s.senders = wire.AppendInt(wire.AppendText(s.senders, id), len(facts))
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
	if s.records == 0 {
		return out, 0
	}
	b.students.Reset()
	b.ids, b.owners = b.ids[:0], b.owners[:0]
	for senders := wire.NewReader(s.senders); senders.More(); {
		id := senders.Text()
		owner, added := b.students.Add(id)
		if added {
			b.ids = wire.AppendText(b.ids, id)
		}
		for range senders.Int() {
			b.owners = wire.AppendInt(b.owners, owner)
		}
	}
	out = append(out, format)
	out = wire.AppendText(out, b.ids)
	out = wire.AppendText(out, b.owners)
	out = append(out, s.facts...)
	records = s.records
	s.writer.reset()
	s.senders = s.senders[:0]
	s.facts = s.facts[:0]
	s.records = 0
	return out, records
}
