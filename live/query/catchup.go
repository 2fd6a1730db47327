package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"termrisk/consumers/compact"
	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/internal/loop"
	"termrisk/state"
)

// ErrGaps means that the state lacks records which Kafka no longer has.
var ErrGaps = errors.New("the state is incomplete")

// Stage is how far a record has come.
type Stage int

// The stages.
const (
	Stored    Stage = iota // it is in Redis
	Published              // so are its effects on scores and flags
)

const pollEvery = 25 * time.Millisecond

// IsCaughtUp reports whether the state has everything that Kafka has, and all its effects are published.
func (r *Reader) IsCaughtUp(ctx context.Context) (bool, error) {
	status, err := r.Status(ctx)
	return err == nil && status.Lag == 0 && len(status.Gaps) == 0, err
}

// AwaitNoLag waits until the service has dealt with everything that is in Kafka.
func (r *Reader) AwaitNoLag(ctx context.Context) (*Status, error) {
	for {
		status, err := r.Status(ctx)
		if err != nil || status.Lag == 0 {
			return status, err
		}
		if err := loop.Sleep(ctx, pollEvery); err != nil {
			return status, err
		}
	}
}

// CatchUp waits until everything published before the call has reached a stage, and returns the journal
// as it is then. Unlike AwaitNoLag it ends while input keeps coming, and gives up if nothing moves.
func (r *Reader) CatchUp(ctx context.Context, stage Stage) (*journal.View, error) {
	const patience = compact.LongestDelay + 15*time.Second
	ends, err := r.inputs.Edges(ctx, kafkaio.End)
	if err != nil {
		return nil, err
	}
	goal := catchUpGoal{stage: stage, journalTopic: r.cfg.Topics.Journal}
	lastLeft, movedAt := int64(-1), time.Now()
	for {
		p, err := r.readPositions(ctx, ends)
		if err != nil {
			return nil, err
		}
		if gaps := p.gaps(); len(gaps) > 0 {
			return nil, fmt.Errorf("%w: %s", ErrGaps, gaps.Explain())
		}
		switch left := goal.remaining(p); {
		case left == 0:
			return r.journal.Sync(ctx)
		case left != lastLeft:
			lastLeft, movedAt = left, time.Now()
		case time.Since(movedAt) > patience:
			return nil, fmt.Errorf("the service has applied nothing for %s, and earlier records are waiting; is termrisk serve running?", patience)
		}
		if err := loop.Sleep(ctx, pollEvery); err != nil {
			return nil, err
		}
	}
}

type catchUpGoal struct {
	stage        Stage
	journalTopic string
	stored       *state.Metas // where the shards stood once they had all the records
}

// remaining counts the records that have not reached the stage.
func (g *catchUpGoal) remaining(p *positions) (left int64) {
	for partition := range p.ends {
		left += p.unread(partition)
	}
	left += int64(p.differ.Merging)
	if left > 0 || g.stage == Stored {
		g.stored = nil // Redis may have gone back
		return left
	}
	if g.stored == nil {
		g.stored = p.metas
	}
	for shard := range p.metas {
		appended := min(g.stored[shard].Appended, p.metas[shard].Appended)
		left += max(0, appended-p.progress.Applied[shard])
	}
	return left + p.undone(g.journalTopic)
}

// CheckStateIsWhole fails while Redis lacks records that it has had: in a rebuild, or for good.
func (r *Reader) CheckStateIsWhole(ctx context.Context) error {
	view, err := r.journal.Sync(ctx) // before the offsets, which only grow
	if err != nil {
		return err
	}
	offsets, err := r.store.Offsets(ctx)
	if err != nil {
		return err
	}
	metas, err := r.store.Metas(ctx)
	if err != nil {
		return err
	}
	isNews := func(gap journal.Gap) bool {
		return gap.Cause != journal.LostJournal && gap.From >= view.Read[gap.Partition]
	}
	if gaps := slices.DeleteFunc(view.OpenGaps(metas.Gaps(), nil), isNews); len(gaps) > 0 {
		return fmt.Errorf("%w: %s", ErrGaps, gaps.Explain())
	}
	if len(view.OpenGaps(nil, view.NotYetRead(offsets.Applied))) == 0 {
		return nil
	}
	gaps, err := r.Gaps(ctx)
	if len(gaps) > 0 {
		return fmt.Errorf("%w: %s", ErrGaps, gaps.Explain())
	}
	return cmp.Or(err, ErrRebuilding)
}
