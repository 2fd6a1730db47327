package scorer

import (
	"context"
	"slices"
	"time"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// sourceRecorder writes down which partitions the state came from and how far, so that a rebuild can
// tell if any of that is no longer on offer.
type sourceRecorder struct {
	topics    config.Topics
	inputs    []string
	store     *state.Store
	journal   *journal.Journal
	publisher *outbox.Publisher
	now       func() time.Time

	checkedAt, recordedAt time.Time
}

// recordIfDue records at once a partition that is new or no longer read, and the others daily.
func (r *sourceRecorder) recordIfDue(ctx context.Context) error {
	if r.now().Sub(r.checkedAt) < auditEvery {
		return nil
	}
	r.checkedAt = r.now()
	news, err := r.news(ctx)
	if err != nil {
		return err
	}
	recorded := r.journal.View().Read
	cannotWait := func(p kafkaio.Partition) bool { return recorded[p] == 0 || !slices.Contains(r.inputs, p.Topic) }
	if !slices.ContainsFunc(news.Partitions(), cannotWait) && r.now().Sub(r.recordedAt) < 24*time.Hour {
		return nil
	}
	r.recordedAt = r.now()
	return r.publisher.WriteJournal(ctx, entriesToRecord(news)...)
}

// news returns the offsets of facts' partitions that are beyond what the journal has.
func (r *sourceRecorder) news(ctx context.Context) (kafkaio.Offsets, error) {
	offsets, err := r.store.Offsets(ctx)
	if err != nil {
		return nil, err
	}
	recorded := r.journal.View().Read
	news := kafkaio.Offsets{}
	for key := range offsets[0] {
		var p kafkaio.Partition
		if p.UnmarshalText([]byte(key)) != nil || p.Topic == r.topics.Control || p.Topic == r.topics.Journal {
			continue
		}
		if applied := offsets.Applied(key); applied > recorded[p] {
			news[p] = applied
		}
	}
	return news, nil
}

func entriesToRecord(news kafkaio.Offsets) []journal.Entry {
	if len(news) == 0 {
		return nil
	}
	return []journal.Entry{{Read: news}}
}
