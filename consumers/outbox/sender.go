package outbox

import (
	"context"
	"math"
	"time"
	"unique"

	"github.com/zeebo/xxh3"

	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/state/codec/messages"
)

// Sender publishes the changes and scores of some pages, for one goroutine. Between Begin and Commit
// it takes a page at a time, each followed by EndPage.
type Sender struct {
	publisher *Publisher
	writer    *kafkaio.Writer

	began         time.Time
	beganText     string
	change, score kafkaio.Message
	changes       messages.Batch
	flags         map[int][]byte // of the pages whose stored flags must change
	pageChanged   bool
}

// NewSender returns a sender. Those that work at the same time need different numbers.
func (p *Publisher) NewSender(number int) *Sender {
	return &Sender{publisher: p, writer: p.producer.writer(number)}
}

// Begin starts a batch, whose records all carry this time.
func (s *Sender) Begin(now time.Time) {
	s.began = now
	s.beganText = events.FormatTime(now)
	s.change.Time = now.UnixNano()
	s.score.Time = now.UnixNano()
	s.changes = s.changes[:0]
	s.flags = map[int][]byte{}
}

// AddChange dates a change of a student's flag, and adds it.
func (s *Sender) AddChange(student *Student, change *events.Change, atBoundary bool) {
	p := s.publisher
	change.Time = s.beganText
	change.Encode(&s.change, p.namespace)
	s.changes.Add(&s.change)
	s.writer.Add(p.topics.Changes, &s.change)
	p.setFlag(student, change.To)
	p.countRunChange(change.To)
	if !atBoundary && !IsUrgent(change.Cause, change.Standing) {
		p.noteCorrection(change.Student, s.began)
	}
	s.pageChanged = true
}

// digestOf leaves a score's reasons out, so that they need not be worked out to find that nothing is new.
func digestOf(record []byte) uint64 { return xxh3.Hash(events.WithoutReasons(record)) }

// Has reports whether subscribers have a record of risk.scores already.
func (s *Student) Has(record []byte) bool { return s.HasScore && digestOf(record) == s.scoreDigest }

// AddScore adds a student's record for risk.scores.
func (s *Sender) AddScore(student *Student, score scoring.Score, record []byte) {
	s.score.Key = append(s.score.Key[:0], score.Student...)
	s.score.Value = record
	s.writer.Add(s.publisher.topics.Scores, &s.score)
	student.HasScore = true
	student.Hazard = score.Hazard
	student.ScoredAt = s.score.Time
	student.scoreDigest = digestOf(record)
	if student.Group != score.Group {
		student.Group = unique.Make(score.Group).Value() // a copy, which does not keep the page alive
	}
}

// Remove takes back the score of a student who is off the roster and whose flag is cleared. Only their
// sequence is remembered and, if they were ever erased, it is stored without their id.
func (s *Sender) Remove(page int, id string, everErased bool) {
	student := s.publisher.pages[page][id]
	if student.HasScore {
		s.writer.Add(s.publisher.topics.Scores, &kafkaio.Message{Key: []byte(id), Time: s.score.Time})
	}
	*student = Student{Flag: student.Flag, Hazard: math.NaN()}
	if everErased || !student.Flag.EverRaised() {
		s.pageChanged = s.pageChanged || student.Flag.EverRaised()
		s.publisher.keepOnlySequence(page, id)
	}
}

// EndPage follows the last addition for a page's students.
func (s *Sender) EndPage(page int) {
	if s.pageChanged {
		s.flags[page] = s.publisher.packFlags(page)
	}
	s.pageChanged = false
}

// Commit stores the batch's changes in the outbox together with the flags, and then sends everything.
func (s *Sender) Commit(ctx context.Context) error {
	p := s.publisher
	write := state.Write{Flags: s.flags}
	if len(s.changes) > 0 {
		write.ToSend = map[string][]byte{batchName(s.began): s.changes.Pack()}
	}
	if len(write.Flags) > 0 {
		if err := p.producer.store(ctx, write); err != nil {
			return err
		}
	}
	// If Redis loses the outbox, a change is made again from the score before it, so that must still stand.
	if err := s.writer.FlushTopic(ctx, p.topics.Changes); err != nil {
		return err
	}
	if err := s.writer.Flush(ctx); err != nil {
		return err
	}
	p.sentMutex.Lock()
	defer p.sentMutex.Unlock()
	for name := range write.ToSend {
		p.sent = append(p.sent, name)
	}
	return nil
}
