package consumers

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// Errand is slow work that runs beside the scorer, on its replica, while input is quiet. It is called
// every few seconds, so it must cost nothing when it has nothing to do. Its context ends with the tenure.
type Errand func(ctx context.Context, lull Lull) error

// Lull is a quiet spell.
type Lull struct {
	// Tenure changes with the scorer, and whenever Redis has lost writes.
	Tenure int64
	// Input counts the records that the state has taken.
	Input int64

	since, seenAt time.Time
}

// upkeep is where the scorer and the errands meet. Neither ever waits for a lock of the other's.
type upkeep struct {
	errands   []Errand
	lull      atomic.Pointer[Lull] // nil while the scorer is busy
	tenure    atomic.Pointer[tenure]
	tenures   atomic.Int64
	scorecard atomic.Pointer[handover]
}

type handover struct {
	*journal.Scorecard
	tenure int64
}

// AddErrand adds work to a service that is not running yet.
func (s *Service) AddErrand(errand Errand) { s.upkeep.errands = append(s.upkeep.errands, errand) }

// AddMetrics adds to what /metrics shows.
func (s *Service) AddMetrics(collector prometheus.Collector) {
	s.metrics.registry.MustRegister(collector)
}

// noteLull is the scorer's part. It reads nothing that its step has not read.
func (t *tenure) noteLull(metas *state.Metas) {
	u, view := &t.upkeep, t.Journal.View()
	if u.tenure.Swap(t) != t {
		u.tenures.Add(1)
	}
	lull := &Lull{Tenure: u.tenures.Load(), since: t.now(), seenAt: t.now()}
	busy := !t.recovered || t.attempt != nil || view.Run != view.Open
	for shard := range metas {
		lull.Input += metas[shard].Appended
		busy = busy || metas[shard].Merged < metas[shard].Appended
	}
	if before := u.lull.Load(); busy {
		lull = nil
	} else if before != nil && before.Tenure == lull.Tenure && before.Input == lull.Input {
		lull.since = before.since
	}
	u.lull.Store(lull)
}

// runErrands is a step. A failed errand is no reason to call the replica unready, so it is only logged.
func (s *Service) runErrands(ctx context.Context) (pause, error) {
	const quietFor, afterFailure = 10 * time.Second, time.Minute
	wait, lull := pause{length: 2 * time.Second, deaf: true}, s.upkeep.lull.Load()
	if s.roll.Load().Holder != s.member {
		s.upkeep.tenure.Store(nil) // which would keep every student's standing in memory
		return wait, nil
	}
	if lull == nil || s.now().Sub(lull.since) < quietFor || s.now().Sub(lull.seenAt) > presence {
		return wait, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Minute)
	defer cancel()
	go func() {
		for kafkaio.Sleep(ctx, time.Second) == nil {
			if s.roll.Load().Holder != s.member || s.upkeep.tenures.Load() != lull.Tenure {
				cancel()
			}
		}
	}()
	for _, errand := range s.upkeep.errands {
		if err := errand(ctx, *lull); err != nil && ctx.Err() != context.Canceled {
			s.log.Warn("background work failed, and will be tried again", zap.Error(err))
			s.metrics.failures.Inc()
			wait.length = afterFailure
		}
	}
	return wait, nil
}

// PublishScorecard hands a scorecard to the scorer, and waits until it is in the journal. It is
// dropped if the tenure has ended, since the state that it was measured on may have been half lost.
func (s *Service) PublishScorecard(ctx context.Context, lull Lull, card *journal.Scorecard) error {
	s.upkeep.scorecard.Store(&handover{card, lull.Tenure})
	s.bell.ring()
	for s.Journal.View().ScorecardOf(card.Run) == nil {
		if err := kafkaio.Sleep(ctx, soon.length); err != nil {
			return err
		}
	}
	return nil
}

// publishScorecard publishes and then journals, as answer does, so that a crash in between repeats neither.
func (t *tenure) publishScorecard(ctx context.Context) error {
	card := t.upkeep.scorecard.Swap(nil)
	if card == nil || card.tenure != t.upkeep.tenures.Load() || t.Journal.View().ScorecardOf(card.Run) != nil {
		return nil
	}
	if _, err := t.desk.Shards().Metas(ctx); err != nil { // the fences must have held until after the measuring
		return err
	}
	if id := card.ID(); !t.said.runs[id] {
		m, w := &kafkaio.Message{Time: t.now().UnixNano()}, t.post.writer(0)
		(&events.Run{ID: id, Term: card.Term, Status: journal.Measured, Time: events.FormatTime(t.now())}).Encode(m, t.Config.Namespace)
		m.Value = card.Record
		w.Add(t.Config.Topics.Runs, m)
		if err := w.Flush(ctx); err != nil {
			return err
		}
		t.said.runs[id] = true
	}
	t.log.Info("run measured", zap.String("term", card.Term))
	return t.journal(ctx, journal.Entry{Scorecard: card.Scorecard})
}
