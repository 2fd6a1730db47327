// Package history is the stored form of what each score was computed from. With the model and the
// thresholds in the journal, an entry is enough to work a past flag out again exactly.
//
// An [Entry] is one student's score with its packed row. A [Chunk] is the entries that were published
// together for one page of students.
package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"

	"termrisk/internal/wire"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

const format = 1

// Chunk is the scores that one reconciliation published for one page of students.
type Chunk struct {
	Run      string // its request's id
	Time     time.Time
	Boundary bool
	Layout   roster.Layout
	Entries  []Entry
}

// Entry is one student's score.
type Entry struct {
	Student string
	Flag    student.Flag // of which only the sequence is stored
	Index   int          // term_index
	Hazard  float64
	Packed  []byte // the row; empty if the student has left the roster
}

// Pack turns a chunk's head and entries into the stored form.
func Pack(plain []byte) []byte { return s2.Encode(nil, plain) }

// AppendHead starts a chunk, for entries to be appended to.
func (c *Chunk) AppendHead(out []byte) []byte {
	out = append(out, format)
	out = wire.AppendText(out, c.Run)
	out = wire.AppendInt(out, int(c.Time.UnixMilli()))
	var boundary byte
	if c.Boundary {
		boundary = 1
	}
	return c.Layout.Append(append(out, boundary))
}

// Append appends a stored entry.
func (e *Entry) Append(out []byte) []byte {
	out = wire.AppendText(out, e.Student)
	out = wire.AppendInt(out, int(e.Flag.Sequence))
	out = wire.AppendInt(out, e.Index)
	out = wire.AppendNumber(out, e.Hazard)
	return wire.AppendText(out, e.Packed)
}

// Read reads a stored chunk.
func Read(stored []byte) (*Chunk, error) {
	plain, err := s2.Decode(nil, stored)
	if err != nil {
		return nil, wire.ErrCorrupt
	}
	r := wire.NewReader(plain)
	if found := r.Byte(); found != format {
		return nil, fmt.Errorf("the stored history has format %d, and this release reads format %d", found, format)
	}
	c := &Chunk{Run: r.String(), Time: time.UnixMilli(int64(r.Int())), Boundary: r.Byte() == 1, Layout: roster.ReadLayout(&r)}
	for r.More() {
		c.Entries = append(c.Entries, Entry{Student: r.String(), Flag: student.FlagAfter(int64(r.Int())), Index: r.Int(), Hazard: r.Number(), Packed: r.Text()})
	}
	return c, r.Err()
}

// Name tells the chunk from its page's others, whichever entries it loses.
func (c *Chunk) Name() string { return fmt.Sprint(c.Run, "/", c.Time.UnixMilli()) }

// Row unpacks an entry's row under today's rules. What they have added since is missing.
func (c *Chunk) Row(e *Entry, rules *student.Rules) (*student.Row, error) {
	row := &student.Row{Student: e.Student}
	err := c.Layout.Unpack(e.Packed, row, rules)
	row.Index = e.Index
	return row, err
}

// Drop takes out the entries that drop picks by student and time, and reports whether there were any.
func (c *Chunk) Drop(drop func(student []byte, unixNanos int64) bool) (dropped bool) {
	before := len(c.Entries)
	c.Entries = slices.DeleteFunc(c.Entries, func(e Entry) bool { return drop([]byte(e.Student), c.Time.UnixNano()) })
	return len(c.Entries) < before
}

// Pack returns the chunk's stored form, or nil if it has no entries.
func (c *Chunk) Pack() []byte {
	if len(c.Entries) == 0 {
		return nil
	}
	plain := c.AppendHead(nil)
	for i := range c.Entries {
		plain = c.Entries[i].Append(plain)
	}
	return Pack(plain)
}

// Students lists whom some stored chunks have entries for, in order.
func Students(chunks [][]byte) (ids []string, err error) {
	for _, stored := range chunks {
		chunk, err := Read(stored)
		if err != nil {
			return nil, err
		}
		for i := range chunk.Entries {
			ids = append(ids, chunk.Entries[i].Student)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}
