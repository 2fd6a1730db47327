package journal

import "time"

// BrakeEvent is a step of the brake, which keeps changes in bulk from subscribers.
type BrakeEvent string

// The events.
const (
	BrakeOn  BrakeEvent = "on"
	Resumed  BrakeEvent = "resumed" // by an operator; the scorer then lets the changes out
	BrakeOff BrakeEvent = "off"
)

// Brake is how the brake stands in the latest run.
type Brake struct {
	// OnSince is zero while it is off.
	OnSince time.Time
	// IsResumed is true from an operator's word until the changes are out, and ResumedAt is when they last were.
	IsResumed bool
	ResumedAt time.Time
}

// IsOn reports whether changes are waiting.
func (b *Brake) IsOn() bool { return !b.OnSince.IsZero() }

func (b *Brake) apply(event BrakeEvent, at time.Time) {
	switch {
	case event == BrakeOn && !b.IsOn():
		b.OnSince = at
	case event == Resumed && b.IsOn():
		b.IsResumed = true
	case event == BrakeOff && b.IsResumed:
		*b = Brake{ResumedAt: at}
	case event == BrakeOff:
		b.OnSince = time.Time{}
	}
}
