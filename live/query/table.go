package query

import (
	"context"
	"errors"
	"slices"
	"time"

	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// Table builds the person-periods from everything published so far, as a folder of the same records
// would. It also returns the first term that retention has left whole. Only those who stayed on are left
// in earlier ones, so a fit must drop them, or it would learn that nobody used to leave.
func (r *Reader) Table(ctx context.Context, now time.Time) (table *student.Table, firstWholeTerm int, err error) {
	view, err := r.CatchUp(ctx, Stored)
	if err != nil {
		return nil, 0, err
	}
	var byShard [ledger.Shards][]student.Career
	err = r.EachStudent(ctx, view, func(l *Loaded) error {
		byShard[l.Shard] = append(byShard[l.Shard], l.History.Career(l.ID, student.AtStart))
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	if view, err = r.journal.Sync(ctx); err != nil { // students may have expired meanwhile
		return nil, 0, err
	}
	if err := r.CheckStateIsWhole(ctx); err != nil {
		return nil, 0, err
	}
	retained, err := r.journal.Retained(view)
	if err != nil {
		return nil, 0, err
	}
	table = student.NewTableAfterExpiry(r.rules, slices.Concat(byShard[:]...), now, retained.FirstTerm)
	if len(table.Rows) == 0 {
		return nil, 0, errors.New("the deployment has no enrolment records yet; to read a folder, add --data DIR")
	}
	return table, retained.FirstWholeTerm, nil
}
