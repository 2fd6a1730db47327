package scorer

import "time"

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
	latest    circumstances
	changedAt time.Time

	triedUnder circumstances
	tried      map[string]bool // requests, under triedUnder

	waiting      bool // for input to pause
	waitingSince time.Time
}

// due reports whether the held requests that are not in tried should be tried now.
func (r *retry) due(present circumstances, now time.Time, anyPending bool) bool {
	const pauseInInput, longestWait = 2 * time.Second, 2 * time.Minute
	if present != r.latest {
		r.latest, r.changedAt = present, now
	}
	if !anyPending || present == r.triedUnder {
		r.waiting = false
		return true
	}
	if !r.waiting {
		r.waiting, r.waitingSince = true, now
	}
	if now.Sub(r.changedAt) < pauseInInput && now.Sub(r.waitingSince) < longestWait {
		return false
	}
	r.triedUnder, r.tried = present, nil
	r.waiting = false
	return true
}

func (r *retry) noteTried(request string) {
	if r.tried == nil {
		r.tried = map[string]bool{}
	}
	r.tried[request] = true
}
