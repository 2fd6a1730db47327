package testbed

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/app"
	"termrisk/internal/loop"
	"termrisk/state"
)

// Now reads the bed's fake clock. It starts two hours ago, since brokers refuse timestamps from the
// future, and so that it never crosses those of the records that a test sends.
func (b *Bed) Now() time.Time { return time.Unix(0, b.clock.Load()) }

// SetClock moves the fake clock, and the embedded Redis's with it.
func (b *Bed) SetClock(now time.Time) {
	b.clock.Store(now.UnixNano())
	if b.Embedded != nil {
		b.Embedded.Redis.SetTime(now)
	}
}

// steppedReplica is a replica whose loops the bed calls itself.
type steppedReplica struct {
	steps       []loop.Step
	maintenance loop.Step
	maintaining atomic.Bool
	running     sync.WaitGroup
}

// ServeStepped starts a replica on the fake clock. It works only during Advance, or while the bed waits
// for it, so a test need not sit through its timeouts.
func (b *Bed) ServeStepped(o app.Options) *Replica {
	b.t.Helper()
	b.SetClock(b.Now())
	o.Name, o.Now = state.NewToken(), b.Now
	replica := b.NewReplica(o)
	stepped := &steppedReplica{}
	var err error
	stepped.steps, stepped.maintenance, err = replica.Steps(b.t.Context())
	require.NoError(b.t, err)
	b.stepped = append(b.stepped, stepped)
	b.t.Cleanup(stepped.running.Wait) // the test's context has ended by then

	stop := func() {
		b.stepped = slices.DeleteFunc(b.stepped, func(other *steppedReplica) bool { return other == stepped })
		replica.Leave(b.t.Context())
	}
	return &Replica{Deployment: replica.Deployment, Stop: stop}
}

// Advance moves the fake clock on, and has each stepped replica take each of its steps once a second.
func (b *Bed) Advance(length time.Duration) {
	for range length / time.Second {
		b.SetClock(b.Now().Add(time.Second))
		for _, replica := range b.stepped {
			replica.step(b.t.Context())
		}
	}
}

func (r *steppedReplica) step(ctx context.Context) {
	for _, step := range r.steps {
		_, _ = step(ctx) // a loop would log it and go on
	}
	if r.maintaining.CompareAndSwap(false, true) {
		r.running.Go(func() {
			defer r.maintaining.Store(false)
			_, _ = r.maintenance(ctx) // it logs its own failures
		})
	}
}

// Until waits for a condition, and keeps the stepped replicas working meanwhile.
func (b *Bed) Until(condition func() bool) {
	b.t.Helper()
	require.True(b.t, b.poll(condition), "still not so after %s", Patience)
}

// poll is Until, but only reports whether the condition came true.
func (b *Bed) poll(condition func() bool) bool {
	for deadline := time.Now().Add(Patience); !condition(); {
		if time.Now().After(deadline) {
			return false
		}
		if len(b.stepped) > 0 {
			b.Advance(time.Second)
		}
		time.Sleep(10 * time.Millisecond)
	}
	return true
}
