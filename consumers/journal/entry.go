package journal

import (
	"encoding/json"
	"time"

	"termrisk/events"
	"termrisk/internal/kafkaio"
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

// Scorecard is how a run turned out.
type Scorecard struct {
	Run    string          `json:"run"` // its request's id
	Term   string          `json:"term"`
	Record json.RawMessage `json:"record"` // as on risk.runs
}

// ID is the record's id.
func (s *Scorecard) ID() string { return s.Run + "-" + string(events.Measured) }
