package outbox

import (
	"cmp"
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
	// Discards counts those that the state has been read afresh for.
	Discards int `json:"discards,omitempty"`
	// Decided is the last of the journal's entries that has been acted on.
	Decided journal.Bookmark `json:"decided,omitzero"`
	// Changes is how far into risk.changes the stored flags reach.
	Changes kafkaio.Offsets `json:"changes"`
	// ChangesFrom and Rejects are checkpoints: the next scorer reads those two topics only from there on.
	ChangesFrom kafkaio.Offsets   `json:"changes_from,omitempty"`
	Rejects     RejectsCheckpoint `json:"rejects,omitzero"`
	// Expired is each shard's count of expired students when their ids and scores were last taken out.
	Expired []int `json:"expired,omitempty"`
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

// SavePaused says in the stored progress why a scorer that has no Publisher does nothing.
func SavePaused(ctx context.Context, store *state.Store, fenced *state.FencedStore, why string) error {
	progress, _, err := ReadProgress(ctx, store)
	if err != nil {
		return err
	}
	progress.Paused = why
	stored, err := json.Marshal(progress)
	if err != nil {
		return err
	}
	return fenced.Write(ctx, state.Write{Progress: stored})
}

// EarlierOpenTerm is the open term as risk.runs or Redis knows it. It outlasts a journal that was lost.
func (p *Publisher) EarlierOpenTerm() string { return cmp.Or(p.lastTerm, p.progress.OpenTerm) }

// Expired returns what SetExpired last noted, or nil.
func (p *Publisher) Expired() []int { return p.progress.Expired }

// SetExpired notes each shard's count of the expired students who have been taken out.
func (p *Publisher) SetExpired(counts []int) { p.progress.Expired = counts }

// SetApplied notes that the effects of all that the shards have merged are published.
func (p *Publisher) SetApplied(metas *state.Metas, peopleEntries int) {
	p.progress.PeopleEntries = peopleEntries
	for shard := range metas {
		p.progress.Applied[shard] = metas[shard].Merged
	}
}

// SetDiscards notes how many discards the state has been read afresh for.
func (p *Publisher) SetDiscards(count int) { p.progress.Discards = count }

// SetPaused notes why corrections are not being published. The empty text means that they are.
func (p *Publisher) SetPaused(why string) { p.progress.Paused = why }

// LostDecisions returns a gap if the journal no longer has the last entry that was acted on.
func (p *Publisher) LostDecisions() []journal.Gap { return p.journal.View().Lacks(p.progress.Decided) }

// SaveProgress stores the progress if it has changed, and takes the batches that were sent out of the outbox.
func (p *Publisher) SaveProgress(ctx context.Context, lost []journal.Gap, anyGapOpen bool) error {
	if run := p.journal.View().CompletedRun; run != nil {
		p.progress.OpenTerm = run.Term
	}
	p.progress.Flagged = p.Flagged()
	p.progress.Lost = lost
	p.progress.Rejects = RejectsCheckpoint{From: p.producer.endsOf(p.topics.Rejects), Below: p.rejects.below}
	if !anyGapOpen { // or the next scorer would not see that changes or decisions are missing
		p.progress.Decided = p.journal.View().LastDecision()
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
