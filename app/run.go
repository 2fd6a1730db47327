package app

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"termrisk/consumers/ingest"
	"termrisk/consumers/membership"
	"termrisk/internal/loop"
)

// longPoll is how long a fetch waits for records.
const longPoll = time.Second

// Run works until the context ends, then hands its work to the other replicas and closes its
// connections. It outlasts any failure of Kafka or Redis.
func (r *Replica) Run(ctx context.Context) {
	r.log.Info("started", zap.String("namespace", r.Deployment.Config.Namespace), zap.String("replica", r.member.Name))
	r.member.NoteKafkaAnswered()
	var running sync.WaitGroup
	start := func(name string, step loop.Step, answersWithin time.Duration) {
		r.loops.Health.Expect(name, answersWithin)
		running.Go(func() { r.loops.Run(ctx, name, step) })
	}
	start("heartbeat", r.member.Heartbeat, membership.LongestSilence)
	start("journal", r.followJournal(longPoll), membership.LongestSilence)
	start("partitions", r.assigner.Step, 0)
	start("control", ingest.NewPartitionConsumer(r.consumers, nil).Step, 0)
	start("compactor", r.compactor.Step, 0)
	start("scorer", r.scorer.Step, 0)
	start("maintenance", r.maintenance.Step, 0)
	running.Go(func() { r.member.Listen(ctx) })

	running.Wait()
	r.assigner.Stop()
	r.compactor.Wait()
	r.Leave(ctx)
	r.Deployment.Close()
	r.log.Info("stopped")
}

// followJournal wakes the loops when the journal has news. Its polls also show that Kafka answers.
func (r *Replica) followJournal(wait time.Duration) loop.Step {
	journal := r.Deployment.Journal
	return func(ctx context.Context) (loop.Pause, error) {
		before := journal.View()
		view, err := journal.Await(ctx, wait)
		if err != nil {
			return loop.Now, err
		}
		r.member.NoteKafkaAnswered()
		if view != before {
			r.loops.Wakeup.Notify()
		}
		return loop.Now, r.claim.Answer(ctx) // here, since the scorer may be in a long step
	}
}

// Leave hands a replica's work to the others, once none of its steps is running.
func (r *Replica) Leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	isClean := r.scorer.CanHandOver() && r.claim.Release(ctx) == nil
	r.member.Leave(ctx, isClean)
}

// Steps takes the replica's loops apart, for a simulation to call one at a time on its own clock in
// place of Run. None waits or starts a goroutine, but for maintenance, which waits for the scorer's
// step. Its two consumers read every partition, as if it never learnt that another replica does too.
func (r *Replica) Steps(ctx context.Context) (steps []loop.Step, maintenance loop.Step, err error) {
	partitions, err := r.Deployment.Inputs.Partitions(ctx)
	if err != nil {
		return nil, nil, err
	}
	options := r.consumers
	options.FetchWait = 0
	first := ingest.NewPartitionConsumer(options, partitions[:len(partitions)/2])
	second := ingest.NewPartitionConsumer(options, partitions[len(partitions)/2:])
	return []loop.Step{r.member.Heartbeat, r.followJournal(0), first.Step, second.Step, r.compactor.StepInline, r.scorer.Step}, r.maintenance.Step, nil
}
