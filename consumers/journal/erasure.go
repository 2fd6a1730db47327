package journal

import (
	"maps"
	"math"
	"slices"

	"termrisk/events"
	"termrisk/state/codec/ledger"
)

// Erasures is who has been erased, and until when.
type Erasures struct {
	until  map[string]int64 // the Kafka timestamp of the lifting, or forever
	inPage [ledger.Pages]bool
}

const forever = math.MaxInt64

func (e *Erasures) applyErasure(c *Command) {
	switch {
	case c.Action == events.Erase:
		e.until[c.Student] = forever
		e.inPage[ledger.PageOf(c.Student)] = true
	case e.IsErased(c.Student):
		e.until[c.Student] = c.Time
	}
}

// IsErased reports whether a student is erased now.
func (e *Erasures) IsErased(id string) bool { return e.until[id] == forever }

// IsErasedAt reports whether a record about a student, with this Kafka timestamp, must be dropped.
// Lifting an erasure admits new records only, or a rebuild would bring back what was erased.
func (e *Erasures) IsErasedAt(id []byte, timestamp int64) bool {
	until, erased := e.until[string(id)]
	return erased && timestamp < until
}

// WasEverErased reports whether a student has been erased, lifted or not.
func (e *Erasures) WasEverErased(id string) bool { return e.until[id] > 0 }

// EverErased lists the students who have been erased, lifted or not.
func (e *Erasures) EverErased() []string { return slices.Collect(maps.Keys(e.until)) }

// PageHasErasure reports whether a student of a page has been erased, lifted or not.
func (e *Erasures) PageHasErasure(page int) bool { return e.inPage[page] }
