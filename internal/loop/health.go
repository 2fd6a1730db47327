package loop

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// Health is how each loop's last step went. Its zero value is ready for use.
type Health struct {
	mutex sync.Mutex
	loops map[string]lastStep
}

type lastStep struct {
	at     time.Time
	err    error
	within time.Duration // if set, the next must follow within this for the loop to be ready
}

// Expect names a loop that is about to start. If within is not 0, the loop is not ready once it has
// been silent for longer.
func (h *Health) Expect(name string, within time.Duration) {
	h.update(name, func(last *lastStep) {
		*last = lastStep{at: time.Now(), err: errors.New("starting"), within: within}
	})
}

func (h *Health) report(name string, err error) {
	h.update(name, func(last *lastStep) {
		last.at = time.Now()
		last.err = err
	})
}

func (h *Health) update(name string, change func(*lastStep)) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.loops == nil {
		h.loops = map[string]lastStep{}
	}
	last := h.loops[name]
	change(&last)
	h.loops[name] = last
}

func (h *Health) forget(name string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	delete(h.loops, name)
}

// Live fails if a loop is stuck, which only a restart would mend. An outage of Kafka or Redis is not that.
func (h *Health) Live() error {
	const longestStep = 30 * time.Minute // a boundary with a slow model and millions of students
	return h.check(func(last lastStep) error {
		if silent := time.Since(last.at); silent > longestStep {
			return fmt.Errorf("stuck for %s", silent.Round(time.Second))
		}
		return nil
	})
}

// Ready fails unless every loop's last step worked.
func (h *Health) Ready() error {
	return h.check(func(last lastStep) error {
		if last.within > 0 && time.Since(last.at) > last.within {
			return errors.New("no answer")
		}
		return last.err
	})
}

func (h *Health) check(problemOf func(lastStep) error) error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.loops) == 0 {
		return errors.New("not running")
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(h.loops)) {
		if err := problemOf(h.loops[name]); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(problems...)
}
