package maintenance

import (
	"time"

	"termrisk/consumers/journal"
	"termrisk/consumers/scorer"
)

// attempt is the circumstances of some work that is not worth repeating until they change.
type attempt struct {
	run  *journal.Run
	idle scorer.Idle
	at   time.Time
}

func (a attempt) endedAt(now time.Time) attempt {
	a.at = now
	return a
}

// isOutdatedBy reports whether there has been a run or a recovery since, or new input and some time.
func (a attempt) isOutdatedBy(present attempt, after time.Duration) bool {
	if a.run == nil || a.run.Request != present.run.Request || a.idle.Leadership != present.idle.Leadership {
		return true
	}
	return a.idle.Input != present.idle.Input && present.at.Sub(a.at) > after
}
