package consumers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/internal/parallel"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/student/ledger"
	"termrisk/student/roster"
)

// ErrGaps means that the state lacks records which Kafka no longer has.
var ErrGaps = errors.New("the state is incomplete")

// ErrOtherRules means that the pages in Redis cannot be read under this configuration.
var ErrOtherRules = errors.New("the state was built under other terms, grades or attributes: use the service's configuration, or wait until it has taken up the new one")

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

// Summary sums what the shards know of their students.
func (d *Deployment) Summary(ctx context.Context, view *journal.View) (*roster.Summary, error) {
	metas, err := d.Store.Metas(ctx)
	if err != nil {
		return nil, err
	}
	return d.usableSummary(view, metas)
}

func (d *Deployment) usableSummary(view *journal.View, metas *state.Metas) (*roster.Summary, error) {
	summary, err := sumShards(d.Config.Rules, roster.Stamp(d.Config.Rules), view, metas)
	if err == nil && summary == nil {
		err = ErrOtherRules
	}
	return summary, err
}

// Rehearsal is a copy of what a boundary would read, taken without the scorer's knowledge.
type Rehearsal struct {
	// Pages holds every page, by number. They may be replaced to try another roster.
	Pages   [ledger.Pages][]byte
	Summary *roster.Summary
}

// Rehearse copies the pages.
func (d *Deployment) Rehearse(ctx context.Context) (*Rehearsal, error) {
	r, metas := &Rehearsal{}, &state.Metas{}
	err := parallel.Try(ledger.Shards, func() func(int) error {
		return func(shard int) error {
			taken, err := d.Store.Peek(ctx, shard)
			metas[shard] = taken.Meta
			for number, content := range taken.Pages {
				r.Pages[number] = content
			}
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	view, err := d.Journal.Sync(ctx)
	if err == nil {
		r.Summary, err = d.usableSummary(view, metas)
	}
	return r, err
}

// Weigh scores a term's roster as its boundary would.
func (r *Rehearsal) Weigh(model *scoring.Model, term int, now time.Time) ([]scoring.Score, scoring.Boundary, error) {
	s := &snapshot{summary: r.Summary}
	for number, content := range r.Pages {
		s.pages = append(s.pages, page{number: number, content: content})
	}
	return s.weigh(model, term, now)
}
