package compact

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"termrisk/consumers/journal"
	"termrisk/internal/loop"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// Options is what a Compactor needs.
type Options struct {
	Rules   *student.Rules
	Store   *state.Store
	Journal *journal.Journal
	Metrics prometheus.Registerer
	Cores   int
	// Owns reports whether a shard is this replica's.
	Owns    func(shard int) bool
	WakeAll func(context.Context)
	Now     func() time.Time
}

// Compactor runs the jobs that this replica's shards need.
type Compactor struct {
	Options
	rulesHash string
	shards    [ledger.Shards]shardWatch
	overLimit atomic.Pointer[map[string]bool]

	busy    [ledger.Shards]atomic.Bool
	running sync.WaitGroup
	// Urgent merges have slots of their own, so that they never queue behind large ones.
	largeSlots, urgentSlots chan struct{}
	workers                 sync.Pool // which lets their memory go when they lie idle
	failure                 atomic.Pointer[error]
}

// New returns a compactor.
func New(o Options) *Compactor {
	const mostLarge = 4 // each may hold a whole inbox, unpacked
	c := &Compactor{
		Options: o, rulesHash: roster.RulesHash(o.Rules),
		largeSlots: make(chan struct{}, min(o.Cores, mostLarge)), urgentSlots: make(chan struct{}, 2),
	}
	mergedPages := promauto.With(o.Metrics).NewCounter(prometheus.CounterOpts{
		Name: "termrisk_merged_pages_total", Help: "Pages of students that this replica has merged.",
	})
	c.workers.New = func() any { return newWorker(o.Rules, c.rulesHash, o.Store, o.Journal, mergedPages) }
	c.overLimit.Store(&map[string]bool{})
	return c
}

// OverLimit returns the students who have more than student.MaxFacts. It is safe for concurrent use.
func (c *Compactor) OverLimit() map[string]bool { return *c.overLimit.Load() }

// Step starts the jobs that are due, in the background. Their failures come out of a later step.
func (c *Compactor) Step(ctx context.Context) (loop.Pause, error) {
	var wasBusy [ledger.Shards]bool // noted first, so that no job starts from what was read during the last
	for shard := range wasBusy {
		wasBusy[shard] = c.busy[shard].Load()
	}
	jobs, pause, err := c.plan(ctx)
	if err != nil {
		return loop.Idle, err
	}
	for shard, job := range jobs {
		if job != noJob && !wasBusy[shard] {
			c.start(ctx, shard, job)
		}
	}
	if failure := c.failure.Swap(nil); failure != nil {
		return pause, *failure
	}
	return pause, nil
}

// StepInline is Step with the jobs done one by one before it returns, so that a simulation can repeat it exactly.
func (c *Compactor) StepInline(ctx context.Context) (loop.Pause, error) {
	jobs, pause, err := c.plan(ctx)
	for shard, job := range jobs {
		if err == nil && job != noJob {
			err = c.run(ctx, shard, job, c.shards[shard].meta)
		}
	}
	return pause, err
}

// Wait returns once no job is running.
func (c *Compactor) Wait() { c.running.Wait() }

// plan looks at every shard, and finds the job that each of this replica's needs.
func (c *Compactor) plan(ctx context.Context) (jobs [ledger.Shards]job, pause loop.Pause, err error) {
	metas, err := c.Store.Metas(ctx)
	if err != nil {
		return jobs, loop.Idle, err
	}
	if err := c.watchShards(metas); err != nil {
		return jobs, loop.Idle, err
	}
	view := c.Journal.View()
	allMovable := metas.AllMovable(view.PeopleVersion())
	pause = loop.Idle
	for shard := range c.shards {
		if !c.Owns(shard) {
			continue
		}
		jobs[shard] = c.shards[shard].due(view, c.rulesHash, allMovable, c.Now())
		if c.shards[shard].hasUnmerged() {
			pause = loop.Pause{Length: quietAfter / 2}
		}
	}
	return jobs, pause, nil
}

func (c *Compactor) watchShards(metas *state.Metas) error {
	overLimit := map[string]bool{}
	for shard := range metas {
		meta, watch := &metas[shard], &c.shards[shard]
		if watch.summary == nil || watch.meta.Version != meta.Version {
			summary, err := roster.ReadSummary(meta.Summary, c.Rules, c.rulesHash)
			if err != nil {
				return err
			}
			watch.summary = summary
		}
		watch.update(meta, c.Now())
		for _, id := range watch.summary.Full {
			overLimit[id] = true
		}
	}
	c.overLimit.Store(&overLimit)
	return nil
}

// start runs a job if there is a slot for it. If not, the end of another job wakes the compactor.
func (c *Compactor) start(ctx context.Context, shard int, job job) {
	slots := c.largeSlots
	if job == mergeUrgent {
		slots = c.urgentSlots
	}
	select {
	case slots <- struct{}{}:
	default:
		return
	}
	meta := c.shards[shard].meta
	c.busy[shard].Store(true)
	c.running.Go(func() {
		if err := c.run(ctx, shard, job, meta); err != nil {
			c.failure.Store(&err)
			_ = loop.Sleep(ctx, loop.Soon.Length) // a stop may cut it short
		}
		<-slots
		c.busy[shard].Store(false)
		c.WakeAll(ctx)
	})
}

func (c *Compactor) run(ctx context.Context, shard int, job job, meta state.Meta) error {
	w := c.workers.Get().(*worker)
	defer c.workers.Put(w)
	return w.run(ctx, shard, job, meta)
}
