// Package source reads records that are not in the native format. A source's mapping says where each
// field is found and how its codes translate; the same mapping reads a topic and a file.
//
// A [File] or a [TopicReader] gives a [Reading] for each record. On the way a message is taken out of its
// envelope, a mapper picks the fields, and a normalizer rewrites dates and numbers in the native form. A
// locale settles those that could be read in two ways. Ids stay as they were sent, whatever their aliases.
package source

import (
	"context"
	"slices"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/student"
)

// Topics lists every topic that facts may be read from, each once: the native ones, then the sources'.
func Topics(cfg *config.Config) []string {
	feeds := cfg.Topics.Feeds()
	topics := feeds[:]
	for _, s := range cfg.Sources {
		if s.Topic != "" && !slices.Contains(topics, s.Topic) {
			topics = append(topics, s.Topic)
		}
	}
	return topics
}

// Of lists the sources that read a topic.
func Of(cfg *config.Config, topic string) (sources []*config.Source) {
	for i := range cfg.Sources {
		if cfg.Sources[i].Topic == topic {
			sources = append(sources, &cfg.Sources[i])
		}
	}
	return sources
}

// IsMapped reports whether a source reads the topic. Otherwise it is in the native format.
func IsMapped(cfg *config.Config, topic string) bool { return len(Of(cfg, topic)) > 0 }

// NewDecoder returns a decoder for one of Topics. It keeps no student.Name between messages, as names is
// reset often.
func NewDecoder(cfg *config.Config, topic string, names *student.Names) events.Decoder {
	if IsMapped(cfg, topic) {
		return mappedDecoder{newMessageReader(cfg, topic, names)}
	}
	return newNativeDecoder(cfg, topic, names)
}

func newNativeDecoder(cfg *config.Config, topic string, names *student.Names) *events.NativeDecoder {
	return events.NewDecoder(student.Feed(slices.Index(Topics(cfg), topic)), cfg.Rules, names)
}

// TopicReader gives the records of a topic's messages, where a Decoder gives only their facts.
type TopicReader interface {
	// Read gives a message's records, which are valid until the next call. A *events.Problem rejects
	// the whole message; any other error is passing.
	Read(ctx context.Context, message *kafkaio.Message) ([]Reading, error)
}

// NewTopicReader returns a reader for one of Topics, which is not safe for concurrent use.
func NewTopicReader(cfg *config.Config, topic string, names *student.Names) TopicReader {
	if IsMapped(cfg, topic) {
		return newMessageReader(cfg, topic, names)
	}
	return nativeReader{newNativeDecoder(cfg, topic, names)}
}

type nativeReader struct{ decoder *events.NativeDecoder }

func (n nativeReader) Read(ctx context.Context, message *kafkaio.Message) (readings []Reading, err error) {
	err = n.decoder.Decode(ctx, message, func(_ []byte, facts []student.Fact) {
		if len(facts) > 0 {
			readings = []Reading{{Reader: n.decoder.Reader, Record: n.decoder.Record, Facts: facts}}
		}
	})
	return readings, err
}

type mappedDecoder struct{ *messageReader }

func (d mappedDecoder) Decode(ctx context.Context, message *kafkaio.Message, emit func([]byte, []student.Fact)) error {
	readings, err := d.Read(ctx, message)
	for i := range readings {
		emit(readings[i].Record[student.FieldStudentID], readings[i].Facts)
	}
	return err
}
