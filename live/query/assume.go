package query

import (
	"context"
	"slices"
	"sync/atomic"

	"termrisk/consumers/journal"
	"termrisk/consumers/snapshot"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// assumeEnrolled replaces a snapshot's pages with an early look at a term, in which continuing students
// count as registered, and counts those. The rows of those who have registered are made again too, or
// their invoices alone would be aged to the term's start.
func (r *Reader) assumeEnrolled(ctx context.Context, view *journal.View, pages *snapshot.Snapshot, options PreviewOptions) (count int, err error) {
	var entries [ledger.Pages][]roster.Entry
	var assumed atomic.Int64
	term := options.Moment.Term
	enrolled := student.Fact{Kind: student.KindStatus, Code: student.Enrolled, Term: student.TermName(term), Undated: true}
	err = r.EachStudent(ctx, view, func(l *Loaded) error {
		if r.mayContinue(l, term) {
			l.Add(enrolled)
			assumed.Add(1)
		}
		if !l.isOnRoster(term) {
			return nil
		}
		row := l.History.EarlyRow(l.ID, l.periodIn(term), options.Now)
		page := ledger.PageOf(l.ID)
		entries[page] = append(entries[page], roster.Entry{Student: l.ID, Moment: row.Moment, Packed: roster.Pack(nil, &row)})
		return nil
	})
	if err != nil {
		return 0, err
	}
	for number := range entries {
		pages.Pages[number].Content = roster.AppendPage(nil, entries[number])
	}
	return int(assumed.Load()), nil
}

func (l *Loaded) isOnRoster(term int) bool {
	at := l.periodIn(term)
	return at >= 0 && l.History.Periods()[at].OnRoster
}

// mayContinue reports whether a student was on the roster of the term before one, and nothing has been decided since.
func (r *Reader) mayContinue(l *Loaded, term int) bool {
	before := r.rules.Calendar.Previous(term)
	decides := func(f student.Fact) bool {
		of := l.Names.Term(f.Term)
		exitsInBetween := of > before && of < term && f.Code > student.OnLeave && f.Code != student.Retracted
		return f.Kind == student.KindStatus && (of == term || exitsInBetween)
	}
	return l.isOnRoster(before) && !slices.ContainsFunc(l.History.Facts(), decides)
}
