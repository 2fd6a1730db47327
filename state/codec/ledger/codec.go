package ledger

import (
	"encoding/binary"

	"termrisk/internal/wire"
	"termrisk/student"
)

// A fact is written as its difference from the one before: a head byte, and then the parts that the
// head announces. The head's low three bits are the fact's Code.
const (
	codeMask    = 7
	newShape    = 1 << 3 // a shape byte and the term follow
	newSubject  = 1 << 4
	nextSubject = 1 << 5 // the subject is the one that last followed the previous subject: courses come round in turn
	newMeeting  = 1 << 6
	newTime     = 1 << 7 // the change in seconds follows

	// A shape byte's low four bits are the fact's Kind.
	kindMask   = 15
	undated    = 1 << 4
	subsecond  = 1 << 5 // nanoseconds follow
	hasText    = 1 << 6
	hasNumbers = 1 << 7

	nanosPerSecond = 1_000_000_000
)

// cursor is what writer and reader both remember of the fact before.
type cursor struct {
	term, subject, meeting, text numbered
	seconds                      int64
	shape                        byte
}

// numbered is a name with its number in this run. Both are zero for the empty text.
type numbered struct {
	name   student.Name
	number uint32
}

// spelt is a text that a run has spelt out, and the number of the subject that last followed it.
type spelt struct {
	name     student.Name
	follower uint32
}

// writer encodes a run of facts. A text is spelt out on first use and numbered from then on.
type writer struct {
	names   *student.Names
	numbers []uint32 // by Name: its number in this run, or 0
	spelt   []spelt  // by number
	last    cursor
}

func newWriter(names *student.Names) writer { return writer{names: names, spelt: []spelt{{}}} }

func (w *writer) reset() {
	for _, s := range w.spelt[1:] {
		w.numbers[s.name] = 0
	}
	w.spelt, w.last = append(w.spelt[:0], spelt{}), cursor{}
}

func shapeOf(f *student.Fact, nanos int64) byte {
	shape := byte(f.Kind)
	if f.Undated {
		shape |= undated
	}
	if nanos != 0 {
		shape |= subsecond
	}
	if f.Text != 0 {
		shape |= hasText
	}
	if f.Value != 0 || f.Weight != 0 {
		shape |= hasNumbers
	}
	return shape
}

func (w *writer) append(out []byte, f *student.Fact) []byte {
	seconds, nanos := f.Time/nanosPerSecond, f.Time%nanosPerSecond
	head, headAt, shape, last := byte(f.Code), len(out), shapeOf(f, nanos), &w.last
	out = append(out, 0)
	if shape != last.shape || f.Term != last.term.name {
		head, last.shape = head|newShape, shape
		out = w.appendName(append(out, shape), f.Term, &last.term)
	}
	if before := last.subject.number; f.Subject != last.subject.name {
		if follower := w.spelt[before].follower; w.spelt[follower].name == f.Subject {
			head, last.subject = head|nextSubject, numbered{f.Subject, follower}
		} else {
			head, out = head|newSubject, w.appendName(out, f.Subject, &last.subject)
			w.spelt[before].follower = last.subject.number
		}
	}
	if f.Meeting != last.meeting.name {
		head, out = head|newMeeting, w.appendName(out, f.Meeting, &last.meeting)
	}
	if shape&hasText != 0 {
		out = w.appendName(out, f.Text, &last.text)
	}
	if shape&hasNumbers != 0 {
		out = wire.AppendNumber(wire.AppendNumber(out, f.Value), f.Weight)
	}
	if seconds != last.seconds {
		head, out, last.seconds = head|newTime, binary.AppendVarint(out, seconds-last.seconds), seconds
	}
	if nanos != 0 {
		out = binary.AppendVarint(out, nanos)
	}
	out[headAt] = head
	return out
}

// appendName writes a name's number and, the first time, how its text differs from the field's last.
func (w *writer) appendName(out []byte, name student.Name, last *numbered) []byte {
	if int(name) >= len(w.numbers) {
		w.numbers = append(w.numbers, make([]uint32, w.names.Len()-len(w.numbers))...)
	}
	if number := w.numbers[name]; number != 0 || name == 0 {
		*last = numbered{name, number}
		return wire.AppendInt(out, int(number))
	}
	text, previous, shared := w.names.Text(name), w.names.Text(last.name), 0
	for shared < min(len(text), len(previous)) && text[shared] == previous[shared] {
		shared++
	}
	*last = numbered{name, uint32(len(w.spelt))}
	w.numbers[name], w.spelt = last.number, append(w.spelt, spelt{name: name})
	return wire.AppendText(wire.AppendInt(wire.AppendInt(out, int(last.number)), shared), text[shared:])
}

// reader decodes what a writer made.
type reader struct {
	wire.Reader
	names *student.Names
	spelt []spelt
	text  []byte
	last  cursor
}

func (r *reader) reset(data []byte) {
	r.Reader, r.spelt, r.last = wire.NewReader(data), append(r.spelt[:0], spelt{}), cursor{}
}

func (r *reader) read(f *student.Fact) {
	head, last := r.Byte(), &r.last
	if head&newShape != 0 {
		last.shape = r.Byte()
		if !student.Kind(last.shape & kindMask).IsKnown() {
			r.Fail()
		}
		r.readName(&last.term)
	}
	if before := last.subject.number; head&newSubject != 0 {
		r.readName(&last.subject)
		r.spelt[before].follower = last.subject.number
	} else if head&nextSubject != 0 {
		follower := r.spelt[before].follower
		last.subject = numbered{r.spelt[follower].name, follower}
	}
	if head&newMeeting != 0 {
		r.readName(&last.meeting)
	}
	f.Term, f.Subject, f.Meeting, f.Text, f.Value, f.Weight = last.term.name, last.subject.name, last.meeting.name, 0, 0, 0
	f.Kind, f.Code, f.Undated = student.Kind(last.shape&kindMask), student.Code(head&codeMask), last.shape&undated != 0
	if last.shape&hasText != 0 {
		r.readName(&last.text)
		f.Text = last.text.name
	}
	if last.shape&hasNumbers != 0 {
		f.Value, f.Weight = r.Number(), r.Number()
	}
	if head&newTime != 0 {
		last.seconds += r.Signed()
	}
	f.Time = last.seconds * nanosPerSecond
	if last.shape&subsecond != 0 {
		f.Time += r.Signed()
	}
}

func (r *reader) readName(last *numbered) {
	number := r.Int()
	if number == len(r.spelt) {
		previous, shared := r.names.Text(last.name), r.Int()
		if shared > len(previous) {
			r.Fail()
			return
		}
		r.text = append(append(r.text[:0], previous[:shared]...), r.Text()...)
		r.spelt = append(r.spelt, spelt{name: r.names.Intern(r.text)})
	} else if number > len(r.spelt) {
		r.Fail()
		return
	}
	*last = numbered{r.spelt[number].name, uint32(number)}
}
