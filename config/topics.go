package config

import (
	"cmp"
	"fmt"
	"regexp"

	"termrisk/student"
)

// Topics names each topic. By default they follow from the namespace.
type Topics struct {
	Enrolment  string `yaml:"enrolment" env:"TOPICS_ENROLMENT"`
	Grades     string `yaml:"grades" env:"TOPICS_GRADES"`
	Attendance string `yaml:"attendance" env:"TOPICS_ATTENDANCE"`
	Fees       string `yaml:"fees" env:"TOPICS_FEES"`
	Control    string `yaml:"control" env:"TOPICS_CONTROL"`
	Changes    string `yaml:"changes" env:"TOPICS_CHANGES"`
	Scores     string `yaml:"scores" env:"TOPICS_SCORES"`
	Runs       string `yaml:"runs" env:"TOPICS_RUNS"`
	Rejects    string `yaml:"rejects" env:"TOPICS_REJECTS"`
	Journal    string `yaml:"journal" env:"TOPICS_JOURNAL"`
}

// Feeds lists the native input topics, each at its student.Feed.
func (t Topics) Feeds() [student.FeedCount]string {
	return [...]string{t.Enrolment, t.Grades, t.Attendance, t.Fees}
}

var topicPattern = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

func (t *Topics) complete(namespace string) error {
	taken := map[string]bool{}
	for suffix, topic := range map[string]*string{
		"enrolment": &t.Enrolment, "grades": &t.Grades, "attendance": &t.Attendance, "fees": &t.Fees, "control": &t.Control,
		"risk.changes": &t.Changes, "risk.scores": &t.Scores, "risk.runs": &t.Runs, "risk.rejects": &t.Rejects, "risk.journal": &t.Journal,
	} {
		*topic = cmp.Or(*topic, namespace+"."+suffix)
		if !topicPattern.MatchString(*topic) {
			return fmt.Errorf("kafka.topics: %q is not a name that Kafka allows", *topic)
		}
		if taken[*topic] {
			return fmt.Errorf("kafka.topics: %s is used for two purposes", *topic)
		}
		taken[*topic] = true
	}
	return nil
}
