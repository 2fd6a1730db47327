package config

import (
	"cmp"
	"fmt"
	"regexp"

	"termrisk/student"
)

// Topics names each topic. By default they follow from the namespace.
type Topics struct {
	Enrolment  string `yaml:"enrolment"`
	Grades     string `yaml:"grades"`
	Attendance string `yaml:"attendance"`
	Fees       string `yaml:"fees"`
	Control    string `yaml:"control"`
	Changes    string `yaml:"changes"`
	Scores     string `yaml:"scores"`
	Runs       string `yaml:"runs"`
	Rejects    string `yaml:"rejects"`
	Journal    string `yaml:"journal"`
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
