package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"strings"

	"termrisk/state/codec/ledger"
)

// Erasures is which ids have been erased, and until when.
type Erasures struct {
	// Purges are the points at which a shard drops all that it has of an id.
	Purges []Purge

	until  map[string]int64  // the Kafka timestamp of the lifting, or forever
	hashed map[HashedID]bool // erased in another deployment
	inPage [ledger.Pages]bool
	purged map[Purge]bool
}

// Purge is an id, and the record that erased it.
type Purge struct {
	Place
	Student string
}

// HashedID lets an erasure move to another deployment without naming the student.
type HashedID struct {
	Page   int    `json:"page"` // so that few ids need hashing
	SHA256 string `json:"sha256"`
}

func hashID(id string) HashedID {
	digest := sha256.Sum256([]byte(id))
	return HashedID{Page: ledger.PageOf(id), SHA256: hex.EncodeToString(digest[:])}
}

const forever = math.MaxInt64

func newErasures() Erasures {
	return Erasures{until: map[string]int64{}, hashed: map[HashedID]bool{}, purged: map[Purge]bool{}}
}

func (e *Erasures) erase(id string, by Place) {
	e.until[id] = forever
	e.inPage[ledger.PageOf(id)] = true
	if purge := (Purge{Place: by, Student: id}); !e.purged[purge] {
		e.purged[purge] = true
		e.Purges = append(e.Purges, purge)
	}
}

func (e *Erasures) eraseHashed(ids []HashedID) {
	for _, id := range ids {
		if id.Page >= 0 && id.Page < ledger.Pages {
			e.hashed[id] = true
			e.inPage[id.Page] = true
		}
	}
}

func (e *Erasures) lift(id string, timestamp int64) {
	if e.IsErased(id) {
		e.until[id] = timestamp
	}
}

func (e *Erasures) anyErased() bool { return len(e.until)+len(e.hashed) > 0 }

// erasedUntil is 0 for an id that was never erased.
func (e *Erasures) erasedUntil(id []byte) int64 {
	until, isKnown := e.until[string(id)]
	if !isKnown && len(e.hashed) > 0 && e.inPage[ledger.PageOf(string(id))] && e.hashed[hashID(string(id))] {
		return forever
	}
	return until
}

// IsErased reports whether an id is erased now.
func (e *Erasures) IsErased(id string) bool { return e.erasedUntil([]byte(id)) == forever }

// IsErasedAt reports whether a record under an id, with this Kafka timestamp, must be dropped.
// Lifting an erasure admits new records only, or a rebuild would bring back what was erased.
func (e *Erasures) IsErasedAt(id []byte, timestamp int64) bool {
	return e.anyErased() && timestamp < e.erasedUntil(id)
}

// WasEverErased reports whether an id has been erased, lifted or not.
func (e *Erasures) WasEverErased(id string) bool { return e.erasedUntil([]byte(id)) > 0 }

// PageHasErasure reports whether a student of a page has been erased, lifted or not.
func (e *Erasures) PageHasErasure(page int) bool { return e.inPage[page] }

// HasHashedErasures reports whether any erasure came from another deployment.
func (e *Erasures) HasHashedErasures() bool { return len(e.hashed) > 0 }

// HashedErasures lists the ids that are erased now, in order.
func (e *Erasures) HashedErasures() []HashedID {
	erased := maps.Clone(e.hashed)
	for id, until := range e.until {
		erased[hashID(id)] = until == forever
	}
	maps.DeleteFunc(erased, func(_ HashedID, isErased bool) bool { return !isErased })
	return slices.SortedFunc(maps.Keys(erased), func(a, b HashedID) int { return strings.Compare(a.SHA256, b.SHA256) })
}

// UnknownErasures returns those of some ids that have never been erased here. One that was lifted stays so.
func (e *Erasures) UnknownErasures(ids []HashedID) []HashedID {
	known := maps.Clone(e.hashed)
	for id := range e.until {
		known[hashID(id)] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id HashedID) bool { return known[id] })
}
