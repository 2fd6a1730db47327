package outbox

import (
	"context"

	"termrisk/internal/kafkaio"
	"termrisk/state/codec/ledger"
)

// strayScore is a score in a partition that is no longer its key's, since partitions were added. No later
// score or tombstone would ever replace it.
type strayScore struct {
	student   string
	partition int32
}

func (r *outputReader) noteStray(s *Student, partition int32, m *kafkaio.Message) {
	r.strays[strayScore{student: string(m.Key), partition: partition}] = m.Value != nil
	if m.Value == nil {
		r.strayRemovedAt[s] = m.Time
	}
}

// removeStrays sends their tombstones. A subscriber takes those for the end of the student's score, so each
// student's present one is then sent again.
func (p *Publisher) removeStrays(ctx context.Context, r *outputReader) error {
	w := p.producer.writer(0)
	for stray, isThere := range r.strays {
		if isThere {
			w.AddTo(p.topics.Scores, stray.partition, &kafkaio.Message{Key: []byte(stray.student), Time: p.now().UnixNano()})
			p.Student(ledger.PageOf(stray.student), stray.student).scoreDigest = 0
		}
	}
	for s, removedAt := range r.strayRemovedAt {
		if removedAt >= s.ScoredAt { // by a scorer that may have got no further
			s.scoreDigest = 0
		}
	}
	return w.Flush(ctx)
}
