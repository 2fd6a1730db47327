package consumers

import (
	"context"
	"time"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
)

func addControl(w *kafkaio.Writer, cfg *config.Config, c events.Control, now time.Time) {
	// One key for all, so that they keep their order however many partitions there are.
	w.Add(cfg.Topics.Control, &kafkaio.Message{Key: []byte("termrisk"), Value: c.Marshal(), Time: now.UnixNano()})
}

// Send publishes a control record, and returns the id that the journal will know it by.
func (d *Deployment) Send(ctx context.Context, c events.Control) (id string, err error) {
	w, err := d.Kafka.TopicWriter(ctx, d.Config.Topics.Control)
	if err != nil {
		return "", err
	}
	w.Stored = func(p kafkaio.Partition, offset int64, _ int) {
		id = (&journal.Command{Partition: p, Offset: offset}).ID()
	}
	addControl(w, d.Config, c, time.Now())
	err = w.Flush(ctx)
	return id, err
}

// OpenTerm asks for a boundary and waits for the answer: a completed or held run. If the request
// changed nothing, fresh is false and the run is the term's last, if it had one.
func (d *Deployment) OpenTerm(ctx context.Context, term string, force bool) (run *events.Run, fresh bool, err error) {
	id, err := d.Send(ctx, events.Control{Action: events.OpenTerm, Term: term, Force: force})
	for err == nil {
		var view *journal.View
		if view, err = d.Journal.Await(ctx, longPoll); err != nil || view.Answers[id] == nil {
			continue
		}
		if run := view.Answers[id].Run; run != nil {
			return run, true, nil
		}
		return view.Completed(term), false, nil
	}
	return nil, false, err
}

// Settle waits until the service has dealt with everything published so far.
func (d *Deployment) Settle(ctx context.Context) (*Status, error) {
	for {
		status, err := d.Status(ctx)
		if err != nil || status.Lag == 0 {
			return status, err
		}
		if err := kafkaio.Sleep(ctx, 25*time.Millisecond); err != nil {
			return status, err
		}
	}
}
