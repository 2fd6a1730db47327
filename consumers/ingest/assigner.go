package ingest

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"termrisk/consumers/inputs"
	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/internal/loop"
)

// AssignerOptions is what an Assigner needs.
type AssignerOptions struct {
	Inputs  inputs.Topics
	Kafka   *kafkaio.Client
	Journal *journal.Journal
	Cores   int
	// Owns reports whether the nth partition is this replica's.
	Owns func(n int) bool
	// Consume runs a consumer of some partitions, under a name, until the context ends.
	Consume func(ctx context.Context, name string, partitions []kafkaio.Partition)
	Now     func() time.Time
}

// Assigner keeps consumers running for this replica's share of the input partitions.
type Assigner struct {
	AssignerOptions
	partitions []kafkaio.Partition
	listedAt   time.Time

	assignments [][]kafkaio.Partition // of each running consumer
	cancel      context.CancelFunc
	running     sync.WaitGroup
}

// NewAssigner returns an assigner with no consumers yet.
func NewAssigner(o AssignerOptions) *Assigner { return &Assigner{AssignerOptions: o} }

// Step starts the consumers afresh if their partitions should change. They stop with the context.
func (a *Assigner) Step(ctx context.Context) (loop.Pause, error) {
	if err := a.listPartitions(ctx); err != nil {
		return loop.Idle, err
	}
	if assignments := a.assign(); !reflect.DeepEqual(assignments, a.assignments) {
		a.Stop()
		ctx, a.cancel = context.WithCancel(ctx)
		a.assignments = assignments
		for i, partitions := range assignments {
			a.running.Go(func() { a.Consume(ctx, fmt.Sprint("consumer ", i), partitions) })
		}
	}
	if a.assignments == nil {
		return loop.Idle, nil // the first heartbeat wakes it
	}
	return loop.Fixed(250 * time.Millisecond), nil
}

// listPartitions notices new topics, new partitions, new leaders and topics that were made again.
func (a *Assigner) listPartitions(ctx context.Context) error {
	if a.Now().Sub(a.listedAt) < 3*time.Second {
		return nil
	}
	partitions, err := a.Inputs.Partitions(ctx)
	if err != nil {
		return err
	}
	a.partitions, a.listedAt = partitions, a.Now()
	return a.Journal.Refresh(ctx)
}

// assign deals this replica's partitions among consumers. Each has one broker, so that it can wait on
// one request, and there are two a core, so that one decodes while the other waits.
func (a *Assigner) assign() (assignments [][]kafkaio.Partition) {
	const mostConsumers = 16 // each has buffers of its own
	var owned []kafkaio.Partition
	for n, p := range a.partitions {
		if a.Owns(n) {
			owned = append(owned, p)
		}
	}
	brokers := a.Kafka.ByLeader(owned)
	for _, broker := range brokers {
		consumers := max(1, min(2*a.Cores, mostConsumers)/len(brokers))
		dealt := make([][]kafkaio.Partition, min(len(broker.Partitions), consumers))
		for n, p := range broker.Partitions {
			dealt[n%len(dealt)] = append(dealt[n%len(dealt)], p)
		}
		assignments = append(assignments, dealt...)
	}
	return assignments
}

// Stop ends the consumers, and waits for them. It must not run beside Step.
func (a *Assigner) Stop() {
	if a.cancel != nil {
		a.cancel()
	}
	a.running.Wait()
}
