package loop

import "time"

// Debounce waits for something to stop changing, such as a count of records, but not for ever. Its zero
// value is ready for use.
type Debounce[T comparable] struct {
	latest       T
	changedAt    time.Time
	waitingSince time.Time // zero while nobody waits
}

// Observe notes the present value.
func (d *Debounce[T]) Observe(present T, now time.Time) {
	if present != d.latest {
		d.latest, d.changedAt = present, now
	}
}

// Wait starts waiting or goes on, and reports whether the wait is over.
func (d *Debounce[T]) Wait(now time.Time) (isOver bool) {
	const pause, longestWait = 2 * time.Second, 2 * time.Minute
	if !d.IsWaiting() {
		d.waitingSince = now
	}
	if now.Sub(d.changedAt) < pause && now.Sub(d.waitingSince) < longestWait {
		return false
	}
	d.Stop()
	return true
}

// IsWaiting reports whether a wait has started, and is neither over nor stopped.
func (d *Debounce[T]) IsWaiting() bool { return !d.waitingSince.IsZero() }

// Stop gives up waiting.
func (d *Debounce[T]) Stop() { d.waitingSince = time.Time{} }
