package scorer

import (
	"context"
	"fmt"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers/inputs"
	"termrisk/consumers/outbox"
	"termrisk/internal/kafkaio"
	"termrisk/state"
)

const auditEvery = 5 * time.Second

// auditor looks every few seconds for what no step would notice: a stray record on an output topic, and
// a deleted input topic. It also mirrors the offsets to the consumer group.
type auditor struct {
	inputs    inputs.Topics
	kafka     *kafkaio.Client
	store     *state.Store
	publisher *outbox.Publisher
	gaps      *gapTracker
	log       *zap.Logger
	now       func() time.Time

	auditedAt      time.Time
	mirrored       string
	mirrorFailures int
}

func (a *auditor) audit(ctx context.Context) error {
	if a.now().Sub(a.auditedAt) < auditEvery {
		return nil
	}
	a.auditedAt = a.now()
	if err := a.publisher.Audit(ctx); err != nil {
		return err
	}
	topics, err := a.inputs.WithControl(ctx)
	if err != nil {
		return err
	}
	partitions, err := a.kafka.Partitions(ctx, topics...)
	if err != nil {
		return err
	}
	offsets, err := a.store.Offsets(ctx)
	if err != nil {
		return err
	}
	a.gaps.findDeletedTopics(partitions, offsets)
	a.mirror(ctx, partitions, offsets)
	return nil
}

// mirror serves only lag tools, so its failure stops nothing.
func (a *auditor) mirror(ctx context.Context, partitions []kafkaio.Partition, offsets *state.Offsets) {
	applied := kafkaio.Offsets{}
	for _, p := range partitions {
		applied[p] = offsets.Applied(p.Key())
	}
	present := fmt.Sprint(applied, a.now().YearDay()) // once a day even if nothing moved, since a group's offsets expire
	if present == a.mirrored {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	err := a.kafka.Mirror(ctx, applied)
	if err == nil {
		a.mirrored = present
		return
	}
	a.mirrorFailures++
	if a.mirrorFailures == 3 { // a new cluster's first try always fails
		a.log.Warn("lag tools will not see termrisk's progress", zap.Error(err))
	}
}
