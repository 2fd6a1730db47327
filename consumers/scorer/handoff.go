package scorer

import (
	"context"
	"sync/atomic"
	"time"

	"termrisk/consumers/journal"
	"termrisk/internal/loop"
	"termrisk/state"
)

// Idle is a time in which the scorer has had nothing to do.
type Idle struct {
	// Leadership changes whenever the scorer starts afresh, as it does if Redis has lost writes.
	Leadership int64
	// Input counts the records that the state has taken.
	Input int64
	// Since is when it began, and SeenAt when the scorer last confirmed it.
	Since, SeenAt time.Time
}

// handoff is where the scorer meets slow work on other goroutines. Neither waits for a lock of the other's.
type handoff struct {
	leaderships atomic.Int64
	idle        atomic.Pointer[Idle] // nil while the scorer is busy
	scorecard   atomic.Pointer[measured]
}

type measured struct {
	card       *journal.Scorecard
	leadership int64
}

// Idle returns the present idle time, or nil. It is safe for concurrent use.
func (s *Scorer) Idle() *Idle { return s.handoff.idle.Load() }

// StillLeads reports whether the leadership of an idle time goes on. It is safe for concurrent use.
func (s *Scorer) StillLeads(idle Idle) bool {
	return s.IsLeader() && s.handoff.leaderships.Load() == idle.Leadership
}

// PublishScorecard hands the scorer a scorecard that was measured in an idle time, and waits until it is
// in the journal. It is dropped if that leadership has ended, since the state may have been half lost.
func (s *Scorer) PublishScorecard(ctx context.Context, idle Idle, card *journal.Scorecard) error {
	s.handoff.scorecard.Store(&measured{card: card, leadership: idle.Leadership})
	s.Wake()
	for s.Journal.View().ScorecardOf(card.Run) == nil {
		if err := loop.Sleep(ctx, loop.Soon.Length); err != nil {
			return err
		}
	}
	return nil
}

func (h *handoff) takeScorecard(leadership int64) *journal.Scorecard {
	if m := h.scorecard.Swap(nil); m != nil && m.leadership == leadership {
		return m.card
	}
	return nil
}

func (h *handoff) noteActivity(leadership int64, busy bool, metas *state.Metas, now time.Time) {
	for shard := range metas {
		busy = busy || metas[shard].Merged < metas[shard].Appended
	}
	if busy {
		h.idle.Store(nil)
		return
	}
	idle := &Idle{Leadership: leadership, Input: metas.Appended(), Since: now, SeenAt: now}
	if before := h.idle.Load(); before != nil && before.Leadership == idle.Leadership && before.Input == idle.Input {
		idle.Since = before.Since
	}
	h.idle.Store(idle)
}
