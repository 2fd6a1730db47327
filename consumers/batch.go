package consumers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// batch sorts one fetch's records by shard. Shards may stand at different offsets after a failure,
// so each takes only the records from its own offset on.
type batch struct {
	*Service
	names   *student.Names
	facts   *ledger.Batch
	parts   [ledger.Shards]state.Append
	rejects [ledger.Shards]parcel
	emit    func([]byte, []student.Fact) // addFacts, bound once

	view     *journal.View
	progress *state.Progress
	open     int
	tooMany  map[string]bool
	unread   int64
	read     map[string]int
	rejected map[student.Cause]int

	records, rejectCount int

	partition kafkaio.Partition
	starts    [ledger.Shards]int64
	count     int // of records from this partition
	message   *kafkaio.Message
	spelt     kafkaio.Message
}

func newBatch(s *Service, names *student.Names) *batch {
	b := &batch{Service: s, names: names, facts: ledger.NewBatch(names), read: map[string]int{}, rejected: map[student.Cause]int{}}
	b.emit = b.addFacts
	return b
}

// begin empties the batch, and puts in the control records that each shard has not had.
func (b *batch) begin(view *journal.View, progress *state.Progress) {
	const namesWorthKeeping = 50_000
	for shard := range b.parts {
		part := &b.parts[shard]
		entry, _ := b.facts.Take(part.Entry[:0], shard) // what a failed batch left
		*part, b.rejects[shard] = state.Append{Moves: part.Moves[:0], Entry: entry[:0]}, b.rejects[shard][:0]
	}
	if b.names.Len() > namesWorthKeeping {
		b.names.Reset()
	}
	b.records, b.rejectCount = 0, 0
	clear(b.read)
	clear(b.rejected)
	b.view, b.progress, b.open, b.tooMany, b.unread = view, progress, b.openTerm(), *b.full.Load(), 0

	for _, p := range view.Control.Partitions() {
		b.from(p)
		if progress.Applied(p.Key()) < view.Control[p] {
			b.addCommands()
		}
		for shard, start := range b.starts {
			b.noteGap(shard, start, view.ControlStart[p])
			b.move(shard, view.Control[p]) // even if it stays, so that a lane which has not seen an erasure is refused
		}
	}
}

func (b *batch) addCommands() {
	for _, c := range b.view.Commands {
		id := []byte(c.Student)
		switch shard := ledger.ShardOf(id); {
		case c.Partition != b.partition:
		case c.Problem != nil:
			b.reject(c.Offset, c.Problem)
		case c.Action == events.Erase && c.Offset >= b.starts[shard]:
			b.facts.Add(shard, id, []student.Fact{{Kind: student.KindErasure}})
			b.parts[shard].Urgency = state.Erases
		}
	}
}

// from names the partition that the next records come from.
func (b *batch) from(p kafkaio.Partition) {
	key := p.Key()
	b.partition, b.count = p, 0
	for shard := range b.starts {
		b.starts[shard] = b.progress[shard][key]
	}
}

// errBatchFull ends a batch before b.message. A fetch's size alone does not bound one: records can compress a hundredfold.
var errBatchFull = errors.New("the batch is full")

func (b *batch) add(ctx context.Context, decoder events.Decoder, m *kafkaio.Message) error {
	const mostRecords, mostRejects = 1_000_000, 50_000
	if b.message = m; b.records >= mostRecords || b.rejectCount >= mostRejects {
		return errBatchFull
	}
	b.count++
	b.records++
	err := decoder.Decode(ctx, m, b.emit)
	if err != nil {
		if problem, ok := errors.AsType[*events.Problem](err); ok {
			b.reject(m.Offset, problem)
			return nil
		}
	}
	return err
}

var tooManyFacts = &events.Problem{Cause: student.OverLimit, What: fmt.Sprintf("is about a student who already has %d facts", student.MaxFacts)}

func (b *batch) addFacts(id []byte, facts []student.Fact) {
	shard := ledger.ShardOf(id)
	switch {
	case len(facts) == 0:
	case b.tooMany[string(id)] && facts[0].Kind.Feed() != student.Enrolment: // enrolment is bounded by the calendar
		b.reject(b.message.Offset, tooManyFacts)
	case b.message.Offset >= b.starts[shard] && !b.view.Bars(id, b.message.Time):
		b.facts.Add(shard, id, facts)
		if part := &b.parts[shard]; part.Urgency == state.CanWait && movesScore(facts, b.open) {
			part.Urgency = state.MovesNow
		}
	}
}

func movesScore(facts []student.Fact, open int) bool {
	for i := 0; open != student.NoTerm && i < len(facts); i++ {
		if facts[i].CanMove(open) {
			return true
		}
	}
	return false
}

// reject keeps a partition's rejects in one shard, and so in order.
func (b *batch) reject(offset int64, problem *events.Problem) {
	p := b.partition
	shard := int((crc32.ChecksumIEEE([]byte(p.Topic)) + uint32(p.Index)) % ledger.Shards)
	if offset >= b.starts[shard] {
		(&events.Reject{Topic: p.Topic, TopicID: p.TopicID, Partition: p.Index, Offset: offset, Cause: problem.Cause, Error: problem.Error()}).Encode(&b.spelt)
		b.rejects[shard].add(&b.spelt)
		b.parts[shard].Rejected++
		b.rejected[problem.Cause]++
		b.rejectCount++
	}
}

// advance moves every shard past what was read.
func (b *batch) advance(next, stable int64) {
	for shard, start := range b.starts {
		b.move(shard, max(start, next))
	}
	b.unread += max(0, stable-next)
	b.read[b.partition.Topic] += b.count
}

// jump moves shards to where the partition can be read again: on if records have expired, or back if
// the log was cut. The scorer stops until an operator accepts the gap.
func (b *batch) jump(to int64, back bool) {
	for shard, start := range b.starts {
		if back || start < to {
			b.noteGap(shard, min(start, to), max(start, to))
			b.move(shard, to)
		}
	}
}

func (b *batch) noteGap(shard int, from, to int64) {
	if from < to {
		gap, _ := json.Marshal(journal.Gap{Partition: b.partition, From: from, To: to}) // plain data cannot fail
		b.parts[shard].Gaps = append(b.parts[shard].Gaps, string(gap))
	}
}

func (b *batch) move(shard int, to int64) {
	b.parts[shard].Moves = append(b.parts[shard].Moves, state.Move{Source: b.partition.Key(), From: b.starts[shard], To: to})
}

func (b *batch) seal() *[ledger.Shards]state.Append {
	const backlog = 20_000 // records; less is caught up with in a moment
	for shard := range b.parts {
		part := &b.parts[shard]
		if records := b.facts.Records(shard); records > 0 {
			part.Entry, part.Records = b.facts.Take(state.AppendEntryHead(part.Entry, records), shard)
		}
		part.Rejects, part.Behind = b.rejects[shard].pack(), b.unread > backlog
	}
	return &b.parts
}

// applied notes that Redis has taken the batch.
func (b *batch) applied() {
	for shard := range b.parts {
		for _, move := range b.parts[shard].Moves {
			b.progress[shard][move.Source] = move.To
		}
	}
	for topic, count := range b.read {
		b.metrics.records.WithLabelValues(topic).Add(float64(count))
	}
	for cause, count := range b.rejected {
		b.metrics.rejects.WithLabelValues(string(cause)).Add(float64(count))
	}
}
