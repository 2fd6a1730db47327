package consumers

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// health is how each loop's last step went.
type health struct {
	mutex sync.Mutex
	parts map[string]pulse
}

type pulse struct {
	at  time.Time
	err error
}

func (h *health) report(part string, err error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.parts == nil {
		h.parts = map[string]pulse{}
	}
	h.parts[part] = pulse{time.Now(), err}
}

func (h *health) expect(part string) { h.report(part, errors.New("starting")) }

func (h *health) forget(part string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	delete(h.parts, part)
}

func (h *health) check(judge func(part string, p pulse) error) error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.parts) == 0 {
		return errors.New("not running")
	}
	var problems []error
	for _, part := range slices.Sorted(maps.Keys(h.parts)) {
		if err := judge(part, h.parts[part]); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", part, err))
		}
	}
	return errors.Join(problems...)
}

// Live fails if a loop is stuck, which only a restart would mend. An outage of Kafka or Redis is not that.
func (s *Service) Live() error {
	const longestStep = 30 * time.Minute // a boundary with a slow model and millions of students
	return s.health.check(func(_ string, p pulse) error {
		if silent := time.Since(p.at); silent > longestStep {
			return fmt.Errorf("stuck for %s", silent.Round(time.Second))
		}
		return nil
	})
}

// Ready fails unless every loop's last step worked, which needs both Kafka and Redis.
func (s *Service) Ready() error {
	return s.health.check(func(part string, p pulse) error {
		if (part == "roll call" || part == "journal") && time.Since(p.at) > 2*presence {
			return errors.New("no answer")
		}
		return p.err
	})
}
