package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"termrisk/app"
	"termrisk/internal/kafkaio"
)

// subscriber reads risk.changes as an alerting system would.
type subscriber struct{ read kafkaio.Offsets }

type change struct {
	Student        string `json:"student_id"`
	Change, Cause  string
	Group          string
	Hazard         float64
	PreviousHazard float64 `json:"previous_hazard"`
	Reasons        []struct{ Sentence string }
}

func readTopic(ctx context.Context, d *app.Deployment, topic string, from kafkaio.Offsets, visit func(*kafkaio.Message) error) error {
	ends, err := d.Kafka.TopicEdges(ctx, kafkaio.End, topic)
	if err != nil {
		return err
	}
	return d.Kafka.NewReader().ReadTo(ctx, from, ends, func(_ kafkaio.Partition, m *kafkaio.Message) error { return visit(m) })
}

// changes returns those that are new since the last call.
func (s *subscriber) changes(ctx context.Context, d *app.Deployment) (changes []change, err error) {
	if s.read == nil {
		s.read = kafkaio.Offsets{}
	}
	err = readTopic(ctx, d, d.Config.Topics.Changes, s.read, func(m *kafkaio.Message) error {
		changes = append(changes, change{})
		return json.Unmarshal(m.Value, &changes[len(changes)-1])
	})
	return changes, err
}

// show prints the highest raised flag, and the cleared one whose hazard fell most.
func (d *demo) show(changes []change) {
	slices.SortFunc(changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(b.Hazard-b.PreviousHazard, a.Hazard-a.PreviousHazard), cmp.Compare(a.Student, b.Student))
	})
	if at := slices.IndexFunc(changes, func(c change) bool { return c.Change == "raised" }); at >= 0 {
		c := changes[at]
		d.say("  raised   %s (%s), %s: %.0f%% likely to leave this term", c.Student, c.Group, c.Cause, 100*c.Hazard)
		for _, reason := range c.Reasons {
			d.say("           - %s", reason.Sentence)
		}
	}
	for _, c := range slices.Backward(changes) {
		if c.Change == "cleared" && c.Hazard > 0 {
			d.say("  cleared  %s (%s), %s: down from %.0f%% to %.0f%%", c.Student, c.Group, c.Cause, 100*c.PreviousHazard, 100*c.Hazard)
			return
		}
	}
}

// nearestUnflagged finds, on risk.scores, the continuing student with the highest hazard and no flag.
func nearestUnflagged(ctx context.Context, d *app.Deployment) (id string, err error) {
	type score struct {
		Hazard     float64
		Flagged    bool
		Covariates struct{ GPA float64 }
	}
	scores := map[string]score{}
	err = readTopic(ctx, d, d.Config.Topics.Scores, kafkaio.Offsets{}, func(m *kafkaio.Message) (err error) {
		var s score
		if m.Value != nil {
			err = json.Unmarshal(m.Value, &s)
		}
		scores[string(m.Key)] = s
		return err
	})
	for other, s := range scores {
		if !s.Flagged && s.Covariates.GPA > 0 && s.Hazard > scores[id].Hazard {
			id = other
		}
	}
	return id, err
}
