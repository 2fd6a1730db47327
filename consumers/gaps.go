package consumers

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// openGaps lists the gaps that nobody has accepted: those that lanes have met, and the others given.
func openGaps(view *journal.View, metas *state.Metas, others []journal.Gap) []journal.Gap {
	gaps := slices.Clone(others)
	for shard := range metas {
		for _, stored := range metas[shard].Gaps {
			var gap journal.Gap
			if json.Unmarshal([]byte(stored), &gap) == nil {
				gaps = append(gaps, gap)
			}
		}
	}
	gaps = slices.DeleteFunc(gaps, view.Accepts)
	slices.SortFunc(gaps, func(a, b journal.Gap) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(gaps)
}

func describeGaps(gaps []journal.Gap) string {
	const most = 10
	var names []string
	for _, gap := range gaps[:min(len(gaps), most)] {
		names = append(names, gap.String())
	}
	if len(gaps) > most {
		names = append(names, "and more")
	}
	return "Kafka no longer has records that the state lacks: " + strings.Join(names, "; ") + ". Send them again if you can, then run termrisk accept-gaps"
}

func (t *tenure) noteGaps(metas *state.Metas) {
	gaps := openGaps(t.Journal.View(), metas, t.lost)
	if len(gaps) > 0 && !slices.Equal(gaps, t.gaps) {
		t.log.Error("scoring has stopped", zap.String("why", describeGaps(gaps)))
	}
	t.gaps = gaps
}

// lookForDeletedTopics notes the partitions that were once read and whose topic has since been made again.
func (t *tenure) lookForDeletedTopics(current []kafkaio.Partition, progress *state.Progress) {
	ids := map[string]string{}
	for _, p := range current {
		ids[p.Topic] = p.TopicID
	}
	check := func(p kafkaio.Partition) {
		gap := journal.Gap{Partition: p, From: progress.Applied(p.Key()), To: journal.Deleted}
		if id, isInput := ids[p.Topic]; isInput && id != p.TopicID && !slices.Contains(t.lost, gap) {
			t.lost = append(t.lost, gap)
		}
	}
	for _, accepted := range t.Journal.View().Accepted { // which lists every partition that the deployment began with
		check(accepted.Partition)
	}
	for key := range progress[0] {
		if p := (kafkaio.Partition{}); p.UnmarshalText([]byte(key)) == nil {
			check(p)
		}
	}
}

// AcceptGaps lets scoring go on without the records that are missing now, and returns the gaps.
func (d *Deployment) AcceptGaps(ctx context.Context) ([]journal.Gap, error) {
	status, err := d.Status(ctx)
	if err != nil || len(status.gaps) == 0 {
		return nil, err
	}
	return status.gaps, d.Write(ctx, journal.Entry{Accepted: status.gaps})
}

// Write adds an operator's decisions to the journal.
func (d *Deployment) Write(ctx context.Context, entries ...journal.Entry) error {
	w, err := d.Kafka.TopicWriter(ctx, d.Config.Topics.Journal)
	if err == nil {
		_, err = d.Journal.Write(ctx, w, time.Now(), entries...)
	}
	return err
}
