package query

import (
	"context"
	"slices"

	"termrisk/consumers/journal"
	"termrisk/consumers/snapshot"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// assumeEnrolled adds to a snapshot the rows that continuing students would have if they registered
// for a term now, and counts them.
func (r *Reader) assumeEnrolled(ctx context.Context, view *journal.View, pages *snapshot.Snapshot, moment student.Moment) (count int, err error) {
	var added [ledger.Pages][]roster.Entry
	enrolled := student.Fact{Kind: student.KindStatus, Code: student.Enrolled, Term: student.TermName(moment.Term), Undated: true}
	err = r.EachStudent(ctx, view, func(l *Loaded) error {
		if !r.mayContinue(l, moment.Term) {
			return nil
		}
		l.Add(enrolled)
		row := l.History.Row(l.ID, l.periodIn(moment.Term), student.Latest)
		page := ledger.PageOf(l.ID)
		added[page] = append(added[page], roster.Entry{Student: l.ID, Moment: row.Moment, Packed: roster.Pack(nil, &row)})
		return nil
	})
	if err != nil {
		return 0, err
	}
	for number, entries := range added {
		count += len(entries)
		page := &pages.Pages[number]
		if entries, err = roster.ReadMoment(entries, page.Content, moment); err != nil {
			return 0, err
		}
		page.Content = roster.AppendPage(nil, entries)
	}
	return count, nil
}

// mayContinue reports whether a student was on the roster of the term before one, and nothing has been decided since.
func (r *Reader) mayContinue(l *Loaded, term int) bool {
	before := r.rules.Calendar.Previous(term)
	decides := func(f student.Fact) bool {
		of := l.Names.Term(f.Term)
		exitsInBetween := of > before && of < term && f.Code > student.OnLeave && f.Code != student.Retracted
		return f.Kind == student.KindStatus && (of == term || exitsInBetween)
	}
	at := l.periodIn(before)
	return at >= 0 && l.History.Periods()[at].OnRoster && !slices.ContainsFunc(l.History.Facts(), decides)
}
