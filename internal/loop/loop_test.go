package loop_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"termrisk/internal/loop"
)

var errContention = errors.New("another replica was first")

// started is a loop on synctest's fake clock.
type started struct {
	*loop.Runner
	logs     *observer.ObservedLogs
	steps    []time.Duration // when each began
	failures int
}

func start(t *testing.T, answersWithin time.Duration, step loop.Step) *started {
	core, logs := observer.New(zap.InfoLevel)
	s := &started{logs: logs}
	s.Runner = &loop.Runner{
		Log: zap.New(core), Wakeup: &loop.Wakeup{}, Health: &loop.Health{},
		IsContention: func(err error) bool { return errors.Is(err, errContention) }, CountFailure: func() { s.failures++ },
	}
	s.Health.Expect("part", answersWithin)
	began := time.Now()
	go s.Run(t.Context(), "part", func(ctx context.Context) (loop.Pause, error) {
		s.steps = append(s.steps, time.Since(began))
		return step(ctx)
	})
	return s
}

func pass(length time.Duration) {
	time.Sleep(length)
	synctest.Wait()
}

func always(pause loop.Pause, err error) loop.Step {
	return func(context.Context) (loop.Pause, error) { return pause, err }
}

func TestAWakeupEndsAPauseUnlessItIsUninterruptible(t *testing.T) {
	for pause, second := range map[loop.Pause]time.Duration{loop.Idle: 300 * time.Millisecond, loop.Fixed(time.Second): time.Second} {
		synctest.Test(t, func(t *testing.T) {
			s := start(t, 0, always(pause, nil))
			pass(300 * time.Millisecond)
			s.Wakeup.Notify()
			pass(800 * time.Millisecond)
			assert.Equal(t, []time.Duration{0, second}, s.steps)
		})
	}
}

func TestAWakeupDuringAStepIsNotMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, 0, func(ctx context.Context) (loop.Pause, error) { return loop.Idle, loop.Sleep(ctx, 100*time.Millisecond) })
		pass(50 * time.Millisecond)
		s.Wakeup.Notify()
		pass(500 * time.Millisecond)
		assert.Equal(t, []time.Duration{0, 100 * time.Millisecond}, s.steps)
	})
}

func TestAFailingStepBacksOffAndIsLoggedTwiceAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, 0, always(loop.Now, errors.New("no route")))
		pass(time.Minute)
		last := len(s.steps) - 1
		assert.Equal(t, []time.Duration{0, 20 * time.Millisecond, 60 * time.Millisecond}, s.steps[:3])
		assert.Equal(t, 2*time.Second, s.steps[last]-s.steps[last-1])
		assert.Equal(t, len(s.steps), s.failures)
		assert.Equal(t, 2, s.logs.Len())
		require.EqualError(t, s.Health.Ready(), "part: no route")
		assert.NoError(t, s.Health.Live(), "a restart would not mend an outage")
	})
}

func TestContentionIsNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, 0, always(loop.Now, errContention))
		pass(time.Minute)
		require.NoError(t, s.Health.Ready())
		assert.Zero(t, s.failures)
		assert.Zero(t, s.logs.Len())
	})
}

func TestLivenessFailsOnlyForAStuckLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, 0, always(loop.Fixed(time.Hour), nil))
		pass(29 * time.Minute)
		require.NoError(t, s.Health.Live())
		pass(2 * time.Minute)
		assert.EqualError(t, s.Health.Live(), "part: stuck for 31m0s")
	})
}

func TestALoopThatMustAnswerIsNotReadyOnceSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, 8*time.Second, always(loop.Fixed(time.Hour), nil))
		pass(8 * time.Second)
		require.NoError(t, s.Health.Ready())
		pass(time.Second)
		assert.EqualError(t, s.Health.Ready(), "part: no answer")
	})
}
