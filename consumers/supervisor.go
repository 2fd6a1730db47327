package consumers

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"termrisk/internal/kafkaio"
	"termrisk/source"
)

// supervisor keeps lanes running for this replica's share of the input partitions.
type supervisor struct {
	*Service
	partitions []kafkaio.Partition
	listed     time.Time

	lanes   [][]kafkaio.Partition
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (v *supervisor) step(ctx context.Context) (pause, error) {
	if err := v.list(ctx); err != nil {
		return idle, err
	}
	if lanes := v.plan(); !reflect.DeepEqual(lanes, v.lanes) {
		v.stop()
		ctx, v.cancel = context.WithCancel(ctx)
		v.lanes = lanes
		for i, partitions := range lanes {
			v.running.Go(func() { v.loop(ctx, fmt.Sprint("lane ", i), newLane(v.Service, partitions).step) })
		}
	}
	if v.lanes == nil {
		return idle, nil // the first roll call rings
	}
	return pause{length: 250 * time.Millisecond, deaf: true}, nil
}

// list notices new partitions, new leaders and topics that were made again.
func (v *supervisor) list(ctx context.Context) error {
	if v.now().Sub(v.listed) < 3*time.Second {
		return nil
	}
	partitions, err := v.Kafka.Partitions(ctx, source.Topics(v.Config)...)
	if err != nil {
		return err
	}
	v.partitions, v.listed = partitions, v.now()
	return v.Journal.Refresh(ctx)
}

// plan deals this replica's partitions into lanes. A lane has one leader, so that it can wait on one
// request, and there are two a core, so that one decodes while the other waits.
func (v *supervisor) plan() (lanes [][]kafkaio.Partition) {
	const mostLanes = 16 // each has buffers of its own
	var mine []kafkaio.Partition
	for n, p := range v.partitions {
		if v.mine(n) {
			mine = append(mine, p)
		}
	}
	groups := v.Kafka.ByLeader(mine)
	for _, led := range groups {
		dealt := make([][]kafkaio.Partition, min(len(led.Partitions), max(1, min(2*v.workers, mostLanes)/len(groups))))
		for n, p := range led.Partitions {
			dealt[n%len(dealt)] = append(dealt[n%len(dealt)], p)
		}
		lanes = append(lanes, dealt...)
	}
	return lanes
}

func (v *supervisor) stop() {
	if v.cancel != nil {
		v.cancel()
	}
	v.running.Wait()
}
