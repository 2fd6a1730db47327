package admin

import (
	"context"
	"fmt"

	"termrisk/consumers/journal"
	"termrisk/live/query"
)

// Resume lets out the changes that wait behind the brake, and waits until they are. It reports whether it was on.
func (a *Admin) Resume(ctx context.Context) (wasOn bool, err error) {
	view, err := a.journal.Sync(ctx)
	if err != nil || !view.Brake.IsOn() {
		return false, err
	}
	if err := a.journal.Write(ctx, journal.Entry{Brake: journal.Resumed}); err != nil {
		return false, err
	}
	if _, err := a.reader.CatchUp(ctx, query.Published); err != nil {
		return true, fmt.Errorf("the brake is released, but the changes are not out yet: %w", err)
	}
	return true, nil
}
