package query

import (
	"context"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/consumers/snapshot"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/source"
	"termrisk/state"
)

// Status is where a deployment stands. It needs no running replica.
type Status struct {
	OpenTerm *string `json:"open_term"` // nil before the first run
	// Lag counts the input records whose effects are not published yet.
	Lag int64 `json:"lag"`
	// Model scored the open term or, before the first run, will; NextModel scores the next.
	Model     string `json:"model"`
	NextModel string `json:"next_model"`
	Flagged   int64  `json:"flagged"`
	Rejected  int64  `json:"rejected"`
	// Held is the runs that are waiting, and Gaps the missing records that stop all scoring.
	Held []*events.Run `json:"held"`
	Gaps []string      `json:"gaps"`
	// Paused says why corrections are not being published, if they are not.
	Paused string `json:"paused,omitempty"`

	// Feeds is the input topics.
	Feeds []FeedStatus `json:"feeds"`

	// OpenedAt is when the open term's run completed, and OutboxSince when the oldest change that waits
	// for Kafka was made. Either may be zero.
	OpenedAt    time.Time `json:"-"`
	OutboxSince time.Time `json:"-"`
}

// FeedStatus counts the records that a topic has ever had, and those that Redis has not taken yet.
type FeedStatus struct {
	Topic   string `json:"topic"`
	Records int64  `json:"records"`
	Unread  int64  `json:"unread"`
}

// positions is how far each stage has come.
type positions struct {
	ends        kafkaio.Offsets // of the input topics, and of the instructions to the shards
	offsets     *state.Offsets
	metas       *state.Metas
	view        *journal.View
	progress    outbox.Progress
	outboxSince time.Time
	differ      snapshot.ShardsDiffer
}

// readPositions reads in the order that records flow, so that none is missed between two stages.
func (r *Reader) readPositions(ctx context.Context, ends kafkaio.Offsets) (p *positions, err error) {
	p = &positions{}
	if p.offsets, err = r.store.Offsets(ctx); err != nil {
		return nil, err
	}
	if p.metas, err = r.store.Metas(ctx); err != nil {
		return nil, err
	}
	if p.view, err = r.journal.Sync(ctx); err != nil {
		return nil, err
	}
	if p.differ, err = r.summarizer.Compare(p.view, p.metas); err != nil {
		return nil, err
	}
	p.ends = p.view.WithInstructions(ends)
	p.progress, p.outboxSince, err = outbox.ReadProgress(ctx, r.store)
	return p, err
}

func (r *Reader) presentPositions(ctx context.Context) (*positions, error) {
	ends, err := r.inputs.Edges(ctx, kafkaio.End)
	if err != nil {
		return nil, err
	}
	return r.readPositions(ctx, ends)
}

func (p *positions) gaps() journal.Gaps {
	return p.view.OpenGaps(p.metas.Gaps(), slices.Concat(p.progress.Lost, p.view.NoLongerRead(p.offsets.Applied, p.ends)))
}

// undone counts the journal's decisions that the service has yet to carry out.
func (p *positions) undone(journalTopic string) (count int64) {
	for partition := range p.ends {
		if partition.Topic == journalTopic {
			count += min(p.unread(partition), 1)
		}
	}
	progressIsOld := p.view.HasRunOrBrakedSince(p.progress.Decided) // as after Redis has gone back
	if p.view.RunInProgress() || p.view.Brake.IsResumed || progressIsOld {
		count++
	}
	if p.differ.Merging > 0 || p.view.PeopleEntries != p.progress.PeopleEntries || len(p.view.Discards) != p.progress.Discards {
		count++
	}
	return count
}

// unread counts a partition's records that Redis has not taken.
func (p *positions) unread(partition kafkaio.Partition) int64 {
	return max(0, p.ends[partition]-p.offsets.Applied(partition.Key()))
}

// Gaps lists the missing records that stop all scoring.
func (r *Reader) Gaps(ctx context.Context) (journal.Gaps, error) {
	p, err := r.presentPositions(ctx)
	if err != nil {
		return nil, err
	}
	return p.gaps(), nil
}

// Status says where the deployment stands. A lag of 0 means that all is done.
func (r *Reader) Status(ctx context.Context) (*Status, error) {
	p, err := r.presentPositions(ctx)
	if err != nil {
		return nil, err
	}
	s := &Status{
		Model: p.view.ActiveModel, NextModel: p.view.ActiveModel, Flagged: p.progress.Flagged, Paused: p.progress.Paused,
		Held: []*events.Run{}, Gaps: p.gaps().Names(), OpenedAt: p.view.CompletedAt, OutboxSince: p.outboxSince,
	}
	if run := p.view.CompletedRun; run != nil {
		s.OpenTerm, s.Model = &run.Term, run.Model
		if p.progress.OpenTerm == "" && s.Paused == "" {
			s.Paused = "Redis has lost its state, so these counts are incomplete until the service has rebuilt it; subscribers' flags stand"
		}
	}
	if p.differ.InRules {
		s.Paused = "corrections wait while the replicas have different terms, grades or attributes, or are taking up new ones: " +
			"give them all the same configuration"
	}
	s.addFeed(r.cfg.Topics.Control, p)
	for _, topic := range source.Topics(r.cfg) {
		s.addFeed(topic, p)
	}
	for shard, meta := range p.metas {
		s.Lag += max(0, meta.Appended-p.progress.Applied[shard]) + meta.RejectsWaiting
		s.Rejected += meta.Rejected
	}
	s.Lag += p.undone(r.cfg.Topics.Journal)
	s.addRequests(p)
	return s, nil
}

func (s *Status) addFeed(topic string, p *positions) {
	feed := FeedStatus{Topic: topic}
	isRead := false
	for partition, end := range p.ends {
		if partition.Topic == topic {
			isRead = true
			feed.Records += end
			feed.Unread += p.unread(partition)
		}
	}
	if isRead {
		s.Feeds = append(s.Feeds, feed)
	}
	s.Lag += feed.Unread
}

func (s *Status) addRequests(p *positions) {
	for _, request := range p.view.Pending {
		if request.State != journal.Untried {
			s.Held = append(s.Held, request.Record)
		} else if request.Offset < p.offsets.Applied(request.Partition.Key()) { // or it is counted already
			s.Lag++
		}
	}
}

// CompletedRuns lists the records of the runs that had completed when the journal was last read, newest first.
func (r *Reader) CompletedRuns() []*events.Run {
	view, records := r.journal.View(), []*events.Run{}
	for _, run := range slices.Backward(view.Runs) {
		if answer := view.Answers[run.Request]; answer != nil && answer.IsCompleted() {
			records = append(records, answer.Run)
		}
	}
	return records
}
