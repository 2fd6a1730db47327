package scorer

import (
	"time"

	"termrisk/internal/loop"
)

// circumstances is what decides whether a run is held.
type circumstances struct {
	appended   int64
	model      string
	gaps       int
	tenMinutes int64 // the time, coarsely: a term may come within 30 days
}

// retry says when held runs are tried again: once something has changed and input has paused, so
// that a roster which is still arriving is not scored the moment that it passes half.
type retry struct {
	input      loop.Debounce[circumstances]
	triedUnder circumstances
	tried      map[string]bool // requests, under triedUnder
}

// due reports whether the held requests that are not in tried should be tried now.
func (r *retry) due(present circumstances, now time.Time, anyPending bool) bool {
	r.input.Observe(present, now)
	if !anyPending || present == r.triedUnder {
		r.input.Stop()
		return true
	}
	if !r.input.Wait(now) {
		return false
	}
	r.triedUnder, r.tried = present, nil
	return true
}

func (r *retry) noteTried(request string) {
	if r.tried == nil {
		r.tried = map[string]bool{}
	}
	r.tried[request] = true
}
