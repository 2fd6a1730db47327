// Package membership shares the work among replicas. Each is a Member, and sends Redis a heartbeat
// every second. The reply lists the members, among whom partitions and shards are dealt, and names the
// leader, who runs the scorer.
package membership

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"termrisk/internal/loop"
	"termrisk/state"
)

const (
	// TTL is how long a replica that has stopped sending heartbeats keeps its work.
	TTL = 4 * time.Second
	// LongestSilence is how long Kafka or Redis may fail to answer a replica that counts as working.
	LongestSilence = 2 * TTL
)

// Options is what a Member needs.
type Options struct {
	Name   string // unique among all replicas, past and present
	Store  *state.Store
	Wakeup *loop.Wakeup
	Log    *zap.Logger
	Now    func() time.Time
}

// Member is one replica's place among the others. It is safe for concurrent use.
type Member struct {
	Options
	membership      atomic.Pointer[state.Membership]
	kafkaAnsweredAt atomic.Pointer[time.Time]
}

// New returns a member that has no work until its first heartbeat.
func New(o Options) *Member {
	m := &Member{Options: o}
	m.membership.Store(&state.Membership{})
	m.NoteKafkaAnswered()
	return m
}

// NoteKafkaAnswered must be called more often than LongestSilence, or the member gives up its work.
func (m *Member) NoteKafkaAnswered() { m.kafkaAnsweredAt.Store(new(m.Now())) }

// Heartbeat is the step that keeps the member's place.
func (m *Member) Heartbeat(ctx context.Context) (loop.Pause, error) {
	// A replica that reaches Redis and not Kafka must not keep work that another could do.
	if m.Now().Sub(*m.kafkaAnsweredAt.Load()) > LongestSilence {
		m.membership.Store(&state.Membership{})
		return loop.Idle, errors.New("standing aside until Kafka answers")
	}
	ctx, cancel := context.WithTimeout(ctx, TTL)
	defer cancel()
	now, err := m.Store.Heartbeat(ctx, m.Name, TTL)
	if err != nil {
		return loop.Idle, err
	}
	before := m.membership.Swap(&now)
	if before.Leader != now.Leader || len(before.Members) != len(now.Members) {
		m.Log.Info("membership changed", zap.Int("replicas", len(now.Members)), zap.Bool("scorer", now.Leader == m.Name))
		m.Wakeup.Notify()
	}
	return loop.Fixed(TTL / 4), nil
}

// Owns reports whether the nth piece of some shared work is this member's. Replicas may disagree
// for a moment, which wastes work and does no harm.
func (m *Member) Owns(n int) bool {
	members := m.membership.Load().Members
	return len(members) > 0 && members[n%len(members)] == m.Name
}

// IsLeader reports whether this member held the scorer's lease at its last heartbeat.
func (m *Member) IsLeader() bool { return m.membership.Load().Leader == m.Name }

// ConfirmLeader is IsLeader after a fresh heartbeat.
func (m *Member) ConfirmLeader(ctx context.Context) (bool, error) {
	_, err := m.Heartbeat(ctx)
	return err == nil && m.IsLeader(), err
}

// WakeAll wakes the loops of every replica.
func (m *Member) WakeAll(ctx context.Context) {
	m.Wakeup.Notify()
	if len(m.membership.Load().Members) > 1 {
		m.Store.Notify(ctx, m.Name)
	}
}

// Listen passes the other members' WakeAll on to this one's loops, until the context ends.
func (m *Member) Listen(ctx context.Context) { m.Store.Listen(ctx, m.Name, m.Wakeup.Notify) }

// Leave hands the member's work to the others at once. It is clean if nothing that the scorer sent can
// still reach Kafka.
func (m *Member) Leave(ctx context.Context, clean bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := m.Store.Leave(ctx, m.Name, clean); err != nil {
		m.Log.Warn("could not hand over; the others will notice within seconds", zap.Error(err))
	}
}
