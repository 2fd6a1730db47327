// Package admin is what an operator does to a deployment. An Admin opens terms, pushes models, merges and
// erases students, discards records and accepts gaps, each by a record in the control topic or the journal
// that the service then acts on. Publish and Replay send input records, and need only Kafka. Nothing here
// writes to Redis.
package admin

import (
	"context"
	"fmt"

	"termrisk/config"
	"termrisk/consumers/inputs"
	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/live/query"
	"termrisk/scoring"
	"termrisk/student"
)

// Admin acts on one deployment.
type Admin struct {
	cfg     *config.Config
	kafka   *kafkaio.Client
	journal *journal.Journal
	reader  *query.Reader
	inputs  inputs.Topics
}

// New returns an admin on connections that stay the caller's to close.
func New(cfg *config.Config, kafka *kafkaio.Client, j *journal.Journal, reader *query.Reader) *Admin {
	return &Admin{cfg: cfg, kafka: kafka, journal: j, reader: reader, inputs: inputs.Topics{Config: cfg, Kafka: kafka, Journal: j}}
}

// AcceptGaps lets scoring go on without the records that are missing now, and returns the gaps.
func (a *Admin) AcceptGaps(ctx context.Context) (journal.Gaps, error) {
	gaps, err := a.reader.Gaps(ctx)
	if err != nil || len(gaps) == 0 {
		return nil, err
	}
	return gaps, a.journal.Write(ctx, journal.Entry{Accepted: gaps})
}

// PushModel stores a model, unless it is there already, and may choose it for the next boundary.
func (a *Admin) PushModel(ctx context.Context, model *scoring.Model, activate bool) error {
	if err := model.CheckRun(a.cfg.Policy, student.Moment{}); err != nil {
		return fmt.Errorf("%s: %w", model.ID, err)
	}
	view, err := a.journal.Sync(ctx)
	if err != nil {
		return err
	}
	entries, err := view.EntriesToStore(model)
	if err != nil {
		return err
	}
	if activate && view.ActiveModel != model.ID {
		entries = append(entries, journal.Entry{Activated: &journal.Activation{Model: model.ID}})
	}
	return a.journal.Write(ctx, entries...)
}
