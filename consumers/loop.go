package consumers

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// step does what can be done now, and says how long to wait before the next.
type step func(context.Context) (pause, error)

// pause is a wait, which the bell cuts short unless it is deaf.
type pause struct {
	length time.Duration
	deaf   bool
}

const longPoll = time.Second

var (
	idle = pause{length: time.Second}
	soon = pause{length: 50 * time.Millisecond}
)

// loop repeats a step until the context ends, backing off while it fails.
func (s *Service) loop(ctx context.Context, name string, step step) {
	const firstBackoff, lastBackoff, logEvery = 20 * time.Millisecond, 2 * time.Second, 30 * time.Second
	defer s.health.forget(name)
	backoff, logged := firstBackoff, time.Time{}
	for ctx.Err() == nil {
		rung := s.bell.next()
		wait, err := step(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(err, state.ErrConflict), errors.Is(err, state.ErrBacklog): // ordinary among replicas
			wait, backoff = pause{backoff, true}, min(2*backoff, lastBackoff)
			s.health.report(name, nil)
		case err != nil:
			if time.Since(logged) > logEvery {
				logged = time.Now()
				s.log.Warn("failing; will keep trying", zap.String("part", name), zap.Error(err))
			}
			wait, backoff = pause{backoff, true}, min(2*backoff, lastBackoff)
			s.metrics.failures.Inc()
			s.health.report(name, err)
		default:
			if !logged.IsZero() {
				s.log.Info("working again", zap.String("part", name))
			}
			backoff, logged = firstBackoff, time.Time{}
			s.health.report(name, nil)
		}
		wait.take(ctx, rung)
	}
}

func (p pause) take(ctx context.Context, rung <-chan struct{}) {
	if p.length == 0 {
		return
	}
	if p.deaf {
		_ = kafkaio.Sleep(ctx, p.length)
		return
	}
	select {
	case <-ctx.Done():
	case <-rung:
	case <-time.After(p.length):
	}
}

// bell wakes every loop that is waiting.
type bell struct {
	mutex sync.Mutex
	rung  chan struct{}
}

// next returns a channel that the next ring closes.
func (b *bell) next() <-chan struct{} {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.rung == nil {
		b.rung = make(chan struct{})
	}
	return b.rung
}

func (b *bell) ring() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.rung != nil {
		close(b.rung)
		b.rung = nil
	}
}
