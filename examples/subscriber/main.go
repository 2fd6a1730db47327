// Command subscriber prints each flag that termrisk raises or clears, with its reasons. It imports nothing of termrisk,
// so it can be copied as the start of a real subscriber. docs/tutorial.md shows it at work.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

// change has the fields that this program needs. docs/schemas/risk.changes.json lists them all.
type change struct {
	StudentID string   `json:"student_id"`
	Sequence  int64    `json:"sequence"`
	Change    string   `json:"change"`
	Cause     string   `json:"cause"`
	Term      string   `json:"term"`
	Hazard    *float64 `json:"hazard"` // null once the student is not enrolled
	Reasons   []struct {
		Sentence string `json:"sentence"`
	} `json:"reasons"`
}

// subscriber remembers the last sequence of each student. Memory is enough here, as every start reads the topic from its
// beginning. A program that opens cases or sends mail should store the sequence in the same transaction as that work.
type subscriber struct {
	out          io.Writer
	lastSequence map[string]int64
}

func main() {
	brokers := flag.String("brokers", cmp.Or(os.Getenv("TERMRISK_KAFKA_BROKERS"), "127.0.0.1:9092"), "Kafka brokers, with commas between")
	topic := flag.String("topic", "campus.risk.changes", "the topic of flag changes")
	flag.Parse()

	client, err := kgo.NewClient(
		kgo.SeedBrokers(strings.Split(*brokers, ",")...),
		kgo.ConsumeTopics(*topic),
		kgo.WithLogger(kgo.BasicLogger(os.Stderr, kgo.LogLevelWarn, nil)), // or a wrong address would be retried in silence
	)
	if err != nil {
		log.Fatal(err)
	}

	s := subscriber{out: os.Stdout, lastSequence: map[string]int64{}}
	for {
		fetches := client.PollFetches(context.Background())
		for _, failure := range fetches.Errors() {
			log.Print(failure.Err)
		}
		for _, record := range fetches.Records() {
			if err := s.handle(record.Value); err != nil {
				log.Fatalf("partition %d, offset %d: %v", record.Partition, record.Offset, err)
			}
		}
	}
}

// handle prints one record of the topic, unless it is a repeat.
func (s *subscriber) handle(value []byte) error {
	var c change
	if err := json.Unmarshal(value, &c); err != nil {
		return err
	}
	if c.Sequence <= s.lastSequence[c.StudentID] {
		return nil
	}
	s.lastSequence[c.StudentID] = c.Sequence

	text := fmt.Sprintf("%s #%d %s in %s (%s)", c.StudentID, c.Sequence, c.Change, c.Term, c.Cause)
	if c.Hazard != nil {
		text += fmt.Sprintf(": %.1f%% likely to leave", *c.Hazard*100)
	}
	if c.Change == "raised" {
		for _, reason := range c.Reasons {
			text += "\n  - " + reason.Sentence
		}
	}
	_, err := fmt.Fprintln(s.out, text)
	return err
}
