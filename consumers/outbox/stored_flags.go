package outbox

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"

	"termrisk/internal/wire"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// Redis keeps each student's flag too, in case risk.changes expires. The sequence of an erased or expired student
// must outlast them, or subscribers would ignore their flags if they came back, so it is kept under a hash.
const (
	storedCleared = iota
	storedRaised
	storedHashed // and cleared
)

func hashID(id string) string {
	digest := sha256.Sum256([]byte(id))
	return string(digest[:16])
}

// packFlags returns the stored form of a page's flags.
func (p *Published) packFlags(page int) (out []byte) {
	for _, id := range slices.Sorted(maps.Keys(p.pages[page])) {
		s := p.pages[page][id]
		switch {
		case !s.Flag.EverRaised():
			continue
		case s.Flag.IsRaised():
			out = wire.AppendText(append(out, storedRaised), id)
		default:
			out = wire.AppendText(append(out, storedCleared), id)
		}
		out = wire.AppendInt(out, int(s.Flag.Sequence))
	}
	for _, hash := range slices.Sorted(maps.Keys(p.hashed[page])) {
		out = wire.AppendText(append(out, storedHashed), hash)
		out = wire.AppendInt(out, int(p.hashed[page][hash]))
	}
	return out
}

// keepOnlySequence forgets the id of a student who has no score, and whose flag is cleared.
func (p *Published) keepOnlySequence(page int, id string) {
	if flag := p.pages[page][id].Flag; flag.EverRaised() {
		p.putHashed(page, hashID(id), flag.Sequence)
	}
	delete(p.pages[page], id)
}

func (p *Published) putHashed(page int, hash string, sequence int64) {
	if p.hashed[page] == nil {
		p.hashed[page] = map[string]int64{}
	}
	p.hashed[page][hash] = sequence
}

// takeHashed returns the flag that is kept under an id's hash, if any, and keeps it there no longer.
func (p *Published) takeHashed(page int, id string) student.Flag {
	if len(p.hashed[page]) == 0 {
		return student.Flag{}
	}
	hash := hashID(id)
	flag := student.Flag{Sequence: p.hashed[page][hash], State: student.Cleared}
	delete(p.hashed[page], hash)
	return flag
}

// Forget stores the sequences of some students without their ids, unless they have a score or a raised flag.
func (p *Publisher) Forget(ctx context.Context, ids []string) error {
	flags := map[int][]byte{}
	for _, id := range ids {
		if page := ledger.PageOf(id); p.pages[page][id] != nil && p.pages[page][id].isBare() {
			p.keepOnlySequence(page, id)
			flags[page] = p.packFlags(page)
		}
	}
	return p.producer.store(ctx, state.Write{Flags: flags})
}

func (s *Student) isBare() bool { return !s.HasScore && !s.Flag.IsRaised() }

// adoptFlags takes in those of a page's stored flags that are later than what the topics showed. The
// topics still name students whom Redis must not.
func (p *Published) adoptFlags(page int, stored []byte, wasErased func(id string) bool) error {
	r := wire.NewReader(stored)
	for r.More() {
		kind := r.Byte()
		id := r.String()
		flag := student.Flag{Sequence: int64(r.Int()), State: student.Cleared}
		if kind == storedRaised {
			flag.State = student.Raised
		}
		if kind == storedHashed {
			p.putHashed(page, id, flag.Sequence)
		} else {
			p.setFlag(p.Student(page, id), flag)
		}
	}
	for id, s := range p.pages[page] {
		kept := p.takeHashed(page, id)
		p.setFlag(s, kept)
		if s.isBare() && (kept.EverRaised() || wasErased(id)) {
			p.keepOnlySequence(page, id)
		}
	}
	return r.Err()
}
