package app

import (
	"context"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"termrisk/config"
	"termrisk/internal/kafkaio"
	"termrisk/live/admin"
)

func allTopics(cfg *config.Config) []kafkaio.Topic {
	t := cfg.Topics
	return append(slices.Concat(admin.FeedTopics(cfg), admin.JournalTopics(cfg)),
		kafkaio.Topic{Name: t.Runs, Partitions: 1, Settings: kafkaio.KeepAll},
		kafkaio.Topic{Name: t.Rejects, Partitions: 1, Settings: kafkaio.KeepAll},
		kafkaio.Topic{Name: t.Changes, Settings: kafkaio.KeepAll},
		kafkaio.Topic{Name: t.Scores, Settings: kafkaio.KeepLatest},
	)
}

// createOptionalTopics makes again, like any other feed's, an optional topic that was read and has been deleted.
func createOptionalTopics(ctx context.Context, d *Deployment) error {
	var topics []kafkaio.Topic
	for _, name := range d.Inputs.Required() {
		if d.Config.Topics.IsOptional(name) {
			topics = append(topics, admin.FeedTopic(name))
		}
	}
	return d.Kafka.Create(ctx, topics)
}

// checkTopics refuses missing rights and a journal that could lose or reorder decisions, and warns of
// other topics that will not keep what a rebuild needs.
func checkTopics(ctx context.Context, d *Deployment, log *zap.Logger) error {
	cfg, kafka, t := d.Config, d.Kafka, d.Config.Topics
	inputs, err := d.Inputs.WithControl(ctx)
	if err != nil {
		return err
	}
	own := []string{t.Control, t.Journal, t.Changes, t.Scores, t.Runs, t.Rejects} // read back on every takeover
	written := own
	if console := cfg.Console; console != (config.Console{AuditTopic: console.AuditTopic}) {
		written = append(written, console.AuditTopic)
	}
	if err := kafka.CheckRights(ctx, slices.Concat(inputs, own), written); err != nil {
		return err
	}
	names := slices.Concat(inputs, []string{t.Changes, t.Scores, t.Journal})
	partitions, err := kafka.Partitions(ctx, names...)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(partitions, func(p kafkaio.Partition) bool { return p.Topic == t.Journal && p.Index > 0 }) {
		return fmt.Errorf("topic %s must have one partition", t.Journal)
	}
	retentions, err := kafka.Retentions(ctx, names...)
	if err != nil {
		log.Warn("cannot check how long topics keep their records", zap.Error(err))
	}
	for _, name := range names {
		switch retention, known := retentions[name]; {
		case !known && err == nil:
			log.Warn("not allowed to check how long a topic keeps its records", zap.String("topic", name))
		case retention.Expires && name == t.Journal:
			return fmt.Errorf("topic %s would forget runs and erasures: set its retention.ms and retention.bytes to -1", name)
		case retention.Expires:
			log.Warn("a topic deletes old records, so state lost from Redis may be beyond rebuilding", zap.String("topic", name))
		case retention.Compacted && name != t.Scores && name != t.Journal:
			log.Warn("a topic is compacted: a rebuild sees only the last record of each key", zap.String("topic", name))
		}
	}
	return nil
}

// createHistoryTopic does not stop the service if it fails, since the first release needed no such topic.
func createHistoryTopic(ctx context.Context, cfg *config.Config, kafka *kafkaio.Client, log *zap.Logger) {
	if err := checkHistoryTopic(ctx, cfg.Topics.History, kafka); err != nil {
		log.Warn("past scores may not survive a loss of Redis", zap.Error(err))
	}
}

func checkHistoryTopic(ctx context.Context, name string, kafka *kafkaio.Client) error {
	if err := kafka.Create(ctx, []kafkaio.Topic{{Name: name, Partitions: 1, Settings: kafkaio.KeepLatest}}); err != nil {
		return err
	}
	if err := kafka.CheckRights(ctx, []string{name}, []string{name}); err != nil {
		return err
	}
	retentions, err := kafka.Retentions(ctx, name)
	if err == nil && retentions[name].Expires {
		return fmt.Errorf("topic %s deletes old records: set its cleanup.policy to compact", name)
	}
	return err
}
