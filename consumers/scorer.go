package consumers

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"termrisk/state"
)

// scorer runs boundaries and corrections and does all the publishing, while this replica holds the
// lease. It has one answer to every failure: drop its tenure, and begin another from what Kafka shows
// that subscribers were told.
type scorer struct {
	*Service
	tenure *tenure
	unsure bool // a request to Kafka may still be in flight
}

func (s *scorer) step(ctx context.Context) (wait pause, err error) {
	if s.roll.Load().Holder != s.member {
		s.end()
		return idle, nil
	}
	if err := s.Journal.View().Run.CheckCalendar(s.Config.Rules.Calendar); err != nil {
		s.end()
		return idle, err
	}
	// On a stop, let the step finish if it can: the next scorer then need not wait.
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(5*time.Second, cancel) })()

	if s.tenure == nil {
		s.tenure, err = s.claim(work)
		s.metrics.scorer.Set(1)
	}
	if err == nil {
		wait, err = s.tenure.step(work)
	}
	if s.unsure = err != nil; errors.Is(err, state.ErrConflict) {
		s.log.Warn("another scorer has been at work, or Redis has lost writes; recovering from Kafka", zap.Error(err))
	}
	if err != nil {
		s.end()
	}
	return wait, err
}

func (s *scorer) end() {
	s.tenure = nil
	s.metrics.scorer.Set(0)
}

// quiet reports whether nothing that this scorer, or one before it, sent can still reach Kafka.
func (s *scorer) quiet() bool { return !s.unsure && s.tenure != nil && s.tenure.said != nil }

// A scorer may send a request for sendWindow after Redis last confirmed its desk. Its successor
// claims the desk and then waits out that window, and a little for the request to land.
const (
	sendWindow = 1500 * time.Millisecond
	graceTime  = sendWindow + 500*time.Millisecond
)

func (s *scorer) claim(ctx context.Context) (*tenure, error) {
	desk, handedOver, err := s.Store.Claim(ctx, s.member)
	if err != nil {
		return nil, err
	}
	view, err := s.Journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	t := &tenure{Service: s.Service, desk: desk, everything: true}
	if !handedOver && view.Deployed != nil {
		t.mayRecallAt = s.now().Add(graceTime)
	}
	return t, nil
}
