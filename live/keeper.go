package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers"
	"termrisk/consumers/journal"
	"termrisk/state"
)

// keeper decides when runs are measured and students expire. Deciding reads only memory.
type keeper struct {
	*Reader
	service *consumers.Service
	log     *zap.Logger

	unsettled, swept attempt
}

// attempt is the circumstances of some work that is not worth repeating until they change.
type attempt struct {
	run  *journal.Run
	lull consumers.Lull
	at   time.Time
}

// stale reports whether there has been a run or a recovery since, or new input and some time.
func (a attempt) stale(view *journal.View, lull consumers.Lull, after time.Duration) bool {
	return a.run == nil || a.run.Request != view.Run.Request || a.lull.Tenure != lull.Tenure || a.lull.Input != lull.Input && time.Since(a.at) > after
}

// Attach gives a service its scorecards and its retention, and returns a reader on its connection.
func Attach(service *consumers.Service, log *zap.Logger) (*Reader, error) {
	if _, err := WholeFrom(service.Config); err != nil {
		return nil, err
	}
	k := &keeper{Reader: NewReader(service.Deployment), service: service, log: log}
	service.AddErrand(k.measureRuns)
	service.AddErrand(k.expire)
	service.AddMetrics(scorecardMetrics{service.Journal})
	return k.Reader, nil
}

// level reports whether the state has everything that Kafka has.
func (k *keeper) level(ctx context.Context) (bool, error) {
	status, err := k.Status(ctx)
	return err == nil && status.Lag == 0 && len(status.Gaps) == 0, err
}

func (k *keeper) measureRuns(ctx context.Context, lull consumers.Lull) error {
	view := k.Journal.View()
	runs := k.unmeasured(view, time.Now())
	if len(runs) == 0 || !k.unsettled.stale(view, lull, 10*time.Minute) {
		return nil
	}
	if level, err := k.level(ctx); !level {
		return err
	}
	for _, run := range runs {
		card, err := k.measure(ctx, view, run, time.Now())
		if errors.Is(err, errUnsettled) {
			k.unsettled = attempt{view.Run, lull, time.Now()}
			continue
		} else if err == nil {
			err = k.service.PublishScorecard(ctx, lull, card)
		}
		if err != nil {
			return fmt.Errorf("measuring the run of %s: %w", run.Term, err)
		}
	}
	return nil
}

func (k *keeper) expire(ctx context.Context, lull consumers.Lull) error {
	view := k.Journal.View()
	if k.horizon(view, time.Now()) == 0 || !k.swept.stale(view, lull, 24*time.Hour) {
		return nil
	}
	if level, err := k.level(ctx); !level {
		return err
	}
	students, err := k.Expire(ctx, time.Now())
	if students > 0 {
		k.log.Info("students expired", zap.Int("students", students))
	}
	if errors.Is(err, state.ErrConflict) { // input has come; the next lull will do
		return nil
	} else if err == nil {
		k.swept = attempt{view.Run, lull, time.Now()}
	}
	return err
}
