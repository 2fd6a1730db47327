package maintenance

import (
	"context"
	"fmt"
	"time"

	"termrisk/consumers/journal"
	"termrisk/consumers/scorer"
)

// Measurer finds out how runs turned out.
type Measurer interface {
	// Unmeasured lists the runs whose outcomes may be settled. It reads only memory.
	Unmeasured(view *journal.View, now time.Time) []*journal.Run
	// Measure returns nil if the run's outcomes are not settled after all.
	Measure(ctx context.Context, view *journal.View, run *journal.Run, now time.Time) (*journal.Scorecard, error)
}

// MeasureRuns publishes a scorecard for each run, once its outcomes are settled.
type MeasureRuns struct {
	Journal  *journal.Journal
	Measurer Measurer
	// IsCaughtUp reports whether the state has everything that Kafka has.
	IsCaughtUp func(context.Context) (bool, error)
	Publish    func(context.Context, scorer.Idle, *journal.Scorecard) error
	Now        func() time.Time

	unsettled attempt // the last that found a run's outcomes unsettled
}

// Run is its Job.
func (m *MeasureRuns) Run(ctx context.Context, idle scorer.Idle) error {
	view := m.Journal.View()
	present := attempt{run: view.LatestRun, idle: idle, at: m.Now()}
	runs := m.Measurer.Unmeasured(view, present.at)
	if len(runs) == 0 || !m.unsettled.isOutdatedBy(present, 10*time.Minute) {
		return nil
	}
	if caughtUp, err := m.IsCaughtUp(ctx); !caughtUp {
		return err
	}
	for _, run := range runs {
		card, err := m.Measurer.Measure(ctx, view, run, m.Now())
		switch {
		case err != nil:
		case card == nil:
			m.unsettled = present.endedAt(m.Now())
		default:
			err = m.Publish(ctx, idle, card)
		}
		if err != nil {
			return fmt.Errorf("measuring the run of %s: %w", run.Term, err)
		}
	}
	return nil
}
