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

	// This shape is no fact. A name follows, which is the SentAs of the facts from there on.
	sentAsShape = 15

	nanosPerSecond = 1_000_000_000
)

// cursor is what writer and reader both remember of the fact before.
type cursor struct {
	term, subject, meeting, text, sentAs numbered
	seconds                              int64
	shape                                byte
}

// numbered is a name with its number in this run. Both are zero for the empty text.
type numbered struct {
	name   student.Name
	number uint32
}

// entry is a text in a run's dictionary, and the number of the subject that last followed it.
type entry struct {
	name     student.Name
	follower uint32
}

// writer encodes a run of facts. A text is written out on first use and numbered from then on.
type writer struct {
	names      *student.Names
	numbers    []uint32 // by Name: its number in this run, or 0
	dictionary []entry  // by number
	last       cursor
}

func newWriter(names *student.Names) writer { return writer{names: names, dictionary: []entry{{}}} }

func (w *writer) reset() {
	for _, s := range w.dictionary[1:] {
		w.numbers[s.name] = 0
	}
	w.dictionary = append(w.dictionary[:0], entry{})
	w.last = cursor{}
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
	if f.SentAs != w.last.sentAs.name {
		out = w.appendName(append(out, newShape, sentAsShape), f.SentAs, &w.last.sentAs)
	}
	seconds, nanos := f.Time/nanosPerSecond, f.Time%nanosPerSecond
	head := byte(f.Code)
	headAt := len(out)
	shape := shapeOf(f, nanos)
	last := &w.last
	out = append(out, 0)
	if shape != last.shape || f.Term != last.term.name {
		head |= newShape
		last.shape = shape
		out = w.appendName(append(out, shape), f.Term, &last.term)
	}
	if before := last.subject.number; f.Subject != last.subject.name {
		if follower := w.dictionary[before].follower; w.dictionary[follower].name == f.Subject {
			head |= nextSubject
			last.subject = numbered{f.Subject, follower}
		} else {
			head |= newSubject
			out = w.appendName(out, f.Subject, &last.subject)
			w.dictionary[before].follower = last.subject.number
		}
	}
	if f.Meeting != last.meeting.name {
		head |= newMeeting
		out = w.appendName(out, f.Meeting, &last.meeting)
	}
	if shape&hasText != 0 {
		out = w.appendName(out, f.Text, &last.text)
	}
	if shape&hasNumbers != 0 {
		out = wire.AppendNumber(wire.AppendNumber(out, f.Value), f.Weight)
	}
	if seconds != last.seconds {
		head |= newTime
		out = binary.AppendVarint(out, seconds-last.seconds)
		last.seconds = seconds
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
	text := w.names.Text(name)
	previous := w.names.Text(last.name)
	shared := 0
	for shared < min(len(text), len(previous)) && text[shared] == previous[shared] {
		shared++
	}
	*last = numbered{name, uint32(len(w.dictionary))}
	w.numbers[name] = last.number
	w.dictionary = append(w.dictionary, entry{name: name})
	out = wire.AppendInt(out, int(last.number))
	out = wire.AppendInt(out, shared)
	return wire.AppendText(out, text[shared:])
}

// reader decodes what a writer made.
type reader struct {
	wire.Reader
	names      *student.Names
	dictionary []entry
	text       []byte
	last       cursor
}

func (r *reader) reset(data []byte) {
	r.Reader = wire.NewReader(data)
	r.dictionary = append(r.dictionary[:0], entry{})
	r.last = cursor{}
}

func (r *reader) read(f *student.Fact) {
	last := &r.last
	head, shape := r.readHead()
	if shape == sentAsShape {
		r.readName(&last.sentAs)
		head, shape = r.readHead()
	}
	if head&newShape != 0 {
		last.shape = shape
		if !student.Kind(last.shape & kindMask).IsKnown() {
			r.Fail()
		}
		r.readName(&last.term)
	}
	if before := last.subject.number; head&newSubject != 0 {
		r.readName(&last.subject)
		r.dictionary[before].follower = last.subject.number
	} else if head&nextSubject != 0 {
		follower := r.dictionary[before].follower
		last.subject = numbered{r.dictionary[follower].name, follower}
	}
	if head&newMeeting != 0 {
		r.readName(&last.meeting)
	}
	f.Term = last.term.name
	f.Subject = last.subject.name
	f.Meeting = last.meeting.name
	f.SentAs = last.sentAs.name
	f.Text = 0
	f.Value = 0
	f.Weight = 0
	f.Kind = student.Kind(last.shape & kindMask)
	f.Code = student.Code(head & codeMask)
	f.Undated = last.shape&undated != 0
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

// readHead gives a shape of 0 unless the head announces one.
func (r *reader) readHead() (head, shape byte) {
	head = r.Byte()
	if head&newShape != 0 {
		shape = r.Byte()
	}
	return head, shape
}

func (r *reader) readName(last *numbered) {
	number := r.Int()
	if number == len(r.dictionary) {
		previous := r.names.Text(last.name)
		shared := r.Int()
		if shared > len(previous) {
			r.Fail()
			return
		}
		r.text = append(append(r.text[:0], previous[:shared]...), r.Text()...)
		r.dictionary = append(r.dictionary, entry{name: r.names.Intern(r.text)})
	} else if number > len(r.dictionary) {
		r.Fail()
		return
	}
	*last = numbered{r.dictionary[number].name, uint32(number)}
}
