// Package query answers questions about a running deployment, and changes nothing. A Reader reads what
// the service has stored: its Status, the Flags, a Student with every Score that was published, the
// Table of person-periods, a Preview of a boundary, and the Scorecard of a past run.
package query

import (
	"strings"

	"termrisk/config"
	"termrisk/consumers/inputs"
	"termrisk/consumers/journal"
	"termrisk/consumers/snapshot"
	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/student"
)

// Reader reads one deployment. It is safe for concurrent use.
type Reader struct {
	cfg        *config.Config
	rules      *student.Rules
	inputs     inputs.Topics
	kafka      *kafkaio.Client
	store      *state.Store
	journal    *journal.Journal
	summarizer snapshot.Summarizer
	flags      *flagCache
}

// NewReader returns a reader on connections that stay the caller's to close.
func NewReader(cfg *config.Config, kafka *kafkaio.Client, store *state.Store, j *journal.Journal) *Reader {
	return &Reader{
		cfg: cfg, rules: cfg.Rules, inputs: inputs.Topics{Config: cfg, Kafka: kafka, Journal: j}, kafka: kafka, store: store, journal: j,
		summarizer: snapshot.NewSummarizer(cfg.Rules), flags: &flagCache{changesTopic: cfg.Topics.Changes, rules: cfg.Rules, store: store, journal: j},
	}
}

// CanonicalID is the id that a student is stored under, from one that a person has typed or pasted.
func (r *Reader) CanonicalID(id string) string {
	return r.journal.View().Canonical(r.cfg.CanonicalID(strings.TrimSpace(id)))
}
