// Package roster packs the rows that a boundary scores into pages, so that it reads a few thousand
// values and no ledger. Pages are derived from the ledgers, and made again whenever the rules change.
//
// A page is a list of entries, and an [Entry] is one student's packed row at one moment. A [Layout] names
// a packed row's values, [RulesHash] fingerprints the rules, and a [Summary] counts a shard's students.
package roster

import (
	"cmp"
	"slices"
	"strings"

	"termrisk/internal/wire"
	"termrisk/student"
)

// Entry is one student's row at one moment, still packed.
type Entry struct {
	Student string
	Moment  student.Moment
	Packed  []byte
}

// A row's first byte has a bit for each of Row.HasFeed, and its highest for Row.Continuing.
const (
	feedBits   = 7
	continuing = 1 << feedBits

	_ = feedBits - student.FeedCount // an eighth feed needs another format, so it must not compile
)

// Pack appends what scoring needs of a row.
func Pack(out []byte, row *student.Row) []byte {
	var bits byte
	for feed, has := range row.HasFeed {
		if has {
			bits |= 1 << feed
		}
	}
	if row.Continuing {
		bits |= continuing
	}
	out = append(out, bits)
	out = wire.AppendInt(out, row.Count)
	out = wire.AppendInt(out, row.CountedFrom-student.NoTerm)
	out = wire.AppendText(out, row.Group)
	for _, x := range row.Covariates {
		out = wire.AppendNumber(out, x)
	}
	for _, value := range row.Attributes {
		out = wire.AppendNumber(wire.AppendText(out, value.Text), value.Number)
	}
	return out
}

// Unpack fills row, reusing its memory. Its texts point into the page.
func (e *Entry) Unpack(row *student.Row, firstTerm int) error {
	r := wire.NewReader(e.Packed)
	unpackHead(&r, row)
	row.Student, row.Moment = e.Student, e.Moment
	row.Index = row.IndexGiven(firstTerm)
	for i := range row.Covariates {
		row.Covariates[i] = r.Number()
	}
	row.Attributes = row.Attributes[:0]
	for r.More() {
		row.Attributes = append(row.Attributes, unpackValue(&r))
	}
	return r.Err()
}

func unpackHead(r *wire.Reader, row *student.Row) {
	bits := r.Byte()
	for feed := range row.HasFeed {
		row.HasFeed[feed] = bits&(1<<feed) != 0
	}
	row.Continuing = bits&continuing != 0
	row.Count = r.Int()
	row.CountedFrom = r.Int() + student.NoTerm
	row.Group = r.String()
}

func unpackValue(r *wire.Reader) student.Value {
	return student.Value{Text: r.String(), Number: r.Number()}
}

// A moment is stored as one number, with the week above the term.
const (
	termBits = 20
	termMask = 1<<termBits - 1
)

// AppendPage sorts entries by student and moment, and appends their page.
func AppendPage(out []byte, entries []Entry) []byte {
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(strings.Compare(a.Student, b.Student), a.Moment.Compare(b.Moment)) })
	for _, e := range entries {
		out = wire.AppendText(out, e.Student)
		out = wire.AppendInt(out, e.Moment.Week<<termBits|e.Moment.Term)
		out = wire.AppendText(out, e.Packed)
	}
	return out
}

// ReadMoment appends a page's entries of one moment. They point into the page, which must never change.
func ReadMoment(entries []Entry, page []byte, moment student.Moment) ([]Entry, error) {
	return readPage(entries, page, func(m student.Moment) bool { return m == moment })
}

// ReadFrom is ReadMoment for every moment of a term and of later ones.
func ReadFrom(entries []Entry, page []byte, term int) ([]Entry, error) {
	return readPage(entries, page, func(m student.Moment) bool { return m.Term >= term })
}

func readPage(entries []Entry, page []byte, wanted func(student.Moment) bool) ([]Entry, error) {
	r := wire.NewReader(page)
	for r.More() {
		id := r.String()
		stored := r.Int()
		packed := r.Text()
		if moment := (student.Moment{Term: stored & termMask, Week: stored >> termBits}); wanted(moment) {
			entries = append(entries, Entry{Student: id, Moment: moment, Packed: packed})
		}
	}
	return entries, r.Err()
}
