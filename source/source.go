// Package source says which topics carry facts, and how each is read.
package source

import (
	"slices"

	"termrisk/config"
	"termrisk/events"
	"termrisk/student"
)

// Topics lists every topic that facts are read from, each once.
func Topics(cfg *config.Config) []string {
	feeds := cfg.Kafka.Topics.Feeds()
	return feeds[:]
}

// NewDecoder returns a decoder for one of Topics. It keeps no student.Name between messages, as names is reset often.
func NewDecoder(cfg *config.Config, topic string, names *student.Names) events.Decoder {
	return events.NewDecoder(student.Feed(slices.Index(Topics(cfg), topic)), cfg.Rules, names)
}
