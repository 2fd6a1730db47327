// Package intern gives each distinct text a number, in a [Table]. Ingest looks up three or four for
// every record. docs/performance.md has what this gains over Go's map.
package intern

import (
	"strings"

	"github.com/zeebo/xxh3"
)

// Table numbers texts from 0, in order of first appearance. Its zero value is empty.
type Table struct {
	// Texts stay valid after Reset, though the slice does not.
	Texts []string
	slots []slot // open addressing; a power of two, at most half full
	arena strings.Builder
}

type slot struct{ hash, numberPlusOne uint32 }

// Add returns the number of a text, and whether it is new.
func (t *Table) Add(text []byte) (number int, added bool) {
	if 2*len(t.Texts) >= len(t.slots) {
		t.grow()
	}
	hash := uint32(xxh3.Hash(text) >> 32) // the low bits choose a student's shard
	mask := uint32(len(t.slots) - 1)
	at := hash & mask
	for ; t.slots[at].numberPlusOne != 0; at = (at + 1) & mask {
		if s := t.slots[at]; s.hash == hash && t.Texts[s.numberPlusOne-1] == string(text) {
			return int(s.numberPlusOne - 1), false
		}
	}
	if t.arena.Cap()-t.arena.Len() < len(text) {
		t.arena = strings.Builder{}
		t.arena.Grow(max(len(text), 4<<10))
	}
	t.arena.Write(text)
	t.Texts = append(t.Texts, t.arena.String()[t.arena.Len()-len(text):])
	t.slots[at] = slot{hash, uint32(len(t.Texts))}
	return len(t.Texts) - 1, true
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]slot, max(64, 2*len(old)))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if at := s.hash & mask; s.numberPlusOne != 0 {
			for t.slots[at].numberPlusOne != 0 {
				at = (at + 1) & mask
			}
			t.slots[at] = s
		}
	}
}

// Reset empties the table. It keeps its size only if that was well used, so that one large load does
// not slow every small one after it.
func (t *Table) Reset() {
	if 16*len(t.Texts) < len(t.slots) && len(t.slots) > 64 {
		t.slots = nil
	}
	clear(t.slots)
	clear(t.Texts)
	t.Texts = t.Texts[:0]
}
