package journal

import (
	"encoding/json"
	"time"

	"termrisk/events"
	"termrisk/internal/kafkaio"
)

// newestFormat is the latest that this release reads.
const newestFormat = 2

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

	Claim     *Claim          `json:"claim,omitempty"`
	Brake     BrakeEvent      `json:"brake,omitempty"`
	Read      kafkaio.Offsets `json:"read,omitempty"`      // how far the state has come in the input topics
	Published string          `json:"published,omitempty"` // the digest of a feed's files, when they are first sent
	Calendar  []string        `json:"calendar,omitempty"`  // of the latest run, if that lacks its own

	Merged    *Merges     `json:"merged,omitempty"`
	Erased    []HashedID  `json:"erased,omitempty"` // in the deployment that this one was exported from
	Discarded *Discard    `json:"discarded,omitempty"`
	Withdrawn *Withdrawal `json:"withdrawn,omitempty"`

	place Place // of its last record
}

// format is 2 only for an entry that a release which reads format 1 must not pass over.
func (e *Entry) format() int {
	if e.Merged != nil || e.Erased != nil || e.Discarded != nil || e.Withdrawn != nil {
		return 2
	}
	return 1
}

// Deployment is how things stood when the service first ran.
type Deployment struct {
	// Starts is where each partition began. What had expired by then was never ours to lose.
	Starts kafkaio.Offsets `json:"starts"`
	// Floor is set if a term was already open, which means that an earlier journal was deleted.
	// Requests for terms before it are old.
	Floor string `json:"floor,omitempty"`
	// HadJournal is true if the service had run before, so that its journal must have been lost.
	HadJournal bool `json:"had_journal,omitempty"`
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
