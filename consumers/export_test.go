package consumers

import (
	"context"
	"time"

	"termrisk/source"
)

// Steps takes a replica's loops apart, for a simulation to call one at a time on its own clock.
// Its lanes read every partition, as if it never learnt that another replica does too.
func (s *Service) Steps(ctx context.Context, member string, now func() time.Time) ([]func() error, error) {
	s.member, s.now, s.workers = member, now, 1
	partitions, err := s.Kafka.Partitions(ctx, source.Topics(s.Config)...)
	first, second := newLane(s, partitions[:len(partitions)/2]), newLane(s, partitions[len(partitions)/2:])
	first.wait, second.wait = 0, 0
	merger, workspace := newMerger(s), newWorkspace(s)
	merge := func(ctx context.Context) (pause, error) {
		jobs, metas, _, err := merger.plan(ctx)
		for shard := 0; err == nil && shard < len(jobs); shard++ {
			if jobs[shard] != noJob {
				err = workspace.run(ctx, shard, jobs[shard], metas[shard])
			}
		}
		return idle, err
	}
	follow := func(ctx context.Context) (pause, error) {
		_, err := s.Journal.Sync(ctx)
		return idle, err
	}
	var steps []func() error
	for _, step := range []step{s.callRoll, follow, first.step, second.step, merge, (&scorer{Service: s}).step} {
		steps = append(steps, func() error {
			_, err := step(ctx)
			return err
		})
	}
	return steps, err
}

// SetClock gives a replica that has not started another clock.
func (s *Service) SetClock(now func() time.Time) { s.now = now }
