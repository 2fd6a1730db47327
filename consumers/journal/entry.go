// Package journal is what a deployment has been asked and what it has decided. Requests come from the
// control topic and decisions go to the journal topic. Every replica reads both in full, so all agree,
// and nothing here is lost with Redis.
package journal

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/scoring"
	"termrisk/student"
)

const format = 1

// Entry is one decision. Exactly one of the fields after Time is set.
type Entry struct {
	Format int       `json:"termrisk_journal"`
	Time   time.Time `json:"time"`

	Deployed  *Deployment `json:"deployed,omitempty"`
	Model     *Model      `json:"model,omitempty"`
	Activated *Activation `json:"activated,omitempty"`
	Opened    *Run        `json:"opened,omitempty"`
	Answered  *Answer     `json:"answered,omitempty"`
	Erasure   *Command    `json:"erasure,omitempty"` // or its lifting; kept here in case the control topic expires
	Accepted  []Gap       `json:"accepted,omitempty"`
	Scorecard *Scorecard  `json:"scorecard,omitempty"`
	Expired   *Expiry     `json:"expired,omitempty"`
}

// Deployment is how things stood when the service first ran.
type Deployment struct {
	// Starts is where each partition began. What had expired by then was never ours to lose.
	Starts kafkaio.Offsets `json:"starts"`
	// Floor is set if a term was already open, which means that an earlier journal was deleted.
	// Requests for terms before it are old.
	Floor string `json:"floor,omitempty"`
}

// Activation chooses the model for the next boundary.
type Activation struct {
	Model string `json:"model"`
	// ByFlag is true if it came from serve's --model.
	ByFlag bool `json:"by_flag,omitempty"`
}

// Run is a boundary whose thresholds are fixed. From here on it will complete, whatever fails.
type Run struct {
	Request string `json:"request"`
	Term    string `json:"term"`
	Model   string `json:"model"`
	// Terms is those up to and with Term that had students. They must stay declared.
	Terms      []string           `json:"terms"`
	Thresholds scoring.Thresholds `json:"thresholds"`
	Tally      scoring.Tally      `json:"tally"`
}

// Answer is the latest word on a request to open a term.
type Answer struct {
	Request string      `json:"request"`
	Run     *events.Run `json:"run,omitempty"` // nil if the request changed nothing
}

// Held reports whether the request is still waiting to be tried again.
func (a *Answer) Held() bool { return a.Run != nil && a.Run.Status == events.Held }

// Measured is the status of a scorecard on risk.runs.
const Measured = "measured"

// Scorecard is how a run turned out.
type Scorecard struct {
	Run    string          `json:"run"` // its request's id
	Term   string          `json:"term"`
	Record json.RawMessage `json:"record"` // as on risk.runs
}

// ID is the record's id.
func (s *Scorecard) ID() string { return s.Run + "-" + Measured }

// Expiry is written before any student is expired. It names none.
type Expiry struct {
	// Before is the first term that still has all its students.
	Before string `json:"before"`
	// FirstTerm is the first term that ever had a row.
	FirstTerm string `json:"first_term"`
}

// Command is a record of the control topic.
type Command struct {
	Partition kafkaio.Partition `json:"partition"`
	Offset    int64             `json:"offset"`
	// Time is the Kafka timestamp in Unix nanoseconds. Order is the same, raised if need be to keep the partition's order.
	Time  int64 `json:"time"`
	Order int64 `json:"order"`
	events.Control
	Problem *events.Problem `json:"-"`
}

// ID names the record for good.
func (c *Command) ID() string {
	return fmt.Sprintf("%s-%d-%d", c.Partition.TopicID, c.Partition.Index, c.Offset)
}

// Gap is records that Kafka no longer has and that the state lacks, from one offset up to another.
type Gap struct {
	Partition kafkaio.Partition `json:"partition"`
	From      int64             `json:"from"`
	To        int64             `json:"to"`
}

// Deleted is the To of a gap that comes from a deleted topic.
const Deleted = math.MaxInt64

func (g Gap) String() string {
	if g.To == Deleted {
		return fmt.Sprintf("%s from offset %d on (the topic was deleted and made again)", g.Partition, g.From)
	}
	return fmt.Sprintf("%s, offsets %d to %d", g.Partition, g.From, g.To-1)
}

// CheckCalendar fails if a term that the run rests on is no longer declared. Its students' history
// would vanish from their covariates, and flags would change for no reason of theirs.
func (r *Run) CheckCalendar(calendar *student.Calendar) error {
	if r == nil {
		return nil
	}
	for _, id := range r.Terms {
		if term := calendar.Find(id); term == student.NoTerm || calendar.Terms[term].ID != id || calendar.Terms[term].Optional {
			return fmt.Errorf("term %s has students and is no longer declared as it was when %s opened: put it back, or use a new namespace for a new calendar", id, r.Term)
		}
	}
	return nil
}
