package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"termrisk/student"
)

// Topics names each topic. By default they follow from the namespace.
type Topics struct {
	Control, Changes, Scores, Runs, Rejects, Journal, History string

	feeds    [student.FeedCount]string
	optional [student.FeedCount]bool
}

// Feeds lists the native input topics, each at its student.Feed.
func (t Topics) Feeds() [student.FeedCount]string { return t.feeds }

// Of is a feed's native topic.
func (t Topics) Of(feed student.Feed) string { return t.feeds[feed] }

// IsOptional reports whether a topic is that of an optional feed which the configuration does not mention.
func (t Topics) IsOptional(topic string) bool {
	feed := slices.Index(t.feeds[:], topic)
	return feed >= 0 && t.optional[feed]
}

// topicSetting is one key under kafka.topics.
type topicSetting struct {
	key    string
	suffix string // of the default name, after the namespace; empty where nameOptional gives the default
	topic  *string
}

func (t *Topics) settings() (all []topicSetting) {
	for feed := range student.FeedCount {
		setting := topicSetting{feed.String(), feed.String(), &t.feeds[feed]}
		if feed.IsOptional() {
			setting.suffix = ""
		}
		all = append(all, setting)
	}
	return append(all,
		topicSetting{"control", "control", &t.Control},
		topicSetting{"changes", "risk.changes", &t.Changes},
		topicSetting{"scores", "risk.scores", &t.Scores},
		topicSetting{"runs", "risk.runs", &t.Runs},
		topicSetting{"rejects", "risk.rejects", &t.Rejects},
		topicSetting{"journal", "risk.journal", &t.Journal},
		topicSetting{"history", "risk.history", &t.History},
	)
}

// has reports whether a topic is one of these.
func (t *Topics) has(topic string) bool {
	return topic != "" && slices.ContainsFunc(t.settings(), func(s topicSetting) bool { return *s.topic == topic })
}

// UnmarshalYAML reads kafka.topics, whose keys cannot be struct tags as they come from the list of feeds.
// Its faults are a *yaml.TypeError, which the library reports together with the rest of the file's.
func (t *Topics) UnmarshalYAML(node *yaml.Node) error {
	if err := node.Decode(&map[string]yaml.Node{}); err != nil { // it must be a mapping with no key twice
		return err
	}
	settings := t.settings()
	var faults []string
	err := eachPair(node, func(key, value *yaml.Node) error {
		i := slices.IndexFunc(settings, func(s topicSetting) bool { return s.key == key.Value })
		if i < 0 {
			faults = append(faults, fmt.Sprintf(`line %d: unknown key "%s"`, key.Line, key.Value))
			return nil
		}
		err := value.Decode(settings[i].topic)
		if wrongType, ok := errors.AsType[*yaml.TypeError](err); ok {
			faults = append(faults, wrongType.Errors...)
			return nil
		}
		return err
	})
	if len(faults) > 0 {
		return &yaml.TypeError{Errors: faults}
	}
	return err
}

var topicPattern = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

// complete applies the TERMRISK_KAFKA_TOPICS_* variables and the defaults, and checks the names.
func (t *Topics) complete(namespace string) error {
	taken := map[string]bool{}
	for _, s := range t.settings() {
		variable := os.Getenv(variablePrefix + "KAFKA_TOPICS_" + strings.ToUpper(s.key))
		if variable == "" && *s.topic == "" && s.suffix == "" {
			continue
		}
		topic := cmp.Or(variable, *s.topic, namespace+"."+s.suffix)
		if !topicPattern.MatchString(topic) {
			return fmt.Errorf("kafka.topics: %q is not a name that Kafka allows", topic)
		}
		if taken[topic] {
			return fmt.Errorf("kafka.topics: %s is used for two purposes", topic)
		}
		taken[topic] = true
		*s.topic = topic
	}
	return nil
}

// nameOptional gives the optional feeds' topics their default names. It comes last, since a college may
// well have a topic of such a name already, which then keeps the purpose that the configuration gives it.
func (c *Config) nameOptional() {
	t := &c.Topics
	for feed := range student.FeedCount {
		if t.feeds[feed] != "" {
			continue
		}
		topic := c.Namespace + "." + feed.String()
		if t.has(topic) || topic == c.Console.AuditTopic || slices.ContainsFunc(c.Sources, func(s Source) bool { return s.Topic == topic }) {
			topic = c.Namespace + ".native." + feed.String()
		}
		t.feeds[feed] = topic
		t.optional[feed] = !slices.ContainsFunc(c.Sources, func(s Source) bool { return s.Feed == feed })
	}
}
