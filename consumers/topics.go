package consumers

import (
	"context"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"termrisk/config"
	"termrisk/internal/kafkaio"
)

var (
	keepAll    = map[string]string{"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
	keepLatest = map[string]string{"cleanup.policy": "compact"}
)

// feedTopics are the native inputs. They keep everything, because Redis is rebuilt from them.
func feedTopics(cfg *config.Config) (topics []kafkaio.Topic) {
	for _, name := range cfg.Topics.Feeds() {
		topics = append(topics, kafkaio.Topic{Name: name, Settings: keepAll})
	}
	return topics
}

func allTopics(cfg *config.Config) []kafkaio.Topic {
	t := cfg.Topics
	return append(feedTopics(cfg),
		kafkaio.Topic{Name: t.Control, Partitions: 1, Settings: keepAll},
		kafkaio.Topic{Name: t.Journal, Partitions: 1, Settings: keepAll},
		kafkaio.Topic{Name: t.Runs, Partitions: 1, Settings: keepAll},
		kafkaio.Topic{Name: t.Rejects, Partitions: 1, Settings: keepAll},
		kafkaio.Topic{Name: t.Changes, Settings: keepAll},
		kafkaio.Topic{Name: t.Scores, Settings: keepLatest},
	)
}

// checkTopics refuses missing rights and a journal that could lose or reorder decisions, and warns of
// other topics that will not keep what a rebuild needs.
func checkTopics(ctx context.Context, d *Deployment, log *zap.Logger) error {
	t := d.Config.Topics
	own := []string{t.Control, t.Journal, t.Changes, t.Scores, t.Runs, t.Rejects} // read back on every takeover
	written := own
	if console := d.Config.Console; console != (config.Console{AuditTopic: console.AuditTopic}) {
		written = append(written, console.AuditTopic)
	}
	if err := d.Kafka.CheckRights(ctx, append(d.inputs(), own...), written); err != nil {
		return err
	}
	names := append(d.inputs(), t.Changes, t.Scores, t.Journal)
	partitions, err := d.Kafka.Partitions(ctx, names...)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(partitions, func(p kafkaio.Partition) bool { return p.Topic == t.Journal && p.Index > 0 }) {
		return fmt.Errorf("topic %s must have one partition", t.Journal)
	}
	retentions, err := d.Kafka.Retentions(ctx, names...)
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
