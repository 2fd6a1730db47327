package ledger

import (
	"encoding/binary"

	"termrisk/internal/wire"
	"termrisk/student"
)

// A fact is written as its difference from the one before: a head byte, the parts that the head
// announces, then the change of time in seconds. The head's low three bits are the fact's Code.
const (
	codeMask   = 7
	newShape   = 1 << 3 // a shape byte and the term follow
	newSubject = 1 << 4
	newMeeting = 1 << 5
	hasText    = 1 << 6
	hasNumbers = 1 << 7

	// A shape byte's low four bits are the fact's Kind.
	kindMask  = 15
	undated   = 1 << 4
	subsecond = 1 << 5 // nanoseconds follow the seconds

	nanosPerSecond = 1_000_000_000
)

// cursor is what writer and reader both remember of the fact before.
type cursor struct {
	term, subject, meeting, text student.Name
	seconds                      int64
	shape                        byte
}

// writer encodes a run of facts. A text is spelt out on first use and numbered from then on.
type writer struct {
	names   *student.Names
	numbers []uint32       // by Name: its number in this run, or 0
	spelt   []student.Name // the names that have one
	last    cursor
}

func (w *writer) reset() {
	for _, name := range w.spelt {
		w.numbers[name] = 0
	}
	w.spelt, w.last = w.spelt[:0], cursor{}
}

func (w *writer) append(out []byte, f *student.Fact) []byte {
	seconds, nanos := f.Time/nanosPerSecond, f.Time%nanosPerSecond
	head, shape, last := byte(f.Code), byte(f.Kind), &w.last
	if f.Undated {
		shape |= undated
	}
	if nanos != 0 {
		shape |= subsecond
	}
	headAt := len(out)
	out = append(out, 0)
	if shape != last.shape || f.Term != last.term {
		head, last.shape = head|newShape, shape
		out = w.appendName(append(out, shape), f.Term, &last.term)
	}
	if f.Subject != last.subject {
		head, out = head|newSubject, w.appendName(out, f.Subject, &last.subject)
	}
	if f.Meeting != last.meeting {
		head, out = head|newMeeting, w.appendName(out, f.Meeting, &last.meeting)
	}
	if f.Text != 0 {
		head, out = head|hasText, w.appendName(out, f.Text, &last.text)
	}
	if f.Value != 0 || f.Weight != 0 {
		head, out = head|hasNumbers, wire.AppendNumber(wire.AppendNumber(out, f.Value), f.Weight)
	}
	out[headAt] = head
	out, last.seconds = binary.AppendVarint(out, seconds-last.seconds), seconds
	if nanos != 0 {
		out = binary.AppendVarint(out, nanos)
	}
	return out
}

// appendName writes a name's number and, the first time, how its text differs from the field's last.
func (w *writer) appendName(out []byte, name student.Name, last *student.Name) []byte {
	before := *last
	*last = name
	if int(name) >= len(w.numbers) {
		w.numbers = append(w.numbers, make([]uint32, w.names.Len()-len(w.numbers))...)
	}
	if number := w.numbers[name]; number != 0 || name == 0 {
		return wire.AppendInt(out, int(number))
	}
	w.spelt = append(w.spelt, name)
	w.numbers[name] = uint32(len(w.spelt))
	text, previous, shared := w.names.Text(name), w.names.Text(before), 0
	for shared < min(len(text), len(previous)) && text[shared] == previous[shared] {
		shared++
	}
	return wire.AppendText(wire.AppendInt(wire.AppendInt(out, len(w.spelt)), shared), text[shared:])
}

// reader decodes what a writer made.
type reader struct {
	wire.Reader
	names    *student.Names
	numbered []student.Name
	text     []byte
	last     cursor
}

func (r *reader) reset(data []byte) {
	r.Reader, r.numbered, r.last = wire.NewReader(data), append(r.numbered[:0], 0), cursor{}
}

func (r *reader) read(f *student.Fact) {
	head, last := r.Byte(), &r.last
	if head&newShape != 0 {
		if last.shape = r.Byte(); student.Kind(last.shape&kindMask) >= student.KindCount {
			r.Fail()
		}
		r.readName(&last.term)
	}
	if head&newSubject != 0 {
		r.readName(&last.subject)
	}
	if head&newMeeting != 0 {
		r.readName(&last.meeting)
	}
	f.Term, f.Subject, f.Meeting, f.Text, f.Value, f.Weight = last.term, last.subject, last.meeting, 0, 0, 0
	f.Kind, f.Code, f.Undated = student.Kind(last.shape&kindMask), student.Code(head&codeMask), last.shape&undated != 0
	if head&hasText != 0 {
		r.readName(&last.text)
		f.Text = last.text
	}
	if head&hasNumbers != 0 {
		f.Value, f.Weight = r.Number(), r.Number()
	}
	last.seconds += r.Signed()
	f.Time = last.seconds * nanosPerSecond
	if last.shape&subsecond != 0 {
		f.Time += r.Signed()
	}
}

func (r *reader) readName(last *student.Name) {
	number := r.Int()
	if number < len(r.numbered) {
		*last = r.numbered[number]
		return
	}
	previous, shared := r.names.Text(*last), r.Int()
	if number > len(r.numbered) || shared > len(previous) {
		r.Fail()
		return
	}
	r.text = append(append(r.text[:0], previous[:shared]...), r.Text()...)
	*last = r.names.Intern(r.text)
	r.numbered = append(r.numbered, *last)
}
