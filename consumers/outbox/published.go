package outbox

import (
	"math"
	"strings"
	"sync"
	"sync/atomic"

	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// Student is what subscribers have been told of one student.
type Student struct {
	Flag student.Flag

	// Their record on risk.scores.
	Hazard         float64 // NaN without a score
	Group          string
	ScoredAt       int64 // the Kafka timestamp
	scoreDigest    uint64
	scorePartition int32
	HasScore       bool

	// The scorer's notes, which are never published: a digest of the row and run that the flag was last
	// decided from, and the last reconciliation that found the student on the roster. Sender.Remove resets them.
	DecidedFrom uint64
	LastSeenIn  int
}

// NeedsRemoval reports whether Sender.Remove has anything to do for a student who is off the roster.
func (s *Student) NeedsRemoval(everErased bool) bool {
	canBeForgotten := !s.Flag.EverRaised() // there is no sequence to keep
	return s.HasScore || s.Flag.IsRaised() || canBeForgotten || everErased
}

// Published is the flags and scores that subscribers hold. Goroutines may work on different pages at once.
type Published struct {
	pages [ledger.Pages]map[string]*Student
	// hashed has the sequences of erased and expired students, by the hash of their id.
	hashed  [ledger.Pages]map[string]int64
	flagged atomic.Int64
	// The changes that carry the id of the latest run.
	raised, cleared atomic.Int64

	correctionsMutex sync.Mutex
	corrections      []Correction
}

// Page returns a page's students by id.
func (p *Published) Page(page int) map[string]*Student { return p.pages[page] }

// Student returns a student of a page, who is added if nothing has been published about them.
func (p *Published) Student(page int, id string) *Student {
	if found := p.pages[page][id]; found != nil {
		return found
	}
	if p.pages[page] == nil {
		p.pages[page] = map[string]*Student{}
	}
	added := &Student{Flag: p.takeHashed(page, id), Hazard: math.NaN()}
	p.pages[page][strings.Clone(id)] = added
	return added
}

// Flagged counts the students whose flag is raised.
func (p *Published) Flagged() int64 { return p.flagged.Load() }

// forgetChanges starts RunChanges and the corrections afresh.
func (p *Published) forgetChanges() {
	p.corrections = nil
	p.raised.Store(0)
	p.cleared.Store(0)
}

// RunChanges counts the changes that carry the id of the latest run.
func (p *Published) RunChanges() (raised, cleared int) {
	return int(p.raised.Load()), int(p.cleared.Load())
}

// setFlag takes a flag as told, and reports whether it is later than the one that was known.
func (p *Published) setFlag(s *Student, flag student.Flag) (isNew bool) {
	if flag.Sequence <= s.Flag.Sequence {
		return false
	}
	if s.Flag.IsRaised() {
		p.flagged.Add(-1)
	}
	if flag.IsRaised() {
		p.flagged.Add(1)
	}
	s.Flag = flag
	return true
}

func (p *Published) countRunChange(to student.Flag) {
	if to.IsRaised() {
		p.raised.Add(1)
	} else {
		p.cleared.Add(1)
	}
}
