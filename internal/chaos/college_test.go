package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/internal/testbed"
	"termrisk/internal/testbed/servers"
	"termrisk/live/query"
	"termrisk/student"
)

var (
	terms = flag.Int("terms", 2, "terms in each run; each is disturbed twice")
	seed  = flag.Uint64("seed", 1, "decides the faults and, as far as timing allows, their moments")
)

const students = 5000

// college is one deployment that lives through some terms.
type college struct {
	*testbed.Bed
	t      *testing.T
	random *rand.Rand
	model  string
	env    []string
	erased []string
}

func newCollege(t *testing.T, redisAddress string, round int) *college {
	// Its corrections come in bulk on purpose, and what a brake lets out would depend on their timing.
	yaml := "grades: {numeric: {min: 0, max: 4, pass: 1}}\nattendance: {records: all}\nflags: {brake: off}\ncovariates: [gpa]\nterms:\n"
	for term := range *terms + 2 {
		yaml += fmt.Sprintf("  - {id: T%d, starts: %d-09-01}\n", term, 1950+term)
	}
	c := &college{
		Bed:    testbed.On(t, yaml, servers.Address(brokers[0].Port), "redis://"+redisAddress),
		t:      t,
		random: rand.New(rand.NewPCG(*seed, uint64(round))),
		model:  filepath.Join(t.TempDir(), "model.json"),
	}
	file, err := testbed.SmallModel(t, c.Config.Rules, 0).Marshal()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(c.model, file, 0o600))
	return c
}

func (c *college) serve() *servers.Process {
	env := append(os.Environ(), c.env...)
	p := servers.Start(c.t, env, binary, "serve", "--config", c.ConfigPath, "--model", c.model)
	servers.Until(c.t, testbed.Patience, func() bool { return strings.Contains(p.Output(), `"started"`) })
	return p
}

// pause waits for a random time up to the longest.
func (c *college) pause(longest time.Duration) {
	time.Sleep(time.Duration(c.random.Int64N(int64(longest))))
}

// phase is a burst of input: a term's records and then its boundary, or corrections to the open term.
// A phase has at most one record that can move each student's flag, so there is one right answer.
type phase struct {
	term    string // that it opens; empty for corrections
	records []*kgo.Record
	sent    chan struct{}
}

func (c *college) phases() (phases []*phase) {
	random := rand.New(rand.NewPCG(0, 0))
	topics := c.Config.Topics
	var p *phase
	add := func(topic, key, value string) {
		p.records = append(p.records, &kgo.Record{Topic: topic, Key: []byte(key), Value: []byte(value)})
	}
	var roster []string
	admitted := 0
	for n := 1; n <= *terms; n++ {
		last := fmt.Sprint("T", n-1)
		term := fmt.Sprint("T", n)
		p = &phase{term: term, sent: make(chan struct{})}
		phases = append(phases, p)
		roster = slices.DeleteFunc(roster, func(string) bool { return random.IntN(10) == 0 })
		for ; len(roster) < students; admitted++ { // with a past, so that every student has a GPA
			id := fmt.Sprintf("student-%07d", admitted)
			roster = append(roster, id)
			add(topics.Of(student.Enrolment), id, testbed.Status(id, "T0", "enrolled"))
			add(topics.Of(student.Grades), id, testbed.Grade(id, "T0", float64(random.IntN(401))/100))
		}
		for _, id := range roster {
			for meeting := range 8 {
				add(topics.Of(student.Attendance), fmt.Sprint(id, last, meeting), fmt.Sprintf(`{"student_id":%q,"term":%q,"meeting":"%d","status":"present"}`, id, last, meeting))
			}
			add(topics.Of(student.Grades), id+last, testbed.Grade(id, last, float64(random.IntN(401))/100))
			add(topics.Of(student.Enrolment), id+term, testbed.Status(id, term, "enrolled"))
		}
		add(topics.Of(student.Fees), term, "a bad record")

		p = &phase{sent: make(chan struct{})}
		phases = append(phases, p)
		roster = slices.DeleteFunc(roster, func(id string) bool {
			luck := random.IntN(1000)
			switch {
			case luck < 4:
				add(topics.Control, id, fmt.Sprintf(`{"action":"erase","student_id":%q}`, id))
				c.erased = append(c.erased, id)
			case luck < 50:
				add(topics.Of(student.Enrolment), id+term, testbed.Status(id, term, "leave"))
			case luck < 400:
				add(topics.Of(student.Grades), id+last, testbed.Grade(id, last, float64(random.IntN(401))/100))
				return false
			default:
				return false
			}
			return true
		})
	}
	return phases
}

// live sends each phase while disturb does its worst, and lets the service settle before the next.
func (c *college) live(disturb func(*phase)) *testbed.Heard {
	c.Deployment() // connects now, while it can
	for _, p := range c.phases() {
		var err error
		go func() {
			defer close(p.sent)
			err = c.send(p)
		}()
		disturb(p)
		<-p.sent
		require.NoError(c.t, err)
		c.Await(func(s *query.Status) bool { return s.Lag == 0 })
	}
	return c.Hear()
}

// send publishes a phase's records and then, if it has one, the request for its boundary.
func (c *college) send(p *phase) error {
	err := c.Kafka.ProduceSync(c.t.Context(), p.records...).FirstErr()
	if err != nil || p.term == "" {
		return err
	}
	request := fmt.Appendf(nil, `{"action":"open_term","term":%q}`, p.term)
	open := &kgo.Record{Topic: c.Config.Topics.Control, Key: []byte(p.term), Value: request}
	return c.Kafka.ProduceSync(c.t.Context(), open).FirstErr()
}

// atAnyStage waits for a random moment of ingest, of scoring or of publishing.
func (c *college) atAnyStage(p *phase) {
	stage := c.random.IntN(3)
	switch {
	case stage == 0:
		c.pause(60 * time.Millisecond)
	case stage == 1 || p.term == "":
		<-p.sent
		c.pause(60 * time.Millisecond)
	default:
		view := c.Deployment().Journal.View()
		for c.t.Context().Err() == nil && (view.LatestRun == nil || view.LatestRun.Term != p.term) {
			if next, err := c.Deployment().Journal.Await(c.t.Context(), time.Second); err == nil {
				view = next
			}
		}
		c.pause(25 * time.Millisecond)
	}
}

var undisturbed struct {
	sync.Once
	story []string
}

// requireUndisturbed fails unless subscribers heard just what they hear when nothing goes wrong.
func (c *college) requireUndisturbed(heard *testbed.Heard) {
	undisturbed.Do(func() {
		calm := newCollege(c.t, servers.StartRedis(c.t, servers.RedisConfig{}).Address, 0)
		calm.serve()
		undisturbed.story = calm.live(func(*phase) {}).Story()
	})
	story := heard.Story()
	require.Greater(c.t, len(story), students)
	for i := range min(len(story), len(undisturbed.story)) {
		require.Equal(c.t, undisturbed.story[i], story[i])
	}
	require.Len(c.t, story, len(undisturbed.story))
}
