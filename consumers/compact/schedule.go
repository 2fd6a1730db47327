package compact

import (
	"time"

	"termrisk/consumers/journal"
	"termrisk/state"
	"termrisk/state/codec/roster"
)

// job is a kind of work on one shard.
type job int

const (
	noJob       job = iota
	mergeUrgent     // only the students whose scores can move now
	mergeAll
	remakePages
	movePeople // carry out the journal's merges
)

// A merge rewrites the ledger of every student that it touches, so it pays to let facts gather, unless
// they can move a flag or someone is waiting.
const (
	// LongestDelay is how long a fact may wait in an inbox.
	LongestDelay = 30 * time.Second
	mergeAtBytes = 16 << 20 // about two million facts, which take 120 MB unpacked
	quietAfter   = 300 * time.Millisecond
	backlogEnds  = time.Second
)

// shardWatch is where a shard stands, and when that last changed.
type shardWatch struct {
	meta    state.Meta
	summary *roster.Summary

	grewAt, behindAt, waitingSince time.Time
}

func (w *shardWatch) update(meta *state.Meta, now time.Time) {
	before := &w.meta
	if meta.Appended != before.Appended {
		w.grewAt = now
	}
	if meta.Behind != before.Behind {
		w.behindAt = now
	}
	if meta.Merged >= before.Appended || meta.Trimmed != before.Trimmed {
		w.waitingSince = now
	}
	w.meta = *meta
}

func (w *shardWatch) hasUnmerged() bool { return w.meta.Merged < w.meta.Appended }

// due returns the job that the shard needs now.
func (w *shardWatch) due(view *journal.View, rulesHash string, allMovable bool, now time.Time) job {
	meta := &w.meta
	switch {
	case !w.summary.Serves(rulesHash, view.EarliestScorable()):
		return remakePages
	case w.summary.PeopleEntries != view.PeopleEntries && allMovable:
		return movePeople
	case !w.hasUnmerged():
	case meta.Wanted > meta.Merged, meta.InboxBytes >= mergeAtBytes, now.Sub(w.waitingSince) >= LongestDelay:
		return mergeAll
	case now.Sub(w.behindAt) < backlogEnds:
		return noJob
	case meta.Urgent > meta.Seen:
		return mergeUrgent
	case now.Sub(w.grewAt) >= quietAfter:
		return mergeAll
	}
	holdsPastTerms := w.summary.Floor < view.EarliestScorable() && meta.Version != ""
	if holdsPastTerms && !view.RunInProgress() { // drop their rows once the boundary no longer needs the cores
		return mergeAll
	}
	return noJob
}
