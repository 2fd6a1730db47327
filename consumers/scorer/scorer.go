package scorer

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"termrisk/config"
	"termrisk/consumers/archive"
	"termrisk/consumers/claim"
	"termrisk/consumers/inputs"
	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/internal/kafkaio"
	"termrisk/internal/loop"
	"termrisk/scoring"
	"termrisk/state"
)

// Options is what a Scorer needs.
type Options struct {
	Config  *config.Config
	Kafka   *kafkaio.Client
	Store   *state.Store
	Journal *journal.Journal
	Claim   *claim.Claim
	// StartupModel is serve's --model, or nil.
	StartupModel *scoring.Model

	// Member is this replica's name, and IsLeader reports whether it holds the lease.
	Member   string
	IsLeader func() bool
	// Wake has this replica's loops step again at once, and WakeAll every replica's.
	Wake    func()
	WakeAll func(context.Context)

	Cores   int
	Log     *zap.Logger
	Metrics prometheus.Registerer
	Now     func() time.Time
}

// Scorer begins a leadership when its replica becomes the leader, and ends it on any failure.
type Scorer struct {
	Options
	isScorer   prometheus.Gauge
	runSeconds prometheus.Histogram
	handoff    handoff

	fenced     *state.FencedStore // nil until the state is claimed
	beginAt    time.Time          // when no earlier scorer can still be sending
	leadership *leadership        // nil until then
	refused    bool               // another service holds the claim
	failed     bool               // so a request to Kafka may still be in flight
}

// New returns a scorer.
func New(o Options) *Scorer {
	add := promauto.With(o.Metrics)
	return &Scorer{
		Options:  o,
		isScorer: add.NewGauge(prometheus.GaugeOpts{Name: "termrisk_scorer", Help: "1 on the replica that scores and publishes."}),
		runSeconds: add.NewHistogram(prometheus.HistogramOpts{
			Name: "termrisk_run_duration_seconds", Help: "From taking up a request to its completed run.",
			Buckets: prometheus.ExponentialBuckets(0.05, 4, 8),
		}),
	}
}

// Step does the scorer's next piece of work, if this replica is the leader.
func (s *Scorer) Step(ctx context.Context) (loop.Pause, error) {
	if !s.IsLeader() {
		s.end()
		return loop.Idle, nil
	}
	if err := s.Journal.View().CheckCalendar(); err != nil {
		s.end()
		return loop.Idle, err
	}
	// On a stop, let the step finish if it can: the next scorer then need not wait.
	work, cancel := withGrace(ctx, 5*time.Second)
	defer cancel()
	pause, err := s.lead(work)
	s.failed = err != nil
	if errors.Is(err, state.ErrConflict) {
		s.Log.Warn("another scorer has been at work, Redis has lost writes, or records were discarded; recovering from Kafka", zap.Error(err))
	}
	if err != nil {
		s.end()
	}
	return pause, err
}

// CanHandOver reports whether nothing that this scorer, or one before it, sent can still reach Kafka.
// It must not run beside Step.
func (s *Scorer) CanHandOver() bool { return !s.failed && s.leadership != nil }

func (s *Scorer) lead(ctx context.Context) (loop.Pause, error) {
	if s.fenced == nil {
		if err := s.fence(ctx); err != nil {
			return loop.Idle, err
		}
	}
	if s.leadership == nil {
		if pause, isHeld, err := s.acquireClaim(ctx); err != nil || !isHeld {
			return pause, err
		}
		if s.Now().Before(s.beginAt) {
			return loop.Soon, nil
		}
		if err := s.begin(ctx); err != nil {
			return loop.Idle, err
		}
	}
	if !s.Claim.IsHeld() {
		return loop.Idle, claim.ErrLost
	}
	return s.leadership.step(ctx)
}

func (s *Scorer) acquireClaim(ctx context.Context) (pause loop.Pause, isHeld bool, err error) {
	progress, err := s.Claim.Acquire(ctx)
	if err != nil || progress != claim.Refused {
		return loop.Soon, progress == claim.Held, err
	}
	if !s.refused {
		s.refused = true
		s.Log.Error(claim.Refusal)
	}
	return loop.Idle, false, outbox.SavePaused(ctx, s.Store, s.fenced, claim.Refusal)
}

// fence shuts every earlier scorer out of Redis.
func (s *Scorer) fence(ctx context.Context) error {
	fenced, handedOver, err := s.Store.Claim(ctx, s.Member)
	if err != nil {
		return err
	}
	view, err := s.Journal.Sync(ctx)
	if err != nil {
		return err
	}
	s.fenced = fenced
	s.beginAt = time.Time{}
	if !handedOver && view.Deployed != nil {
		s.beginAt = s.Now().Add(outbox.TakeoverDelay)
	}
	return nil
}

// begin starts a leadership from what subscribers have been told.
func (s *Scorer) begin(ctx context.Context) error {
	publisher, lost, err := outbox.Restore(ctx, outbox.Options{
		Namespace: s.Config.Namespace, Topics: s.Config.Topics,
		Kafka: s.Kafka, Store: s.Store, Fenced: s.fenced, Journal: s.Journal, ConfirmClaim: s.Claim.Confirm, Now: s.Now,
	})
	if err != nil {
		return err
	}
	history, err := archive.Open(ctx, archive.Options{
		Topic: s.Config.Topics.History, Kafka: s.Kafka, Store: s.Store, Fenced: s.fenced, NewWriter: publisher.NewWriter, Now: s.Now,
	})
	if err != nil {
		return err
	}
	s.leadership = s.newLeadership(publisher, history, lost)
	s.refused = false
	s.isScorer.Set(1)
	return s.register(ctx, publisher)
}

func (s *Scorer) inputs() inputs.Topics {
	return inputs.Topics{Config: s.Config, Kafka: s.Kafka, Journal: s.Journal}
}

func (s *Scorer) end() {
	s.Claim.Abandon()
	s.fenced = nil
	s.leadership = nil
	s.isScorer.Set(0)
}

// withGrace returns a context that ends some time after its parent does.
func withGrace(parent context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}
