package ingest

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/messages"
	"termrisk/student"
)

// batch sorts one fetch's records by shard. Shards may stand at different offsets after a failure,
// so each takes only the records from its own offset on.
type batch struct {
	names   *student.Names
	facts   *ledger.Batch
	parts   [ledger.Shards]state.Append
	rejects [ledger.Shards]messages.Batch
	emit    func([]byte, []student.Fact) // addFacts, bound once

	view      *journal.View
	offsets   *state.Offsets
	epochs    *state.Epochs
	overLimit map[string]bool

	recordCount, rejectCount int
	recordsByTopic           map[string]int
	rejectsByCause           map[student.Cause]int
	unread                   int64 // records that Kafka has beyond these

	// The partition whose records are being added.
	partition        kafkaio.Partition
	starts           [ledger.Shards]int64
	partitionRecords int
	compacted        compacted
	message          *kafkaio.Message
	rejectMessage    kafkaio.Message
}

func newBatch(names *student.Names) *batch {
	b := &batch{names: names, facts: ledger.NewBatch(names), recordsByTopic: map[string]int{}, rejectsByCause: map[student.Cause]int{}}
	b.emit = b.addFacts
	return b
}

// reset empties the batch, and keeps its memory.
func (b *batch) reset(view *journal.View, offsets *state.Offsets, epochs *state.Epochs, overLimit map[string]bool) {
	const namesWorthKeeping = 50_000
	for shard := range b.parts {
		part := &b.parts[shard]
		entry, _ := b.facts.Take(part.Entry[:0], shard) // what a failed batch left
		*part = state.Append{Moves: part.Moves[:0], Entry: entry[:0]}
		b.rejects[shard] = b.rejects[shard][:0]
	}
	if b.names.Len() > namesWorthKeeping {
		b.names.Reset()
	}
	b.view, b.offsets, b.epochs, b.overLimit = view, offsets, epochs, overLimit
	b.recordCount, b.rejectCount, b.unread = 0, 0, 0
	clear(b.recordsByTopic)
	clear(b.rejectsByCause)
}

// addInstructions puts in what each shard has not had of the control topic and the journal.
func (b *batch) addInstructions() {
	for _, p := range b.view.Instructions.Partitions() {
		b.beginPartition(p)
		end := b.view.Instructions[p]
		if b.offsets.Applied(p.Key()) < end {
			b.rejectBadCommands()
			b.addPurges()
		}
		for shard, start := range b.starts {
			b.noteGap(shard, start, b.view.ControlStart[p])
			b.move(shard, b.view.Positions[p].MovedTo(end)) // even if it stays, so that a consumer which has not seen an erasure is refused
		}
	}
}

func (b *batch) rejectBadCommands() {
	for _, c := range b.view.Commands {
		if c.Partition == b.partition && c.Problem != nil {
			b.reject(c.Offset, c.Problem)
		}
	}
}

func (b *batch) addPurges() {
	for _, purge := range b.view.Purges {
		id := []byte(purge.Student)
		shard := ledger.ShardOf(id)
		if purge.Partition == b.partition && purge.Offset >= b.starts[shard] {
			b.facts.Add(shard, id, []student.Fact{{Kind: student.KindErasure}})
			b.parts[shard].Urgency = state.Erases
		}
	}
}

// beginPartition names the partition that the next records come from.
func (b *batch) beginPartition(p kafkaio.Partition) {
	b.partition = p
	b.partitionRecords = 0
	b.compacted = compacted{}
	key := p.Key()
	for shard := range b.starts {
		b.starts[shard] = b.offsets[shard][key]
	}
}

// errBatchFull ends a batch before b.message. A fetch's size alone does not bound one: records can compress a hundredfold.
var errBatchFull = errors.New("the batch is full")

func (b *batch) add(ctx context.Context, decoder events.Decoder, m *kafkaio.Message) error {
	const mostRecords, mostRejects = 1_000_000, 50_000
	b.message = m
	if b.recordCount >= mostRecords || b.rejectCount >= mostRejects {
		return errBatchFull
	}
	b.partitionRecords++
	b.recordCount++
	if b.view.IsDiscarded(b.partition, m) {
		return nil
	}
	err := decoder.Decode(ctx, m, b.emit)
	if err == nil {
		return nil
	}
	problem, isBadRecord := errors.AsType[*events.Problem](err)
	if !isBadRecord {
		return err
	}
	b.reject(m.Offset, problem)
	return nil
}

var tooManyFacts = &events.Problem{Cause: student.OverLimit, What: fmt.Sprintf("is about a student who already has %d facts", student.MaxFacts)}

// addFacts keeps a record under the id that it was sent with and, if that is an old id, under the present
// one too. Each shard can then lose its writes by itself, and the move of the facts is simply made again.
func (b *batch) addFacts(id []byte, facts []student.Fact) {
	if b.message.Missing > 0 {
		b.compacted.note(b.message, id)
	}
	if len(facts) == 0 || b.view.IsErasedAt(id, b.message.Time) {
		return
	}
	owner := id
	present := b.view.MergedInto(id)
	if present != "" {
		owner = []byte(present)
	}
	if b.overLimit[string(owner)] && facts[0].Kind.Feed() != student.Enrolment { // enrolment is bounded by the calendar
		b.reject(b.message.Offset, tooManyFacts)
		return
	}
	b.addUnder(id, facts)
	if present != "" {
		student.MarkSentAs(facts, b.names.Intern(id))
		b.addUnder(owner, facts)
	}
}

func (b *batch) addUnder(id []byte, facts []student.Fact) {
	shard := ledger.ShardOf(id)
	if b.message.Offset < b.starts[shard] {
		return
	}
	b.facts.Add(shard, id, facts)
	if part := &b.parts[shard]; part.Urgency == state.CanWait && b.view.CanMoveScore(facts) {
		part.Urgency = state.MovesNow
	}
}

// reject keeps a partition's rejects in one shard, and so in order.
func (b *batch) reject(offset int64, problem *events.Problem) {
	p := b.partition
	shard := int((crc32.ChecksumIEEE([]byte(p.Topic)) + uint32(p.Index)) % ledger.Shards)
	if offset < b.starts[shard] {
		return
	}
	reject := events.Reject{Topic: p.Topic, TopicID: p.TopicID, Partition: p.Index, Offset: offset, Cause: problem.Cause, Error: problem.Error()}
	reject.Encode(&b.rejectMessage)
	b.rejects[shard].Add(&b.rejectMessage)
	b.parts[shard].Rejected++
	b.rejectsByCause[problem.Cause]++
	b.rejectCount++
}

// endPartition moves every shard past what was read.
func (b *batch) endPartition(f *kafkaio.Fetched, next int64) {
	for shard, start := range b.starts {
		if b.compacted.hasLostFacts() && start < next {
			gap := journal.Gap{Partition: b.partition, From: f.From, To: next, Cause: journal.Compacted, Missing: b.compacted.byStudent}
			b.parts[shard].Gaps = append(b.parts[shard].Gaps, gap.Encode())
		}
		b.move(shard, b.position(shard).After(f, next))
	}
	b.unread += max(0, f.Stable-next)
	b.recordsByTopic[b.partition.Topic] += b.partitionRecords
}

// skipTo moves shards to where the partition can be read again: on if records have expired, or back if
// the log was cut. The scorer stops until an operator accepts the gap.
func (b *batch) skipTo(to int64, back bool) {
	for shard, start := range b.starts {
		if back {
			rewind(&b.parts[shard], b.partition, b.position(shard), to)
		} else if start < to {
			b.noteGap(shard, start, to)
			b.move(shard, kafkaio.Position{Offset: to})
		}
	}
}

func (b *batch) noteGap(shard int, from, to int64) {
	if from < to {
		gap := journal.Gap{Partition: b.partition, From: from, To: to}
		b.parts[shard].Gaps = append(b.parts[shard].Gaps, gap.Encode())
	}
}

// position is where a shard stands in the partition whose records are being added.
func (b *batch) position(shard int) kafkaio.Position {
	return kafkaio.NewPosition(b.starts[shard], b.epochs[shard][b.partition.Key()])
}

func (b *batch) move(shard int, to kafkaio.Position) {
	move := state.Move{Source: b.partition.Key(), From: b.starts[shard], To: to.Offset, Epochs: to.Epochs()}
	b.parts[shard].Moves = append(b.parts[shard].Moves, move)
}

// finish returns each shard's part, ready to be appended.
func (b *batch) finish() *[ledger.Shards]state.Append {
	const backlog = 20_000 // records; less is caught up with in a moment
	for shard := range b.parts {
		part := &b.parts[shard]
		if records := b.facts.Records(shard); records > 0 {
			part.Entry, part.Records = b.facts.Take(state.AppendEntryHead(part.Entry, records), shard)
		}
		part.Rejects = b.rejects[shard].Pack()
		part.Behind = b.unread > backlog
	}
	return &b.parts
}

// advanceOffsets notes that Redis has taken the batch.
func (b *batch) advanceOffsets() {
	for shard := range b.parts {
		for _, move := range b.parts[shard].Moves {
			b.offsets[shard][move.Source] = move.To
			b.epochs[shard][move.Source] = move.Epochs
		}
	}
}
