package maintenance

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers/compact"
	"termrisk/consumers/journal"
	"termrisk/consumers/scorer"
	"termrisk/state"
)

// ExpireStudents applies retention after each run and takeover, and at most daily otherwise.
type ExpireStudents struct {
	Journal   *journal.Journal
	Retention *compact.Retention
	// IsCaughtUp reports whether the state has everything that Kafka has.
	IsCaughtUp func(context.Context) (bool, error)
	Log        *zap.Logger
	Now        func() time.Time

	finished attempt
}

// Run is its Job.
func (e *ExpireStudents) Run(ctx context.Context, idle scorer.Idle) error {
	view := e.Journal.View()
	present := attempt{run: view.LatestRun, idle: idle, at: e.Now()}
	if !e.Retention.Applies(view, present.at) || !e.finished.isOutdatedBy(present, 24*time.Hour) {
		return nil
	}
	if caughtUp, err := e.IsCaughtUp(ctx); !caughtUp {
		return err
	}
	students, err := e.Retention.Expire(ctx, e.Now())
	if students > 0 {
		e.Log.Info("students expired", zap.Int("students", students))
	}
	if errors.Is(err, state.ErrConflict) { // input has come; the next idle time will do
		return nil
	}
	if err == nil {
		e.finished = present.endedAt(e.Now())
	}
	return err
}
