package consumers

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// chores is the scorer's work that goes on even while scoring cannot.
func (t *tenure) chores(ctx context.Context, metas *state.Metas) error {
	t.noteLull(metas)
	more, err := t.publishRejects(ctx, metas)
	if err != nil {
		return err
	}
	if more {
		t.bell.ring()
	}
	if err := t.journal(ctx, t.Journal.View().Unjournalled...); err != nil {
		return err
	}
	if err := t.requestByClock(ctx); err != nil {
		return err
	}
	if err := t.publishScorecard(ctx); err != nil {
		return err
	}
	return t.audit(ctx)
}

// requestByClock asks for each term whose start has passed while the deployment existed.
func (t *tenure) requestByClock(ctx context.Context) error {
	view, now := t.Journal.View(), t.now()
	for _, term := range t.Config.Rules.Calendar.Terms[t.openTerm()+1:] {
		if term.Optional || term.OpensOnEvent || !term.Starts.After(view.DeployedAt) || term.Starts.After(now) {
			continue
		}
		if slices.ContainsFunc(view.Pending, func(c *journal.Command) bool { return c.Term == term.ID }) {
			continue
		}
		t.log.Info("a term has started", zap.String("term", term.ID))
		w := t.post.writer(0)
		addControl(w, t.Config, events.Control{Action: events.OpenTerm, Term: term.ID}, now)
		if err := w.Flush(ctx); err != nil {
			return err
		}
		if _, err := t.Journal.Sync(ctx); err != nil {
			return err
		}
	}
	return nil
}

// audit looks every few seconds for what no step would notice, and mirrors the offsets.
func (t *tenure) audit(ctx context.Context) error {
	if t.now().Sub(t.auditedAt) < 5*time.Second {
		return nil
	}
	t.auditedAt, t.reported = t.now(), "" // writing the report again proves the desk
	ends, err := t.Kafka.TopicEdges(ctx, kafkaio.End, t.outputs()...)
	if err == nil {
		err = t.post.check(ends)
	}
	if err != nil {
		return err
	}
	inputs, err := t.Kafka.Partitions(ctx, t.inputs()...)
	if err != nil {
		return err
	}
	progress, err := t.Store.Progress(ctx)
	if err != nil {
		return err
	}
	t.lookForDeletedTopics(inputs, progress)

	applied := kafkaio.Offsets{}
	for _, p := range inputs {
		applied[p] = progress.Applied(p.Key())
	}
	// Once a day even if nothing moved, since a group's offsets expire.
	if mirrored := fmt.Sprint(applied, t.now().YearDay()); mirrored != t.mirrored {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if err := t.Kafka.Mirror(ctx, applied); err == nil {
			t.mirrored = mirrored
		} else if t.mirrorFailures++; t.mirrorFailures == 3 { // a new cluster's first try always fails
			t.log.Warn("lag tools will not see termrisk's progress", zap.Error(err))
		}
	}
	return nil
}
