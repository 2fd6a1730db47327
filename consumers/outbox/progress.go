package outbox

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/state/codec/ledger"
)

// Progress is what the scorer keeps in Redis for status and for its successor.
type Progress struct {
	OpenTerm string `json:"open_term"`
	Flagged  int64  `json:"flagged"`
	// Applied counts each shard's records whose effects are published.
	Applied [ledger.Shards]int64 `json:"applied"`
	// PeopleEntries counts the merges whose effects are.
	PeopleEntries int `json:"people,omitempty"`
	// Changes is how far into risk.changes the stored flags reach.
	Changes kafkaio.Offsets `json:"changes"`
	// Lost is the gaps that only the scorer can see.
	Lost []journal.Gap `json:"lost"`
	// Paused says why corrections are not being published, if they are not.
	Paused string `json:"paused,omitempty"`
}

// ReadProgress returns the stored progress, and when the oldest batch in the outbox was made, if there is one.
func ReadProgress(ctx context.Context, store *state.Store) (progress Progress, waitingSince time.Time, err error) {
	stored, batches, err := store.Progress(ctx)
	if err != nil {
		return progress, waitingSince, err
	}
	if len(batches) > 0 {
		waitingSince = batchTime(slices.Min(batches))
	}
	if len(stored) > 0 {
		err = json.Unmarshal(stored, &progress)
	}
	return progress, waitingSince, err
}

// EarlierOpenTerm is the open term as Redis knows it. It outlasts a journal that was deleted.
func (p *Publisher) EarlierOpenTerm() string { return p.progress.OpenTerm }

// SetApplied notes that the effects of all that the shards have merged are published.
func (p *Publisher) SetApplied(metas *state.Metas, peopleEntries int) {
	p.progress.PeopleEntries = peopleEntries
	for shard := range metas {
		p.progress.Applied[shard] = metas[shard].Merged
	}
}

// SetPaused notes why corrections are not being published. The empty text means that they are.
func (p *Publisher) SetPaused(why string) { p.progress.Paused = why }

// SaveProgress stores the progress if it has changed, and takes the batches that were sent out of the outbox.
func (p *Publisher) SaveProgress(ctx context.Context, lost []journal.Gap, anyGapOpen bool) error {
	if run := p.journal.View().CompletedRun; run != nil {
		p.progress.OpenTerm = run.Term
	}
	p.progress.Flagged = p.Flagged()
	p.progress.Lost = lost
	if !anyGapOpen { // or the next scorer would not see that changes are missing
		p.progress.Changes = p.producer.endsOf(p.topics.Changes)
	}
	stored, err := json.Marshal(p.progress)
	if err != nil {
		return err
	}
	if string(stored) == p.savedProgress && len(p.sent) == 0 {
		return nil
	}
	write := state.Write{Progress: stored, Sent: p.sent}
	p.savedProgress = string(stored)
	p.sent = nil
	return p.producer.store(ctx, write)
}
