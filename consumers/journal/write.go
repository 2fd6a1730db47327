package journal

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"termrisk/events"
	"termrisk/internal/kafkaio"
)

// Write appends an operator's decisions.
func (j *Journal) Write(ctx context.Context, entries ...Entry) error {
	w, err := j.kafka.TopicWriter(ctx, j.cfg.Topics.Journal)
	if err != nil {
		return err
	}
	return j.WriteWith(ctx, w, time.Now(), entries...)
}

// WriteWith appends entries through a writer for the journal topic. When it returns, View has them.
func (j *Journal) WriteWith(ctx context.Context, w *kafkaio.Writer, now time.Time, entries ...Entry) error {
	for _, entry := range entries {
		entry.Format = entry.format()
		entry.Time = now.UTC()
		text, err := json.Marshal(entry)
		if err != nil {
			return err
		}
		name := rand.Text()
		parts := slices.Collect(slices.Chunk(text, partBytes))
		for i, part := range parts {
			key := fmt.Appendf(nil, keyFormat, name, i+1, len(parts))
			w.Add(j.cfg.Topics.Journal, &kafkaio.Message{Key: key, Value: part, Time: now.UnixNano()})
		}
	}
	if err := w.Flush(ctx); err != nil {
		return err
	}
	_, err := j.Sync(ctx)
	return err
}

// Send publishes an operator's control record, and returns the id that it will be known by.
func (j *Journal) Send(ctx context.Context, c events.Control) (id string, err error) {
	w, err := j.kafka.TopicWriter(ctx, j.cfg.Topics.Control)
	if err != nil {
		return "", err
	}
	w.Stored = func(p kafkaio.Partition, offset int64, _ int) {
		id = (&Command{Place: Place{Partition: p, Offset: offset}}).ID()
	}
	err = j.SendWith(ctx, w, time.Now(), c)
	return id, err
}

// SendWith publishes a control record through a writer for the control topic.
func (j *Journal) SendWith(ctx context.Context, w *kafkaio.Writer, now time.Time, c events.Control) error {
	// One key for all, so that they keep their order however many partitions there are.
	w.Add(j.cfg.Topics.Control, &kafkaio.Message{Key: []byte("termrisk"), Value: c.Marshal(), Time: now.UnixNano()})
	return w.Flush(ctx)
}
