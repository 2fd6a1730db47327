package reconcile

import (
	"fmt"
	"time"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/internal/loop"
	"termrisk/state"
)

// brakeWindow is how far back changes count.
const brakeWindow = time.Hour

// brake keeps changes in bulk between runs from subscribers, since they nearly always come from a bad load.
type brake struct {
	settings  config.Brake
	published *outbox.Published
	now       func() time.Time

	weighedAt time.Time
	repair    loop.Debounce[int64] // on the count of records, so that half a repair lets nothing out
}

type brakeVerdict int

const (
	mayGo brakeVerdict = iota
	tooMany
	awaitingRepair // few enough are left, but input has not paused
)

// isDue reports whether corrections are worth a look. While the brake is on, each look reads every page.
func (b *brake) isDue(stands journal.Brake, metas *state.Metas, pagesChanged bool) bool {
	b.repair.Observe(metas.Appended(), b.now())
	if !stands.IsOn() || stands.IsResumed || b.weighedAt.IsZero() {
		return true
	}
	return (pagesChanged || b.repair.IsWaiting()) && b.now().Sub(b.weighedAt) >= time.Second
}

// weigh decides whether some students' flags may change.
func (b *brake) weigh(view *journal.View, changing []string) brakeVerdict {
	b.weighedAt = b.now()
	verdict := mayGo
	switch {
	case len(changing) == 0, view.Brake.IsResumed:
	case b.countChanged(view.Brake, changing) > b.settings.Limit(view.LatestRun.Tally.Flagged):
		verdict = tooMany
	case view.Brake.IsOn() && !b.repair.Wait(b.now()):
		return awaitingRepair
	}
	b.repair.Stop()
	return verdict
}

// countChanged counts the students whose flag would then differ both from an hour before and from the last
// resume. A change that takes another back thus makes room, so a repair is never itself held up. While the
// brake is on the hour stands still, or the rest of a bad load would go out with time.
func (b *brake) countChanged(stands journal.Brake, changing []string) (count int) {
	end := b.now()
	if stands.IsOn() {
		end = stands.OnSince
	}
	inHour, sinceResume := map[string]bool{}, map[string]bool{}
	for _, c := range b.published.CorrectionsAfter(end.Add(-brakeWindow)) {
		inHour[c.Student] = !inHour[c.Student]
		if c.At.After(stands.ResumedAt) {
			sinceResume[c.Student] = !sinceResume[c.Student]
		}
	}
	for _, id := range changing {
		inHour[id] = !inHour[id]
		sinceResume[id] = !sinceResume[id]
	}
	for id, differs := range inHour {
		if differs && sinceResume[id] {
			count++
		}
	}
	return count
}

func (b *brake) explain(run *journal.Run, waiting int) string {
	return fmt.Sprintf("the brake is on, and %d flag changes wait: over %d in an hour is too many for a run that flagged %d. "+
		"If a load was wrong, repair it or run termrisk discard; if the data is right, run termrisk resume",
		waiting, b.settings.Limit(run.Tally.Flagged), run.Tally.Flagged)
}
