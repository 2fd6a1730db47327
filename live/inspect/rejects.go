package inspect

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/student"
)

// Group is the rejects of one topic with one error.
type Group struct {
	Topic string
	Cause student.Cause
	Error string
	// Records are by partition and offset.
	Records []Origin
	// After a Replay: how many were read this time, and how many were not. The rest are erased, discarded, or no longer in Kafka.
	Replayed, StillBad int
}

// Origin is where a rejected record is.
type Origin struct {
	kafkaio.Partition
	Offset int64
}

func (o Origin) compare(other Origin) int {
	return cmp.Or(o.Compare(other.Partition), cmp.Compare(o.Offset, other.Offset))
}

// Filter chooses rejects. Its zero value takes all.
type Filter struct {
	Topic string
	Cause student.Cause
}

func (f Filter) takes(r *events.Reject) bool {
	return (f.Topic == "" || f.Topic == r.Topic) && (f.Cause == "" || f.Cause == r.Cause)
}

// Rejects reads the rejects topic into groups, the largest first.
func Rejects(ctx context.Context, cfg *config.Config, kafka *kafkaio.Client, filter Filter) ([]*Group, error) {
	from, to, err := kafka.CommittedRange(ctx, cfg.Topics.Rejects)
	if err != nil {
		return nil, err
	}
	var groups []*Group
	byError := map[[2]string]*Group{}
	err = kafka.NewReader().ReadTo(ctx, from, to, func(_ kafkaio.Partition, m *kafkaio.Message) error {
		var r events.Reject
		isOurs := json.Unmarshal(m.Value, &r) == nil && r.Topic != ""
		if !isOurs || !filter.takes(&r) {
			return nil
		}
		group := byError[[2]string{r.Topic, r.Error}]
		if group == nil {
			group = &Group{Topic: r.Topic, Cause: r.Cause, Error: r.Error}
			byError[[2]string{r.Topic, r.Error}] = group
			groups = append(groups, group)
		}
		group.Records = append(group.Records, Origin{kafkaio.Partition{Topic: group.Topic, Index: r.Partition, TopicID: r.TopicID}, r.Offset})
		return nil
	})
	for _, group := range groups {
		slices.SortFunc(group.Records, Origin.compare)
		group.Records = slices.Compact(group.Records) // a crash can have one published twice
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(len(b.Records)-len(a.Records), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Error, b.Error))
	})
	return groups, err
}
