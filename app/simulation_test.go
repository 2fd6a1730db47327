package app_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/zap"

	"termrisk/app"
	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/internal/loop"
	"termrisk/internal/testbed"
	"termrisk/live/query"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/student"
)

var (
	schedules   = flag.Int("schedules", 200, "how many fault schedules the simulation runs")
	badDayEvery = flag.Uint64("bad-day-every", 3, "one in so many schedules goes on to the mistakes, which take as long again")
	onlySeed    = flag.Uint64("seed", 0, "replay just this schedule, and log its faults")
)

// TestSimulation runs two replicas a step at a time, on one goroutine and a fake clock. A seed decides
// the order of the steps, and which requests to Kafka or Redis meet a fault. Whatever happens,
// subscribers must end up hearing exactly what they hear in a run without faults, and the stored history must agree.
func TestSimulation(t *testing.T) {
	gcPercent := debug.SetGCPercent(1000) // miniredis makes a Lua interpreter for every script call
	t.Cleanup(func() { debug.SetGCPercent(gcPercent) })
	calm := newWorld(t, 0)
	undisturbed := calm.outcome()
	afterBadDay := calm.playBadDay()
	require.Greater(t, len(undisturbed), 30)
	first, last := uint64(1), uint64(*schedules)
	if *onlySeed != 0 {
		first, last = *onlySeed, *onlySeed
	}
	var met sync.Map
	t.Run("schedules", func(t *testing.T) {
		for seed := first; seed <= last; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				t.Cleanup(func() {
					if t.Failed() {
						t.Log("replay with: go test ./app -run TestSimulation -v -seed", seed)
					}
				})
				w := newWorld(t, seed)
				require.Equal(t, undisturbed, w.outcome())
				if seed%*badDayEvery == 0 {
					require.Equal(t, afterBadDay, w.playBadDay())
				}
				for _, fault := range w.faults {
					met.Store(fault, true)
				}
			})
		}
	})
	for _, fault := range faultKinds {
		for _, step := range decisiveSteps {
			_, ok := met.Load(fault + " at " + step)
			require.True(t, ok || last-first < 150, "no schedule has %s at %s", fault, step)
		}
	}
}

func TestASeedReplaysItsSchedule(t *testing.T) {
	first, second := newWorld(t, 7), newWorld(t, 7)
	first.play()
	second.play()
	require.NotEmpty(t, first.faults)
	require.Equal(t, first.faults, second.faults)
}

// outcome plays the scenario, and returns what subscribers heard and what the history holds.
func (w *world) outcome() []string {
	w.play()
	return append(w.hear().Story(), w.history()...)
}

func (w *world) hear() *testbed.Heard {
	heard := w.Hear()
	if !w.froze { // only a frozen scorer that wakes may repeat itself
		require.Zero(w.t, heard.Repeats)
	}
	require.False(w.t, w.Snapshot().Mentions(testbed.ID(1)), "an erased student is in Redis")
	require.NotContains(w.t, w.ArchivedStudents(), testbed.ID(1))
	listed, err := w.Deployment().Reader.Flagged(w.t.Context())
	require.NoError(w.t, err)
	require.ElementsMatch(w.t, heard.Flagged, listed)
	return heard
}

// history lists every student's stored scores.
func (w *world) history() (lines []string) {
	for n := range 21 {
		found, err := w.Deployment().Reader.Student(w.t.Context(), testbed.ID(n), query.Advisor)
		if errors.Is(err, query.ErrErased) || errors.Is(err, query.ErrUnknown) {
			continue
		}
		require.NoError(w.t, err)
		for _, score := range found.Scores {
			require.True(w.t, score.Reproduced)
			lines = append(lines, fmt.Sprint("history ", n, score.Term, score.Flagged, score.Covariates))
		}
	}
	return lines
}

// play is the scenario. Between two calls of settle no student gets two records that move their flag,
// so there is one right answer.
func (w *world) play() {
	topics, id := w.Config.Topics, testbed.ID
	erase := func(action string, n int) string { return fmt.Sprintf(`{"action":%q,"student_id":%q}`, action, id(n)) }

	w.Class(16, "T0", "T1", func(n int) float64 { return float64(n) / 4 })
	w.Send(topics.Of(student.Grades), "not JSON", testbed.Grade(id(20), "T0", 0.1), testbed.Grade(id(5), "T7", 1))
	w.Send(topics.Of(student.Enrolment), testbed.Status(id(20), "T0", "enrolled"))
	w.Send(topics.Control, `{"action":"open_term","term":"T1"}`, `{"action":"dance"}`, `{"action":"open_term","term":"T1"}`)
	w.settle()

	w.Send(topics.Of(student.Grades), testbed.Grade(id(9), "T0", 0.2), testbed.Grade(id(3), "T0", 3.9), testbed.Grade(id(12), "T0", 3.1))
	w.Send(topics.Of(student.Enrolment), testbed.Status(id(20), "T1", "enrolled"), testbed.Status(id(2), "T1", "withdrawn"))
	w.Send(topics.Control, erase("erase", 0), erase("erase", 1))
	w.Send(topics.Of(student.Grades), testbed.Grade(id(1), "T0", 0.3))
	w.settle()

	time.Sleep(2 * time.Millisecond) // a lifting still drops the records whose timestamps are earlier
	w.Send(topics.Control, erase("lift_erasure", 0), `{"action":"open_term","term":"T9"}`)
	for n := range 16 {
		w.Send(topics.Of(student.Grades), testbed.Grade(id(n), "T1", float64((7*n)%16)/4))
		w.Send(topics.Of(student.Enrolment), testbed.Status(id(n), "T2", "enrolled"))
	}
	w.Send(topics.Control, `{"action":"open_term","term":"T2"}`)
	w.settle()

	w.Send(topics.Of(student.Grades), strings.Replace(testbed.Grade(id(7), "T1", 0), "C1", "C2", 1))
	w.decide(journal.Entry{Merged: &journal.Merges{Pairs: []journal.Merge{{Old: id(7), New: id(8)}, {Old: id(14), New: id(1)}}}})
	w.settle()
}

const brakeLimit = 6

// playBadDay goes on with mistakes. How much of a bad load gets out before the brake depends on timing, so it
// returns only the flags that stand at the end.
func (w *world) playBadDay() []string {
	topics := w.Config.Topics
	before := w.hear()
	sendBadLoad := func() {
		var grades []string
		for n := range 16 {
			grades = append(grades, testbed.Grade(testbed.ID(n), "T1", 0))
		}
		w.Send(topics.Of(student.Grades), grades...)
		require.NotEmpty(w.t, w.settle().Paused)
		require.LessOrEqual(w.t, len(w.hear().Flagged), len(before.Flagged)+brakeLimit)
	}

	from, to := w.Timed(sendBadLoad)
	w.decide(journal.Entry{Discarded: &journal.Discard{Topic: topics.Of(student.Grades), From: from, To: to, Made: time.Now()}})
	require.Empty(w.t, w.settle().Paused)
	require.Equal(w.t, before.Scores, w.hear().Scores)

	sendBadLoad()
	w.decide(journal.Entry{Brake: journal.Resumed})
	require.Empty(w.t, w.settle().Paused)
	resumed := w.hear().Flagged

	repeat := &kgo.Record{Topic: topics.Of(student.Grades), Key: []byte("a key"), Value: []byte(testbed.Grade(testbed.ID(9), "T1", 0))}
	w.Produce(repeat)
	w.Send(topics.Control, `{"action":"open_term","term":"T2","force":true}`)
	w.settle()
	w.KafkaFaults().Truncate(repeat.Topic, repeat.Partition, repeat.Offset)
	w.runUntil(func(s *query.Status) bool { return len(s.Gaps) > 0 })
	w.AcceptGaps()
	w.settle()
	return append(resumed, w.hear().Flagged...)
}

// decide writes to the journal as an operator's command does.
func (w *world) decide(entry journal.Entry) {
	require.NoError(w.t, w.Deployment().Journal.Write(w.t.Context(), entry))
}

type world struct {
	*testbed.Bed
	t        *testing.T
	model    *scoring.Model
	random   *rand.Rand
	replicas [2]*replica
	born     int

	faultsAPhase, budget int
	snapshots            []testbed.Snapshot
	faults               []string
	froze                bool
}

type replica struct {
	steps []loop.Step
	dead  bool
}

func newWorld(t *testing.T, seed uint64) *world {
	settings := strings.Replace(testbed.SmallCollege, "25%", fmt.Sprint("25%, brake: ", brakeLimit), 1)
	w := &world{Bed: testbed.NewEmbedded(t, settings), t: t, random: rand.New(rand.NewPCG(seed, 0))}
	w.model = testbed.SmallModel(t, w.Config.Rules, 0)
	w.snapshots = []testbed.Snapshot{{}}
	if seed != 0 {
		w.faultsAPhase = 1 + int(seed%4)
	}
	w.tick(0)
	for i := range w.replicas {
		w.start(i)
	}
	return w
}

func (w *world) start(slot int) {
	w.born++
	service := w.NewReplica(app.Options{Model: w.model, Log: zap.NewNop(), Name: fmt.Sprint("replica ", w.born), Cores: 1, Now: w.Now})
	steps, _, err := service.Steps(w.t.Context())
	require.NoError(w.t, err)
	r := &replica{steps: steps}
	intercept := func(operation string, call func() error) error { return w.request(slot, r, operation, call) }
	service.Deployment.Kafka.Intercept = intercept
	service.Deployment.Store.Intercept = intercept
	w.replicas[slot] = r
}

func (w *world) tick(d time.Duration) { w.SetClock(w.Now().Add(d)) }

var (
	errInjected   = errors.New("injected fault")
	faultKinds    = []string{"refused", "reply lost", "killed before", "killed after", "frozen", "rolled back", "shard rolled back", "emptied"}
	decisiveSteps = []string{state.OpMark, state.OpTakeAllPages, state.OpWriteHistory, state.OpWriteFlags, kafkaio.OpProduce}
)

// request is where faults strike.
func (w *world) request(slot int, r *replica, operation string, call func() error) error {
	if r.dead {
		return errInjected
	}
	rate := 0.002
	if slices.Contains(decisiveSteps, operation) {
		rate = 0.12
	} else if operation == state.OpAppend || operation == state.OpMerge || operation == state.OpReset || operation == state.OpReadMovable {
		rate = 0.02
	}
	w.maybeStarve(operation)
	if w.budget > 0 && w.random.Float64() < rate {
		w.snapshots = append(w.snapshots, w.Snapshot())
	}
	if w.budget == 0 || w.random.Float64() >= rate {
		return call()
	}
	w.budget--
	fault := faultKinds[w.random.IntN(len(faultKinds))]
	w.faults = append(w.faults, fault+" at "+operation)
	if *onlySeed != 0 {
		w.t.Log(w.Now().Format(time.TimeOnly), "replica", slot, fault, "at", operation)
	}
	earlier := w.snapshots[w.random.IntN(len(w.snapshots))]
	switch fault {
	case "reply lost", "killed after":
		_ = call()
		fallthrough
	case "refused", "killed before":
		r.dead = strings.HasPrefix(fault, "killed")
		return errInjected
	case "frozen": // the other replica takes over, and then the request goes out after all
		budget := w.budget
		w.budget, w.froze = 0, true
		for range 4 + w.random.IntN(8) {
			w.round(1-slot, time.Second)
		}
		w.budget = budget
	case "rolled back":
		w.Restore(earlier, "")
	case "shard rolled back":
		w.Restore(earlier, fmt.Sprintf("{%d", w.random.IntN(4)))
	case "emptied":
		w.Restore(nil, "")
	}
	return call()
}

// maybeStarve has Kafka answer a read with nothing but a throttle, or with a partition left out.
func (w *world) maybeStarve(operation string) {
	key, isRead := map[string]kmsg.Key{kmsg.Fetch.Name(): kmsg.Fetch, kmsg.ListOffsets.Name(): kmsg.ListOffsets}[operation]
	if !isRead || w.budget == 0 {
		return
	}
	switch w.random.IntN(200) {
	case 0:
		w.KafkaFaults().Throttle(key, 1, time.Millisecond)
	case 1:
		w.KafkaFaults().Omit(key, 1)
	}
}

// round has one replica take each of its steps, in any order.
func (w *world) round(slot int, length time.Duration) {
	w.tick(length)
	if w.replicas[slot].dead {
		w.start(slot)
	}
	r := w.replicas[slot]
	for _, i := range w.random.Perm(len(r.steps)) {
		_, _ = r.steps[i](w.t.Context()) // a loop would log it and go on
	}
}

// settle runs until all is done and has been audited.
func (w *world) settle() *query.Status {
	return w.runUntil(func(s *query.Status) bool { return s.Lag == 0 && len(s.Gaps) == 0 })
}

// runUntil runs, with a few faults on the way, until a condition has held through an audit.
func (w *world) runUntil(condition func(*query.Status) bool) (status *query.Status) {
	const auditRounds, mostRounds = 3, 100
	w.budget = w.faultsAPhase
	for rounds, done := 0, 0; done <= auditRounds; rounds++ {
		faults := len(w.faults)
		for _, slot := range w.random.Perm(2) {
			w.round(slot, time.Second)
		}
		var err error
		status, err = w.Deployment().Reader.Status(w.t.Context())
		require.NoError(w.t, err)
		require.Less(w.t, rounds, mostRounds, "it never settles: %+v", status)
		done++
		if !condition(status) || len(w.faults) > faults {
			done = 0
		}
	}
	return status
}
