// Package roster packs the rows that a boundary scores into pages, so that it reads a few thousand
// values and no ledger. Pages are derived from the ledgers, and made again whenever the rules change.
package roster

import (
	"cmp"
	"slices"
	"strings"

	"termrisk/internal/wire"
	"termrisk/student"
)

// Entry is one student's row in one term, still packed.
type Entry struct {
	Student string
	Term    int
	Packed  []byte
}

const continuing = 1 << 7 // the low bits are Row.HasFeed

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
	out = wire.AppendText(wire.AppendInt(wire.AppendInt(append(out, bits), row.Count), row.CountedFrom-student.NoTerm), row.Group)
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
	row.Student, row.Term, row.Index = e.Student, e.Term, row.IndexGiven(firstTerm)
	for i := range row.Covariates {
		row.Covariates[i] = r.Number()
	}
	for row.Attributes = row.Attributes[:0]; r.More(); {
		row.Attributes = append(row.Attributes, unpackValue(&r))
	}
	return r.Err()
}

func unpackHead(r *wire.Reader, row *student.Row) {
	bits := r.Byte()
	for feed := range row.HasFeed {
		row.HasFeed[feed] = bits&(1<<feed) != 0
	}
	row.Continuing, row.Count, row.CountedFrom, row.Group = bits&continuing != 0, r.Int(), r.Int()+student.NoTerm, r.String()
}

func unpackValue(r *wire.Reader) student.Value {
	return student.Value{Text: r.String(), Number: r.Number()}
}

// AppendPage sorts entries by student and term, and appends their page.
func AppendPage(out []byte, entries []Entry) []byte {
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(strings.Compare(a.Student, b.Student), a.Term-b.Term) })
	for _, e := range entries {
		out = wire.AppendText(wire.AppendInt(wire.AppendText(out, e.Student), e.Term), e.Packed)
	}
	return out
}

// ReadPage appends the entries of the terms in [from, to]. They point into the page, which must never change.
func ReadPage(entries []Entry, page []byte, from, to int) ([]Entry, error) {
	r := wire.NewReader(page)
	for r.More() {
		if e := (Entry{r.String(), r.Int(), r.Text()}); e.Term >= from && e.Term <= to {
			entries = append(entries, e)
		}
	}
	return entries, r.Err()
}
