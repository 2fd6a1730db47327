// Package maintenance does slow work beside the scorer, on its replica, once it has been idle for a
// while. A Runner calls each Job in turn: MeasureRuns makes scorecards, and ExpireStudents applies retention.
package maintenance

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers/membership"
	"termrisk/consumers/scorer"
	"termrisk/internal/loop"
)

// Job is called every few seconds, so it must cost nothing when it has nothing to do. Its context ends
// with the scorer's leadership.
type Job func(ctx context.Context, idle scorer.Idle) error

// Runner runs jobs in order.
type Runner struct {
	Jobs         []Job
	Scorer       *scorer.Scorer
	Log          *zap.Logger
	CountFailure func()
	Now          func() time.Time
}

// Step runs the jobs if the scorer is idle. A failed job is no reason to call the replica unready, so
// it is only logged.
func (r *Runner) Step(ctx context.Context) (loop.Pause, error) {
	const usualPause, pauseAfterFailure = 2 * time.Second, time.Minute
	pause := loop.Fixed(usualPause)
	idle := r.Scorer.Idle()
	if idle == nil || !r.longEnough(*idle) || !r.Scorer.StillLeads(*idle) {
		return pause, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Minute)
	defer cancel()
	go func() {
		for loop.Sleep(ctx, time.Second) == nil {
			if !r.Scorer.StillLeads(*idle) {
				cancel()
			}
		}
	}()
	for _, job := range r.Jobs {
		if err := job(ctx, *idle); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
			r.Log.Warn("background work failed, and will be tried again", zap.Error(err))
			r.CountFailure()
			pause = loop.Fixed(pauseAfterFailure)
		}
	}
	return pause, nil
}

func (r *Runner) longEnough(idle scorer.Idle) bool {
	const quietFor = 10 * time.Second
	now := r.Now()
	return now.Sub(idle.Since) >= quietFor && now.Sub(idle.SeenAt) <= membership.TTL
}
