package consumers

import (
	"context"
	"slices"
	"strings"
	"time"

	"termrisk/consumers/journal"
	"termrisk/scoring"
	"termrisk/state"
)

// nextRequest answers the requests that change nothing, and returns the first that is due to be
// tried, if any. A held request never stands in the way of a later one.
func (t *tenure) nextRequest(ctx context.Context, metas *state.Metas) (*journal.Command, error) {
	view, calendar, open := t.Journal.View(), t.Config.Rules.Calendar, t.openTerm()
	retryDue := t.retry.due(t.circumstances(metas), t.now(), len(view.Pending) > 0)
	var moot []journal.Entry
	var next *journal.Command
	for i, request := range view.Pending {
		term, held := calendar.Find(request.Term), view.Answers[request.ID()] != nil
		superseded := held && slices.ContainsFunc(view.Pending[i+1:], func(later *journal.Command) bool { return later.Term == request.Term })
		// A request that is far ahead of its term, and that another has overtaken, was a slip of the keyboard.
		tooEarly := view.Overtaken[request.ID()] && strings.Contains(view.Answers[request.ID()].Run.ID, string(scoring.TooEarly))
		if superseded || tooEarly || term < open || term == open && !request.Force || term < calendar.Find(view.Deployed.Floor) {
			moot = append(moot, journal.Entry{Answered: &journal.Answer{Request: request.ID()}})
		} else if !held || retryDue && !t.retry.tried[request.ID()] {
			next = request
			break
		}
	}
	return next, t.journal(ctx, moot...)
}

// circumstances is what a held run's fate depends on.
type circumstances struct {
	appended int64
	model    string
	gaps     int
	minute   int64 // in steps of ten: a term may come within 30 days
}

func (t *tenure) circumstances(metas *state.Metas) circumstances {
	c := circumstances{model: t.Journal.View().Active, gaps: len(t.gaps), minute: t.now().Unix() / 600}
	for shard := range metas {
		c.appended += metas[shard].Appended
	}
	return c
}

// retry says when held runs are tried again: once something has changed and input has paused, so
// that a roster which is still arriving is not scored the moment that it passes half.
type retry struct {
	triedUnder, latest circumstances
	changedAt, since   time.Time
	waiting            bool
	tried              map[string]bool // requests, under triedUnder
}

func (r *retry) due(now circumstances, at time.Time, pending bool) bool {
	const pauseInInput, longestWait = 2 * time.Second, 2 * time.Minute
	if now != r.latest {
		r.latest, r.changedAt = now, at
	}
	if !pending || now == r.triedUnder {
		r.waiting = false
		return true // for any that have not been tried under these circumstances
	}
	if !r.waiting {
		r.waiting, r.since = true, at
	}
	if at.Sub(r.changedAt) < pauseInInput && at.Sub(r.since) < longestWait {
		return false
	}
	r.triedUnder, r.tried, r.waiting = now, nil, false
	return true
}

func (r *retry) noteTried(request string) {
	if r.tried == nil {
		r.tried = map[string]bool{}
	}
	r.tried[request] = true
}
