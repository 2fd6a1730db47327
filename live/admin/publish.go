package admin

import (
	"context"
	"fmt"
	"time"

	"termrisk/config"
	"termrisk/internal/kafkaio"
	"termrisk/student"
)

// flushAtBytes bounds what a writer holds before it sends.
const flushAtBytes = 2 << 20

// FeedTopic describes a native input. It keeps everything, because Redis is rebuilt from it.
func FeedTopic(name string) kafkaio.Topic {
	return kafkaio.Topic{Name: name, Settings: kafkaio.KeepAll}
}

// FeedTopics describes the native inputs that are not optional.
func FeedTopics(cfg *config.Config) (topics []kafkaio.Topic) {
	for _, name := range cfg.Topics.Feeds() {
		if !cfg.Topics.IsOptional(name) {
			topics = append(topics, FeedTopic(name))
		}
	}
	return topics
}

// JournalTopics describes the two topics that the journal is read from.
func JournalTopics(cfg *config.Config) []kafkaio.Topic {
	return []kafkaio.Topic{
		{Name: cfg.Topics.Control, Partitions: 1, Settings: kafkaio.KeepAll},
		{Name: cfg.Topics.Journal, Partitions: 1, Settings: kafkaio.KeepAll},
	}
}

// Records passes emit each record of some source, in the native format.
type Records func(ctx context.Context, emit func(feed student.Feed, id, value []byte) error) error

// Publish sends records to the input topics, keyed by student, and counts them. It creates the topics
// that are missing, but an optional one only if there are records for it.
func Publish(ctx context.Context, cfg *config.Config, records Records) (counts [student.FeedCount]int, err error) {
	kafka, err := kafkaio.Connect(ctx, cfg.Kafka)
	if err != nil {
		return counts, err
	}
	defer kafka.Close()
	return send(ctx, cfg, kafka, records, func(student.Feed, []byte, []byte) ([]kafkaio.Header, error) { return nil, nil })
}

// headersFor gives the headers of a record.
type headersFor func(feed student.Feed, id, value []byte) ([]kafkaio.Header, error)

func send(ctx context.Context, cfg *config.Config, kafka *kafkaio.Client, records Records, headers headersFor) (counts [student.FeedCount]int, err error) {
	topics := FeedTopics(cfg)
	w, err := createAndOpen(ctx, kafka, topics)
	if err != nil {
		return counts, err
	}
	m := kafkaio.Message{Time: time.Now().UnixNano()} // one for all, as a folder's undated rows tie in time
	last := student.FeedCount
	err = records(ctx, func(feed student.Feed, id, value []byte) (err error) {
		if m.Headers, err = headers(feed, id, value); err != nil {
			return err
		}
		if feed != last || w.Pending() > flushAtBytes { // feeds reach Kafka in the order given
			if err := w.Flush(ctx); err != nil {
				return err
			}
			last = feed
		}
		topic := cfg.Topics.Of(feed)
		if counts[feed] == 0 && cfg.Topics.IsOptional(topic) { // the writer has just been flushed
			topics = append(topics, FeedTopic(topic))
			if w, err = createAndOpen(ctx, kafka, topics); err != nil {
				return err
			}
		}
		m.Key, m.Value = id, value
		w.Add(topic, &m)
		counts[feed]++
		return nil
	})
	if err == nil {
		err = w.Flush(ctx)
	}
	if err != nil {
		return counts, fmt.Errorf("%w; some records may have been sent, and it is safe to send them again", err)
	}
	return counts, nil
}

func createAndOpen(ctx context.Context, kafka *kafkaio.Client, topics []kafkaio.Topic) (*kafkaio.Writer, error) {
	if err := kafka.Create(ctx, topics); err != nil {
		return nil, err
	}
	var names []string
	for _, topic := range topics {
		names = append(names, topic.Name)
	}
	return kafka.TopicWriter(ctx, names...)
}
