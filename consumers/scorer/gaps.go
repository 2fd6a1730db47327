package scorer

import (
	"slices"

	"go.uber.org/zap"

	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// gapTracker knows which records are missing from both Kafka and the state.
type gapTracker struct {
	journal *journal.Journal
	log     *zap.Logger

	lost []journal.Gap // those that ingest cannot see: topics that are gone or cut back, and expired changes
	open journal.Gaps  // all that stop scoring now
}

// update reports whether any gap stops scoring.
func (g *gapTracker) update(metas *state.Metas) (anyOpen bool) {
	open := g.journal.View().OpenGaps(metas.Gaps(), g.lost)
	if len(open) > 0 && !slices.Equal(open, g.open) {
		g.log.Error("scoring has stopped", zap.String("why", open.Explain()))
	}
	g.open = open
	return len(open) > 0
}

func (g *gapTracker) anyOpenIn(topic string) bool {
	return slices.ContainsFunc(g.open, func(gap journal.Gap) bool { return gap.Partition.Topic == topic })
}

// findLostInput notes what the state once had, or was about to read, and the input topics no longer offer.
func (g *gapTracker) findLostInput(ends kafkaio.Offsets, offsets *state.Offsets) {
	view := g.journal.View()
	g.note(view.NoLongerRead(offsets.Applied, ends)...)
	for _, stretch := range view.NotYetRead(offsets.Applied) {
		if end, isRead := ends[stretch.Partition]; isRead && end < stretch.To {
			g.note(journal.Gap{Partition: stretch.Partition, From: end, To: stretch.To, Cause: journal.Truncated})
		}
	}
	g.findDeletedTopics(ends.Partitions(), offsets)
}

func (g *gapTracker) note(gaps ...journal.Gap) {
	for _, gap := range gaps {
		isKnown := func(known journal.Gap) bool {
			return known.Partition == gap.Partition && known.Cause == gap.Cause && known.From <= gap.From && known.To >= gap.To
		}
		if !slices.ContainsFunc(g.lost, isKnown) {
			g.lost = append(g.lost, gap)
		}
	}
}

// findDeletedTopics notes the partitions that were once read and whose topic has since been made again.
func (g *gapTracker) findDeletedTopics(current []kafkaio.Partition, offsets *state.Offsets) {
	topicIDs := map[string]string{}
	for _, p := range current {
		topicIDs[p.Topic] = p.TopicID
	}
	check := func(p kafkaio.Partition) {
		gap := journal.Gap{Partition: p, From: offsets.Applied(p.Key()), To: journal.Deleted}
		if id, isInput := topicIDs[p.Topic]; isInput && id != p.TopicID {
			g.note(gap)
		}
	}
	for _, accepted := range g.journal.View().Accepted { // which lists every partition that the deployment began with
		check(accepted.Partition)
	}
	for key := range offsets[0] {
		var p kafkaio.Partition
		if p.UnmarshalText([]byte(key)) == nil {
			check(p)
		}
	}
}
