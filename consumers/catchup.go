package consumers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"termrisk/internal/kafkaio"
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

// CatchUp waits until everything published before the call has reached a stage. Unlike Settle it
// ends while input keeps coming, and gives up if nothing moves.
func (d *Deployment) CatchUp(ctx context.Context, stage Stage) error {
	const patience = mergeAtAge + 15*time.Second
	ends, err := d.Kafka.TopicEdges(ctx, highWatermarks, d.inputs()...)
	if err != nil {
		return err
	}
	b, least, movedAt := &barrier{ends: ends}, int64(-1), time.Now()
	for {
		left, err := d.remaining(ctx, b, stage)
		if err != nil || left == 0 {
			return err
		}
		if left != least {
			least, movedAt = left, time.Now()
		} else if time.Since(movedAt) > patience {
			return fmt.Errorf("the service has applied nothing for %s, and earlier records are waiting; is termrisk serve running?", patience)
		}
		if err := kafkaio.Sleep(ctx, 25*time.Millisecond); err != nil {
			return err
		}
	}
}

// remaining counts the records before a barrier that have not reached a stage.
func (d *Deployment) remaining(ctx context.Context, b *barrier, stage Stage) (left int64, err error) {
	progress, err := d.Store.Progress(ctx)
	if err != nil {
		return 0, err
	}
	metas, err := d.Store.Metas(ctx)
	if err != nil {
		return 0, err
	}
	view, err := d.Journal.Sync(ctx)
	if err != nil {
		return 0, err
	}
	report, _, err := readReport(ctx, d.Store)
	if err != nil {
		return 0, err
	}
	if gaps := openGaps(view, metas, report.Lost); len(gaps) > 0 {
		return 0, fmt.Errorf("%w: %s", ErrGaps, describeGaps(gaps))
	}
	for p, end := range b.ends {
		left += max(0, end-progress.Applied(p.Key()))
	}
	if left > 0 || stage == Stored {
		b.marked = nil
		return left, nil
	}
	if b.marked == nil {
		b.marked = metas
	}
	for shard := range metas {
		left += max(0, min(b.marked[shard].Appended, metas[shard].Appended)-report.Applied[shard])
	}
	if view.Run != view.Open {
		left++
	}
	return left, nil
}

// Edition is the scorer's last word on what it has published.
type Edition struct {
	name      string
	confirmed bool // the scorer has compared the history with Kafka
	flagged   int64
}

// Edition changes whenever the scorer has published.
func (d *Deployment) Edition(ctx context.Context) (Edition, error) {
	r, _, err := readReport(ctx, d.Store)
	e := Edition{fmt.Sprint(r.Applied, r.Changes), r.Applied != report{}.Applied, r.Flagged}
	if r.OpenTerm == "" {
		e.flagged = -1 // the report has gone with the rest
	}
	return e, err
}

// Vouches reports whether a history with this many flags can be believed. After a loss of Redis it cannot, until it is rebuilt.
func (e Edition) Vouches(flags int) bool { return e.confirmed || e.flagged == int64(flags) }
