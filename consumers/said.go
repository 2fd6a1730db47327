package consumers

import (
	"crypto/sha256"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"termrisk/internal/wire"
	"termrisk/state/codec/ledger"
)

// standing is what subscribers have been told of one student.
type standing struct {
	sequence int64
	raised   bool
	sealed   bool // the stored flag no longer names the student

	scored      bool
	hazard      float64 // NaN without a score
	group       string
	digest      uint64 // of the score's bytes
	publishedAt int64
	partition   int32

	judged uint64 // a digest of the row and the run that it was last judged by
	seenIn int    // the last pass that found the student on the roster
}

// said is everything that subscribers have been told. Goroutines may work on different pages at once.
type said struct {
	pages   [ledger.Pages]map[string]*standing
	flagged atomic.Int64
	// The changes that carry the id of the latest run.
	raised, cleared atomic.Int64
	runs            map[string]bool // by id
	rejects         map[rejectOrigin]*offsetSet
}

func (s *said) of(page int, id string) *standing {
	found := s.pages[page][id]
	if found == nil {
		if s.pages[page] == nil {
			s.pages[page] = map[string]*standing{}
		}
		found = &standing{hazard: math.NaN()}
		s.pages[page][strings.Clone(id)] = found
	}
	return found
}

// setFlag takes a flag as told, and reports whether it is news.
func (s *said) setFlag(st *standing, sequence int64, raised bool) bool {
	if sequence <= st.sequence {
		return false
	}
	if raised && !st.raised {
		s.flagged.Add(1)
	} else if st.raised && !raised {
		s.flagged.Add(-1)
	}
	st.sequence, st.raised, st.sealed = sequence, raised, false
	return true
}

func (s *said) countChange(raised bool) {
	if raised {
		s.raised.Add(1)
	} else {
		s.cleared.Add(1)
	}
}

// Redis keeps each student's sequence too, in case risk.changes expires. An erased student's must
// outlast them, or subscribers would ignore their flags after a lifting, so it is kept under a digest.
const (
	storedCleared = iota
	storedRaised
	storedSealed
)

func sealOf(id string) string {
	digest := sha256.Sum256([]byte(id))
	return string(digest[:16])
}

func (s *said) packFlags(page int) (out []byte) {
	for _, id := range slices.Sorted(maps.Keys(s.pages[page])) {
		switch st := s.pages[page][id]; {
		case st.sequence == 0:
			continue
		case st.sealed:
			out = wire.AppendText(append(out, storedSealed), sealOf(id))
		case st.raised:
			out = wire.AppendText(append(out, storedRaised), id)
		default:
			out = wire.AppendText(append(out, storedCleared), id)
		}
		out = wire.AppendInt(out, int(s.pages[page][id].sequence))
	}
	return out
}

func (s *said) adoptFlags(page int, stored []byte, unsealed map[string]string) error {
	r := wire.NewReader(stored)
	for r.More() {
		kind, id, sequence := r.Byte(), r.String(), r.Int()
		if kind == storedSealed {
			id = unsealed[id]
		}
		if id != "" {
			s.setFlag(s.of(page, id), int64(sequence), kind == storedRaised)
		}
	}
	return r.Err()
}
