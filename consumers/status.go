package consumers

import (
	"context"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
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

	gaps         []journal.Gap
	openedAt     time.Time
	oldestParcel time.Time
}

// FeedStatus counts the records that a topic has ever had, and those that Redis has not taken yet.
type FeedStatus struct {
	Topic   string `json:"topic"`
	Records int64  `json:"records"`
	Unread  int64  `json:"unread"`
}

// Status reads in the order that records flow, so that a lag of 0 means that all is done.
func (d *Deployment) Status(ctx context.Context) (*Status, error) {
	ends, err := d.Kafka.TopicEdges(ctx, kafkaio.End, d.inputs()...)
	if err != nil {
		return nil, err
	}
	progress, err := d.Store.Progress(ctx)
	if err != nil {
		return nil, err
	}
	metas, err := d.Store.Metas(ctx)
	if err != nil {
		return nil, err
	}
	view, err := d.Journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	report, parcels, err := readReport(ctx, d.Store)
	if err != nil {
		return nil, err
	}

	s := &Status{Model: view.Active, NextModel: view.Active, Flagged: report.Flagged, Held: []*events.Run{}, Gaps: []string{}, openedAt: view.OpenedAt}
	if s.Paused = report.Paused; view.Open != nil {
		s.OpenTerm, s.Model = &view.Open.Term, view.Open.Model
	}
	for _, topic := range d.inputs() {
		feed := FeedStatus{Topic: topic}
		if view.Open != nil && report.OpenTerm == "" {
			s.Paused = "Redis has lost its state, so these counts are incomplete until the service has rebuilt it; subscribers' flags stand"
		}
		for p, end := range ends {
			if p.Topic == topic {
				feed.Records, feed.Unread = feed.Records+end, feed.Unread+max(0, end-progress.Applied(p.Key()))
			}
		}
		s.Feeds, s.Lag = append(s.Feeds, feed), s.Lag+feed.Unread
	}
	for shard := range metas {
		s.Lag += max(0, metas[shard].Appended-report.Applied[shard]) + metas[shard].RejectsWaiting
		s.Rejected += metas[shard].Rejected
	}
	s.addRequests(view, progress.Applied)
	s.gaps = openGaps(view, metas, report.Lost)
	for _, gap := range s.gaps {
		s.Gaps = append(s.Gaps, gap.String())
	}
	if len(parcels) > 0 {
		s.oldestParcel = parcelTime(slices.Min(parcels))
	}
	return s, nil
}

func (s *Status) addRequests(view *journal.View, applied func(source string) int64) {
	if view.Run != view.Open {
		s.Lag++
	}
	for _, request := range view.Pending {
		if answer := view.Answers[request.ID()]; answer != nil {
			s.Held = append(s.Held, answer.Run)
		} else if request.Offset < applied(request.Partition.Key()) { // or it is counted already
			s.Lag++
		}
	}
}
