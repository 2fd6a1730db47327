package outbox

import (
	"crypto/sha256"
	"maps"
	"slices"

	"termrisk/internal/wire"
	"termrisk/student"
)

// Redis keeps each student's flag too, in case risk.changes expires. An erased student's sequence must
// outlast them, or subscribers would ignore their flags after a lifting, so it is kept under a hash.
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
		case s.idHashed:
			out = wire.AppendText(append(out, storedHashed), hashID(id))
		case s.Flag.IsRaised():
			out = wire.AppendText(append(out, storedRaised), id)
		default:
			out = wire.AppendText(append(out, storedCleared), id)
		}
		out = wire.AppendInt(out, int(s.Flag.Sequence))
	}
	return out
}

// adoptFlags takes in those of a page's stored flags that are later than what is known.
func (p *Published) adoptFlags(page int, stored []byte, erasedByHash map[string]string) error {
	r := wire.NewReader(stored)
	for r.More() {
		kind := r.Byte()
		id := r.String()
		flag := student.Flag{Sequence: int64(r.Int()), State: student.Cleared}
		switch kind {
		case storedRaised:
			flag.State = student.Raised
		case storedHashed:
			id = erasedByHash[id]
		}
		if id != "" {
			p.setFlag(p.Student(page, id), flag)
		}
	}
	return r.Err()
}
