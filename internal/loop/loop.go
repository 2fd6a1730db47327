// Package loop runs the parts of a replica. Each part is a Step: a function that does what can be done
// now, may fail anywhere, and is simply called again. A Runner repeats steps, a Wakeup cuts their
// pauses short, and Health remembers how each last went.
package loop

import (
	"context"
	"time"

	"go.uber.org/zap"
)

// Step does what can be done now, and says how long to wait before the next.
type Step func(context.Context) (Pause, error)

// Pause is a wait between steps. A wakeup cuts it short, unless it is uninterruptible.
type Pause struct {
	Length          time.Duration
	Uninterruptible bool
}

// The usual pauses.
var (
	Now  = Pause{}
	Soon = Pause{Length: 50 * time.Millisecond}
	Idle = Pause{Length: time.Second}
)

// Fixed returns a pause that no wakeup cuts short.
func Fixed(length time.Duration) Pause { return Pause{Length: length, Uninterruptible: true} }

// Runner repeats steps. It is safe for concurrent use.
type Runner struct {
	Log    *zap.Logger
	Wakeup *Wakeup
	Health *Health
	// IsContention tells the errors that are ordinary among replicas, and call only for a short wait.
	IsContention func(error) bool
	// CountFailure is called for every other error.
	CountFailure func()
}

// Run repeats a step until the context ends, backing off while it fails.
func (r *Runner) Run(ctx context.Context, name string, step Step) {
	const firstBackoff, lastBackoff = 20 * time.Millisecond, 2 * time.Second
	defer r.Health.forget(name)
	log := failureLog{log: r.Log.With(zap.String("part", name))}
	backoff := firstBackoff
	for ctx.Err() == nil {
		woken := r.Wakeup.next() // before the step, so that no news during it is missed
		pause, err := step(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			log.succeeded()
			r.Health.report(name, nil)
		case r.IsContention(err):
			r.Health.report(name, nil)
		default:
			log.failed(err)
			r.CountFailure()
			r.Health.report(name, err)
		}
		if err == nil {
			backoff = firstBackoff
		} else {
			pause = Fixed(backoff)
			backoff = min(2*backoff, lastBackoff)
		}
		pause.wait(ctx, woken)
	}
}

func (p Pause) wait(ctx context.Context, woken <-chan struct{}) {
	if p.Length == 0 {
		return
	}
	if p.Uninterruptible {
		woken = nil
	}
	select {
	case <-ctx.Done():
	case <-woken:
	case <-time.After(p.Length):
	}
}

// Sleep waits for a while, or until the context ends.
func Sleep(ctx context.Context, length time.Duration) error {
	Fixed(length).wait(ctx, nil)
	return ctx.Err()
}

// failureLog keeps an outage from flooding the log.
type failureLog struct {
	log      *zap.Logger
	loggedAt time.Time // zero while all is well
}

func (l *failureLog) failed(err error) {
	const logEvery = 30 * time.Second
	if time.Since(l.loggedAt) > logEvery {
		l.loggedAt = time.Now()
		l.log.Warn("failing; will keep trying", zap.Error(err))
	}
}

func (l *failureLog) succeeded() {
	if !l.loggedAt.IsZero() {
		l.log.Info("working again")
	}
	l.loggedAt = time.Time{}
}
