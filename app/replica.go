package app

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"termrisk/config"
	"termrisk/consumers/claim"
	"termrisk/consumers/compact"
	"termrisk/consumers/ingest"
	"termrisk/consumers/maintenance"
	"termrisk/consumers/membership"
	"termrisk/consumers/outbox"
	"termrisk/consumers/scorer"
	"termrisk/internal/kafkaio"
	"termrisk/internal/loop"
	"termrisk/scoring"
	"termrisk/state"
)

// Options is what a replica needs besides its configuration.
type Options struct {
	Model *scoring.Model // from --model; may be nil
	Log   *zap.Logger

	// The rest is for tests. By default a replica has a random name, all the cores, the system's clock,
	// and its maintenance.
	Name          string
	Cores         int
	Now           func() time.Time
	NoMaintenance bool
}

func (o *Options) setDefaults() {
	o.Name = cmp.Or(o.Name, state.NewToken())
	o.Cores = cmp.Or(o.Cores, runtime.GOMAXPROCS(0))
	if o.Now == nil {
		o.Now = time.Now
	}
}

// Replica is one copy of the service.
type Replica struct {
	Deployment *Deployment
	log        *zap.Logger
	metrics    *prometheus.Registry
	loops      *loop.Runner

	member      *membership.Member
	consumers   ingest.ConsumerOptions
	assigner    *ingest.Assigner
	compactor   *compact.Compactor
	claim       *claim.Claim
	scorer      *scorer.Scorer
	maintenance *maintenance.Runner
}

// NewReplica connects, creates the topics that are missing, and checks that Kafka and Redis are fit for use.
func NewReplica(ctx context.Context, cfg *config.Config, o Options) (*Replica, error) {
	d, err := connect(ctx, cfg, true)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(createOptionalTopics(ctx, d), checkFitForService(ctx, d, o.Log)); err != nil {
		d.Close()
		return nil, err
	}
	createHistoryTopic(ctx, cfg, d.Kafka, o.Log)
	o.setDefaults()
	return assemble(d, o), nil
}

func checkFitForService(ctx context.Context, d *Deployment, log *zap.Logger) error {
	if err := cmp.Or(d.Journal.View().CheckCalendar(), d.Store.Check(ctx)); err != nil {
		return err
	}
	if _, err := d.Journal.EntriesForAliases(); err != nil {
		return err
	}
	if err := checkTopics(ctx, d, log); err != nil {
		return err
	}
	_, err := d.Config.FirstWholeTerm()
	return err
}

// assemble hands each stage what it needs.
func assemble(d *Deployment, o Options) *Replica {
	cfg, wakeup := d.Config, &loop.Wakeup{}
	r := &Replica{Deployment: d, log: o.Log, metrics: newRegistry(d)}
	failures := promauto.With(r.metrics).NewCounter(prometheus.CounterOpts{Name: "termrisk_failures_total", Help: "Steps that failed and were tried again."})
	r.loops = &loop.Runner{Log: o.Log, Wakeup: wakeup, Health: &loop.Health{}, IsContention: isContention, CountFailure: failures.Inc}
	r.member = membership.New(membership.Options{Name: o.Name, Store: d.Store, Wakeup: wakeup, Log: o.Log, Now: o.Now})
	d.Kafka.Throttled = r.member.NoteKafkaAnswered

	r.compactor = compact.New(compact.Options{
		Rules: cfg.Rules, Store: d.Store, Journal: d.Journal, Metrics: r.metrics, Cores: o.Cores,
		Owns: r.member.Owns, WakeAll: r.member.WakeAll, Now: o.Now,
	})
	r.consumers = ingest.ConsumerOptions{
		Config: cfg, Kafka: d.Kafka, Store: d.Store, Journal: d.Journal, Metrics: ingest.NewMetrics(r.metrics, d.Inputs.Required()),
		FetchWait: longPoll, OverLimit: r.compactor.OverLimit, WakeAll: r.member.WakeAll, Now: o.Now,
	}
	r.assigner = ingest.NewAssigner(ingest.AssignerOptions{
		Inputs: d.Inputs, Kafka: d.Kafka, Journal: d.Journal, Cores: o.Cores, Owns: r.member.Owns, Now: o.Now,
		Consume: func(ctx context.Context, name string, partitions []kafkaio.Partition) {
			r.loops.Run(ctx, name, ingest.NewPartitionConsumer(r.consumers, partitions).Step)
		},
	})
	r.claim = &claim.Claim{Options: claim.Options{
		Replica: o.Name, Journal: d.Journal, Delay: outbox.TakeoverDelay, IsLeader: r.member.ConfirmLeader, Now: o.Now,
	}}
	r.scorer = scorer.New(scorer.Options{
		Config: cfg, Kafka: d.Kafka, Store: d.Store, Journal: d.Journal, StartupModel: o.Model, Claim: r.claim,
		Member: o.Name, IsLeader: r.member.IsLeader, Wake: wakeup.Notify, WakeAll: r.member.WakeAll,
		Cores: o.Cores, Log: o.Log, Metrics: r.metrics, Now: o.Now,
	})
	r.maintenance = &maintenance.Runner{Scorer: r.scorer, Log: o.Log, CountFailure: failures.Inc, Now: o.Now}
	if !o.NoMaintenance {
		r.maintenance.Jobs = maintenanceJobs(d, r.scorer, o)
	}
	return r
}

// maintenanceJobs measures runs first, since that needs the leavers whom retention deletes.
func maintenanceJobs(d *Deployment, s *scorer.Scorer, o Options) []maintenance.Job {
	measure := &maintenance.MeasureRuns{Journal: d.Journal, Measurer: d.Reader, IsCaughtUp: d.Reader.IsCaughtUp, Publish: s.PublishScorecard, Now: o.Now}
	expire := &maintenance.ExpireStudents{Journal: d.Journal, Retention: d.Retention(), IsCaughtUp: d.Reader.IsCaughtUp, Log: o.Log, Now: o.Now}
	return []maintenance.Job{measure.Run, expire.Run}
}

func newRegistry(d *Deployment) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		statusMetrics{calendar: d.Config.Rules.Calendar, reader: d.Reader},
		scorecardMetrics{journal: d.Journal},
	)
	return registry
}

func isContention(err error) bool {
	return errors.Is(err, state.ErrConflict) || errors.Is(err, state.ErrBacklog) || errors.Is(err, claim.ErrLost)
}
