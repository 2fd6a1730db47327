// Package claim keeps two services from publishing under one namespace.
//
// Redis chooses one scorer among the replicas that share it, but knows nothing of a service on another
// Redis, such as a staging copy. So a scorer also needs the Claim in the journal. A newcomer asks for it.
// A holder that is still at work keeps it, and otherwise the newcomer takes it after a delay.
package claim

import (
	"context"
	"errors"
	"time"

	"termrisk/consumers/journal"
)

// ErrLost means that another replica has taken the claim.
var ErrLost = errors.New("another scorer has taken over in the journal")

// Refusal tells an operator why a service that cannot get the claim does nothing.
const Refusal = "another service, on another Redis, is publishing under this namespace, so this one publishes nothing: " +
	"stop one of them, or give a copy its own namespace"

// How long a replica that was refused waits before it asks again. The shortest lets the holder's own successor go first.
const shortestWait, longestWait = 10 * time.Second, 2 * time.Minute

// Options is what a Claim needs.
type Options struct {
	Replica string
	Journal *journal.Journal
	// Delay is how long after asking a replica may take over. A holder must send nothing that long after its last Confirm.
	Delay time.Duration
	// IsLeader asks Redis afresh whether this replica is its scorer.
	IsLeader func(context.Context) (bool, error)
	Now      func() time.Time
}

// Claim is one replica's side of it. Acquire and Abandon are for one goroutine, and the rest is safe for concurrent use.
type Claim struct {
	Options
	askedOf string // the holder, while an answer is awaited or after a refusal
	askedAt time.Time
	wait    time.Duration // 0 unless it was refused
	retryAt time.Time
}

// State is how far Acquire has come.
type State int

// The states.
const (
	Asking State = iota
	Refused
	Held
)

// Acquire takes the next step towards holding the claim, without waiting.
func (c *Claim) Acquire(ctx context.Context) (State, error) {
	view, err := c.Journal.Sync(ctx)
	if err != nil {
		return Asking, err
	}
	if step := c.nextStep(view.Claimants); step != "" {
		c.Abandon() // the write may land even if it fails
		if err := c.write(ctx, step); err != nil {
			return Asking, err
		}
		c.askedOf, c.askedAt = view.Claimants.Holder, c.Now()
	}
	switch {
	case c.IsHeld():
		c.askedAt, c.retryAt, c.wait = time.Time{}, time.Time{}, 0
		return Held, nil
	case c.wait > 0:
		return Refused, nil
	}
	return Asking, nil
}

// nextStep returns the empty step if there is nothing to do now.
func (c *Claim) nextStep(claimants journal.Claimants) journal.ClaimStep {
	now := c.Now()
	switch {
	case claimants.Holder == c.Replica:
		return ""
	case claimants.Asker == c.Replica && !c.askedAt.IsZero():
		if now.Sub(c.askedAt) >= c.Delay {
			return journal.Take
		}
		return ""
	case !c.askedAt.IsZero() && claimants.Holder == c.askedOf: // it has answered
		c.askedAt = time.Time{}
		c.wait = min(max(2*c.wait, shortestWait), longestWait)
		c.retryAt = now.Add(c.wait)
	case c.wait > 0 && claimants.Holder != c.askedOf: // whoever refused has gone
		c.askedOf, c.askedAt = claimants.Holder, time.Time{}
		c.retryAt = now.Add(shortestWait)
	}
	switch {
	case now.Before(c.retryAt):
		return ""
	case claimants.Holder == "":
		return journal.Take
	}
	return journal.Ask
}

// Abandon gives up waiting for an answer, so that the next Acquire asks afresh.
func (c *Claim) Abandon() { c.askedAt = time.Time{} }

// IsHeld reports whether this replica held the claim when the journal was last read.
func (c *Claim) IsHeld() bool { return c.Journal.View().Claimants.Holder == c.Replica }

// Answer keeps the claim if someone has asked for it, and this replica is still its Redis's scorer.
func (c *Claim) Answer(ctx context.Context) error {
	if claimants := c.Journal.View().Claimants; claimants.Holder != c.Replica || claimants.Asker == "" {
		return nil
	}
	if isLeader, err := c.IsLeader(ctx); err != nil || !isLeader {
		return err
	}
	return c.write(ctx, journal.Keep)
}

// Confirm fails unless this replica holds the claim, and nobody can take it within Delay of the call.
func (c *Claim) Confirm(ctx context.Context) error {
	if _, err := c.Journal.Sync(ctx); err != nil {
		return err
	}
	if err := c.Answer(ctx); err != nil {
		return err
	}
	if c.Journal.View().Claimants != (journal.Claimants{Holder: c.Replica}) {
		return ErrLost
	}
	return nil
}

// Release lets the next scorer start at once. Nothing that this one sent may still be on its way.
func (c *Claim) Release(ctx context.Context) error { return c.write(ctx, journal.Release) }

func (c *Claim) write(ctx context.Context, step journal.ClaimStep) error {
	return c.Journal.Write(ctx, journal.Entry{Claim: &journal.Claim{Step: step, Replica: c.Replica}})
}
