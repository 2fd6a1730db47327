package admin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/internal/output"
	"termrisk/live/query"
	"termrisk/source"
	"termrisk/student"
)

// DiscardPlan is a discard that has not been made yet, and what it touches.
type DiscardPlan struct {
	journal.Discard
	// Records leaves out those that are discarded already. Flags counts those of the Students who are flagged, or
	// whose flag has changed since From.
	Records, Students, Flags int
	// PrecedesRun is true if the open term's run came after some of the records.
	PrecedesRun bool
}

// PlanDiscard finds an input topic's records between two Kafka timestamps. A feed's name stands for its topic.
func (a *Admin) PlanDiscard(ctx context.Context, topic string, from, to time.Time) (*DiscardPlan, error) {
	topic, err := a.findInput(topic)
	if err != nil {
		return nil, err
	}
	view, err := a.journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	if err := a.checkCanReread(ctx, view); err != nil {
		return nil, err
	}
	plan := &DiscardPlan{Discard: journal.Discard{Topic: topic, From: from, To: to, Made: time.Now().Truncate(time.Millisecond)}}
	students, err := a.findDiscarded(ctx, view, plan)
	if err != nil {
		return nil, err
	}
	flagged, err := a.flaggedSince(ctx, from)
	if err != nil {
		return nil, err
	}
	plan.Students = len(students)
	plan.Flags = len(slices.DeleteFunc(flagged, func(id string) bool { return !students[id] }))
	return plan, nil
}

// flaggedSince lists the students who are flagged, or whose flag has changed since a time.
func (a *Admin) flaggedSince(ctx context.Context, since time.Time) ([]string, error) {
	ids, err := a.reader.Flagged(ctx)
	if err != nil {
		return nil, err
	}
	starts, ends, err := a.kafka.CommittedRange(ctx, a.cfg.Topics.Changes)
	if err != nil {
		return nil, err
	}
	err = a.kafka.NewReader().ReadTo(ctx, starts, ends, func(_ kafkaio.Partition, m *kafkaio.Message) error {
		if !time.Unix(0, m.Time).Before(since) {
			ids = append(ids, string(m.Key))
		}
		return nil
	})
	slices.Sort(ids)
	return slices.Compact(ids), err
}

func (a *Admin) findInput(name string) (topic string, err error) {
	topics := source.Topics(a.cfg)
	if slices.Contains(topics, name) {
		return name, nil
	}
	for feed := range student.FeedCount {
		if slices.Contains(feed.FileNames(), name) {
			return a.cfg.Topics.Of(feed), nil
		}
	}
	return "", fmt.Errorf("%s is not an input topic; those are %s", name, output.Series(topics, "and"))
}

// checkCanReread fails if Redis has facts that Kafka could not give back.
func (a *Admin) checkCanReread(ctx context.Context, view *journal.View) error {
	if err := a.findLoss(ctx, view); err != nil {
		return fmt.Errorf("a discard reads all the input afresh, and %w; send corrections instead", err)
	}
	return nil
}

func (a *Admin) findLoss(ctx context.Context, view *journal.View) error {
	topics, err := a.inputs.InUse(ctx)
	if err != nil {
		return err
	}
	starts, err := a.kafka.TopicEdges(ctx, kafkaio.Start, topics...)
	if err != nil {
		return err
	}
	missing := view.NoLongerRead(func(string) int64 { return 0 }, starts)
	for p, start := range starts {
		missing = append(missing, journal.Gap{Partition: p, To: start})
	}
	if gaps := view.OpenGaps(nil, missing); len(gaps) > 0 {
		return fmt.Errorf("these records are no longer there: %s", gaps[0])
	}
	retentions, err := a.kafka.Retentions(ctx, topics...)
	if err != nil {
		return err
	}
	for _, topic := range topics {
		retention, isKnown := retentions[topic]
		if !isKnown {
			return fmt.Errorf("without the right DescribeConfigs it cannot tell that %s keeps everything", topic)
		}
		if retention.Compacted {
			return fmt.Errorf("%s is compacted, so earlier versions may be gone", topic)
		}
	}
	return nil
}

// findDiscarded completes a plan from its topic, and returns the students whom the records are about.
func (a *Admin) findDiscarded(ctx context.Context, view *journal.View, plan *DiscardPlan) (students map[string]bool, err error) {
	starts, ends, err := a.kafka.CommittedRange(ctx, plan.Topic)
	if err != nil {
		return nil, err
	}
	plan.Ends = ends
	students = map[string]bool{}
	note := func(id []byte, _ []student.Fact) {
		if present := view.Canonical(string(id)); !view.IsErased(present) {
			students[present] = true
		}
	}
	decoder := source.NewDecoder(a.cfg, plan.Topic, student.NewNames(a.cfg.Rules))
	err = a.kafka.NewReader().ReadTo(ctx, starts, ends, func(p kafkaio.Partition, m *kafkaio.Message) error {
		if !plan.Covers(p, m) || view.IsDiscarded(p, m) {
			return nil
		}
		plan.Records++
		plan.PrecedesRun = plan.PrecedesRun || time.Unix(0, m.Time).Before(view.CompletedAt)
		return unlessReject(decoder.Decode(ctx, m, note))
	})
	return students, err
}

// Discard carries out a plan, and waits until scores and flags follow.
func (a *Admin) Discard(ctx context.Context, plan *DiscardPlan) error {
	if err := a.checkCanReread(ctx, a.journal.View()); err != nil { // again, as the operator may have thought for a while
		return err
	}
	if err := a.journal.Write(ctx, journal.Entry{Discarded: &plan.Discard}); err != nil {
		return err
	}
	if _, err := a.reader.CatchUp(ctx, query.Published); err != nil {
		return fmt.Errorf("the discard is recorded, but it is not carried out yet: %w", err)
	}
	return nil
}
