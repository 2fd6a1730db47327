package consumers

import (
	"context"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers/journal"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/state/codec/ledger"
)

// tenure is one unbroken spell as the scorer.
type tenure struct {
	*Service
	desk           *state.Desk
	mayRecallAt    time.Time
	said           *said // nil until recalled
	post           *post
	report         report
	reported       string
	auditedAt      time.Time
	mirrored       string
	mirrorFailures int

	// lost is the gaps that only an audit or a recall can see, and gaps all that stop scoring now.
	lost, gaps []journal.Gap
	// recovery must be passed before anything is scored: until then the state may be older than what was said.
	recovery  *barrier
	recovered bool

	attempt *attempt
	retry   retry

	models         map[string]*scoring.Model
	versions       [ledger.Shards]string // of the pages last taken
	firstTerm      int
	passes         int
	archiveChecked bool
	dismissedAt    *journal.View
	everything     bool // every page must be looked at, not only the dirty ones
}

func (t *tenure) step(ctx context.Context) (pause, error) {
	if t.said == nil {
		if t.now().Before(t.mayRecallAt) {
			return soon, nil
		}
		if err := t.recall(ctx); err != nil {
			return idle, err
		}
	}
	metas, err := t.desk.Shards().Metas(ctx)
	if err != nil {
		return idle, err
	}
	if err := t.chores(ctx, metas); err != nil {
		return idle, err
	}
	wait, err := t.score(ctx, metas)
	if err == nil {
		err = t.writeReport(ctx, nil)
	}
	return wait, err
}

func (t *tenure) score(ctx context.Context, metas *state.Metas) (pause, error) {
	if t.noteGaps(metas); len(t.gaps) > 0 {
		t.recovery, t.recovered, t.attempt = nil, false, nil
		if err := t.dismissErased(ctx); err != nil {
			return idle, err
		}
		return idle, t.holdForGaps(ctx, metas)
	}
	if !t.recovered {
		if err := t.recover(ctx, metas); err != nil || !t.recovered {
			return soon, err
		}
	}
	if view := t.Journal.View(); view.Run != view.Open {
		return soon, t.resumeRun(ctx, metas)
	}
	ran, err := t.tryBoundary(ctx, metas)
	if err != nil || ran {
		return pause{}, err
	}
	if t.attempt == nil || !t.attempt.merging() { // else the boundary is moments away, and covers them
		err = t.correct(ctx, metas)
	}
	if t.attempt != nil || t.retry.waiting {
		return soon, err
	}
	return idle, err
}

func (t *tenure) recover(ctx context.Context, metas *state.Metas) (err error) {
	if t.recovery == nil {
		// No earlier scorer can have acted on anything past the stable offsets.
		if t.recovery, err = t.newBarrier(ctx, stableOffsets); err != nil {
			return err
		}
	}
	if t.recovered, err = t.passed(ctx, t.recovery, metas); t.recovered {
		t.log.Info("caught up and scoring", zap.Int64("flagged", t.said.flagged.Load()))
	}
	return err
}

// journal writes decisions down.
func (t *tenure) journal(ctx context.Context, entries ...journal.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	_, err := t.Journal.Write(ctx, t.post.writer(0), t.now(), entries...)
	return err
}
