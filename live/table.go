package live

import (
	"context"
	"errors"
	"slices"
	"time"

	"termrisk/consumers"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// Table builds the person-periods from everything published so far, as a folder of the same records
// would. It also returns the first term that expiry has left whole, for DropExpiredTerms.
func (r *Reader) Table(ctx context.Context, now time.Time) (table *student.Table, wholeFrom int, err error) {
	view, err := r.caughtUp(ctx, consumers.Stored)
	if err != nil {
		return nil, 0, err
	}
	var careers [ledger.Shards][]student.Career
	err = r.everyStudent(ctx, view, func(l *loader, shard int, id string) error {
		careers[shard] = append(careers[shard], l.history.Career(id, student.AtStart))
		return nil
	})
	if err == nil {
		view, err = r.Journal.Sync(ctx) // students may have expired meanwhile
	}
	if err != nil {
		return nil, 0, err
	}
	expired, err := r.expiry(view)
	if err != nil {
		return nil, 0, err
	}
	all := slices.Concat(careers[:]...)
	for _, career := range all {
		for i := range career.Rows {
			if row := &career.Rows[i]; expired.couldHideIndex(&row.Period) {
				row.CountedFrom = student.NoTerm
			}
		}
	}
	if table = student.NewTable(r.rules, all, now); len(table.Rows) == 0 {
		return nil, 0, errors.New("the deployment has no enrolment records yet; to read a folder, add --data DIR")
	}
	return table, expired.before, nil
}

// DropExpiredTerms takes out the rows of the terms before one. Only those who stayed on are left in
// such terms, so a fit would learn that nobody used to leave.
func DropExpiredTerms(table *student.Table, wholeFrom int) (dropped int) {
	kept := 0
	for i := range table.Rows {
		if table.Rows[i].Term >= wholeFrom {
			table.Rows[kept], table.Visibility[kept] = table.Rows[i], table.Visibility[i]
			kept++
		}
	}
	dropped, table.Rows, table.Visibility = len(table.Rows)-kept, table.Rows[:kept], table.Visibility[:kept]
	return dropped
}
