package outbox

import (
	"slices"
	"strings"
	"time"

	"termrisk/scoring"
	"termrisk/student"
)

// Correction is a change of a flag between runs, of a kind that the brake counts.
type Correction struct {
	Student string
	At      time.Time
}

// IsUrgent reports whether a change goes out whatever the brake says.
func IsUrgent(cause scoring.ChangeCause, standing student.Standing) bool {
	return cause == scoring.Erased || standing == student.HasDied
}

func (p *Published) noteCorrection(id string, at time.Time) {
	p.correctionsMutex.Lock()
	defer p.correctionsMutex.Unlock()
	p.corrections = append(p.corrections, Correction{Student: strings.Clone(id), At: at})
}

// CorrectionsAfter returns the latest run's corrections after a time, and forgets the earlier ones.
func (p *Published) CorrectionsAfter(t time.Time) []Correction {
	p.corrections = slices.DeleteFunc(p.corrections, func(c Correction) bool { return !c.At.After(t) })
	return p.corrections
}
