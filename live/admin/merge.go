package admin

import (
	"context"
	"errors"
	"fmt"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/live/query"
)

// Merged is how a merge went.
type Merged struct {
	// WasOne is true if the ids were one student already.
	WasOne bool
	// IsErased is true if either was erased, and so both are now.
	IsErased bool
	// Unknown lists those of the two under which nothing was stored.
	Unknown []string
}

// Merge makes two ids one student for good, and waits until the service has moved the facts.
func (a *Admin) Merge(ctx context.Context, oldID, newID string) (*Merged, error) {
	pair, err := a.checkPair(oldID, newID)
	if err != nil {
		return nil, err
	}
	view, err := a.journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	merges, conflicts := view.Unmerged([]journal.Merge{pair})
	if conflicts > 0 {
		return nil, fmt.Errorf("%s has been merged into %s; if that student is %s too, merge %[2]s", pair.Old, view.Canonical(pair.Old), pair.New)
	}
	merged := &Merged{WasOne: len(merges) == 0}
	for _, id := range []string{pair.Old, pair.New} {
		isStored, err := a.reader.IsStored(ctx, id)
		if err != nil {
			return nil, err
		}
		if !isStored {
			merged.Unknown = append(merged.Unknown, id)
		}
	}
	if !merged.WasOne {
		if err := a.journal.Write(ctx, journal.Entry{Merged: &journal.Merges{Pairs: merges}}); err != nil {
			return nil, err
		}
	}
	if view, err = a.reader.CatchUp(ctx, query.Published); err != nil {
		return nil, fmt.Errorf("the merge is recorded, but it is not carried out yet: %w", err)
	}
	merged.IsErased = view.IsErased(pair.New)
	return merged, nil
}

func (a *Admin) checkPair(oldID, newID string) (pair journal.Merge, err error) {
	if pair.Old, err = a.checkID(oldID); err != nil {
		return pair, err
	}
	if pair.New, err = a.checkID(newID); err != nil {
		return pair, err
	}
	if pair.Old == pair.New {
		return pair, errors.New("the two ids are the same")
	}
	return pair, nil
}

// checkID reads an id as the service would in a record.
func (a *Admin) checkID(id string) (string, error) {
	control, problem := events.ReadControl(events.Control{Action: events.Erase, Student: id}.Marshal(), a.cfg.Rules)
	if problem != nil {
		return "", problem
	}
	return control.Student, nil
}
