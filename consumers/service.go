// Package consumers is the service. Every replica ingests its share of the partitions (lane.go) and
// merges its share of the shards (merger.go); the one that holds the lease scores and publishes
// (scorer.go). Each part is a step function that can fail anywhere and is simply called again.
package consumers

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"termrisk/config"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// Service is one replica.
type Service struct {
	*Deployment
	model *scoring.Model // from --model; may be nil
	log   *zap.Logger

	member  string // its name in the roll call
	stamp   string // of the rules that its pages are made under
	now     func() time.Time
	workers int

	roll       atomic.Pointer[state.Roll]
	full       atomic.Pointer[map[string]bool] // students who have too many facts
	heardKafka atomic.Pointer[time.Time]
	bell       bell
	health     health
	upkeep     upkeep
	metrics    *metrics
}

// NewService connects, creates the topics that are missing, and checks that Kafka and Redis are fit for use.
func NewService(ctx context.Context, cfg *config.Config, model *scoring.Model, log *zap.Logger) (*Service, error) {
	d, err := connect(ctx, cfg, true)
	if err != nil {
		return nil, err
	}
	if err = cmp.Or(d.Journal.View().Run.CheckCalendar(cfg.Rules.Calendar), d.Store.Check(ctx)); err == nil {
		err = checkTopics(ctx, d, log)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	s := &Service{
		Deployment: d, model: model, log: log,
		member: state.NewToken(), stamp: roster.RulesHash(cfg.Rules), now: time.Now, workers: runtime.GOMAXPROCS(0),
	}
	s.metrics = newMetrics(d)
	s.roll.Store(&state.Roll{})
	s.full.Store(&map[string]bool{})
	return s, nil
}

// Run works until the context ends, then hands its work to the other replicas and closes its
// connections. It outlasts any failure of Kafka or Redis.
func (s *Service) Run(ctx context.Context) {
	s.log.Info("started", zap.String("namespace", s.Config.Namespace), zap.String("replica", s.member))
	s.heardKafka.Store(new(s.now()))
	var loops sync.WaitGroup
	lanes, merger, scorer := &supervisor{Service: s}, newMerger(s), &scorer{Service: s}
	for name, step := range map[string]step{
		"roll call": s.callRoll, "journal": s.followJournal, "partitions": lanes.step,
		"control": newLane(s, nil).step, "merger": merger.step, "scorer": scorer.step, "upkeep": s.runErrands,
	} {
		s.health.expect(name)
		loops.Go(func() { s.loop(ctx, name, step) })
	}
	loops.Go(func() { s.Store.Listen(ctx, s.member, s.bell.ring) })
	loops.Wait()
	lanes.stop()
	merger.running.Wait()

	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := s.Store.Leave(leaving, s.member, scorer.quiet()); err != nil {
		s.log.Warn("could not hand over; the others will notice within seconds", zap.Error(err))
	}
	s.Close()
	s.log.Info("stopped")
}

// presence is how long a replica that has stopped calling keeps its work.
const presence = 4 * time.Second

func (s *Service) callRoll(ctx context.Context) (pause, error) {
	// A replica that reaches Redis and not Kafka must not keep work that another could do.
	if heard := s.heardKafka.Load(); heard != nil && s.now().Sub(*heard) > 2*presence {
		s.roll.Store(&state.Roll{})
		return idle, errors.New("standing aside until Kafka answers")
	}
	ctx, cancel := context.WithTimeout(ctx, presence)
	defer cancel()
	roll, err := s.Store.RollCall(ctx, s.member, presence)
	if err == nil {
		if before := s.roll.Swap(&roll); before.Holder != roll.Holder || len(before.Members) != len(roll.Members) {
			s.log.Info("roll call", zap.Int("replicas", len(roll.Members)), zap.Bool("scorer", roll.Holder == s.member))
			s.bell.ring()
		}
	}
	return pause{length: presence / 4, deaf: true}, err
}

// mine reports whether the nth piece of some shared work is this replica's. Replicas may disagree
// for a moment, which wastes work and does no harm.
func (s *Service) mine(n int) bool {
	members := s.roll.Load().Members
	return len(members) > 0 && members[n%len(members)] == s.member
}

func (s *Service) followJournal(ctx context.Context) (pause, error) {
	before := s.Journal.View()
	view, err := s.Journal.Await(ctx, longPoll)
	if err != nil {
		return pause{}, err
	}
	if s.heardKafka.Store(new(s.now())); view != before {
		s.bell.ring()
	}
	return pause{}, nil
}

// ring wakes the loops of every replica.
func (s *Service) ring(ctx context.Context) {
	if s.bell.ring(); len(s.roll.Load().Members) > 1 {
		s.Store.Ring(ctx, s.member)
	}
}

// openTerm is the term of the latest run, or student.NoTerm.
func (s *Service) openTerm() int {
	if run := s.Journal.View().Run; run != nil {
		return s.Config.Rules.Calendar.Find(run.Term)
	}
	return student.NoTerm
}
