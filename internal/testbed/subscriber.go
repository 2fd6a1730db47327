package testbed

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/internal/kafkaio"
)

// Read returns a topic's records, each partition's in order.
func (b *Bed) Read(topics ...string) (records []*kgo.Record) {
	b.t.Helper()
	ctx := b.patient()
	starts, err := b.Deployment().Kafka.TopicEdges(ctx, kafkaio.Start, topics...)
	require.NoError(b.t, err)
	ends, err := b.Deployment().Kafka.Edges(ctx, starts.Partitions(), kafkaio.End)
	require.NoError(b.t, err)
	type place struct {
		topic string
		index int32
	}
	unread, from := map[place]int64{}, map[string]map[int32]kgo.Offset{}
	for p, end := range ends {
		if from[p.Topic] == nil {
			from[p.Topic] = map[int32]kgo.Offset{}
		}
		from[p.Topic][p.Index] = kgo.NewOffset().At(starts[p])
		if starts[p] < end {
			unread[place{p.Topic, p.Index}] = end
		}
	}
	consumer, err := kgo.NewClient(kgo.SeedBrokers(b.Config.Kafka.Brokers...), kgo.ConsumePartitions(from), kgo.FetchMaxWait(20*time.Millisecond))
	require.NoError(b.t, err)
	defer consumer.Close()
	for len(unread) > 0 {
		fetches := consumer.PollFetches(ctx)
		require.NoError(b.t, fetches.Err())
		for _, r := range fetches.Records() {
			records = append(records, r)
			if r.Offset+1 >= unread[place{r.Topic, r.Partition}] {
				delete(unread, place{r.Topic, r.Partition})
			}
		}
	}
	return records
}

// Change is a record of risk.changes, as a subscriber would read it.
type Change struct {
	ID             string
	Student        string `json:"student_id"`
	Sequence       int
	Change, Cause  string
	Status         string
	MergedInto     string `json:"merged_into"`
	Term, Group    string
	Hazard         *float64
	PreviousHazard *float64 `json:"previous_hazard"`
	Threshold      *float64
	Reasons        []struct {
		Name, Sentence string
		Value          any
		Effect         float64
	}
	Model, Run string
}

// Score is a record of risk.scores.
type Score struct {
	Term       string
	TermIndex  int `json:"term_index"`
	Group      string
	Hazard     float64
	Flagged    bool
	Covariates map[string]any
	Reasons    []struct{ Name, Sentence string }
	Model      string
}

// Heard is what a subscriber knows.
type Heard struct {
	Changes []Change // without repeats
	Repeats int      // of changes, runs and rejects
	Flagged []string // sorted
	Scores  map[string]Score
	Runs    []map[string]any
	Rejects []map[string]any
}

// Of returns one student's changes in order.
func (h *Heard) Of(student string) []Change {
	return slices.DeleteFunc(slices.Clone(h.Changes), func(c Change) bool { return c.Student != student })
}

// Hear reads the output topics. It fails the test if risk.changes breaks a promise: sequences count up
// from 1, raised and cleared alternate, and a repeat has the same bytes.
func (b *Bed) Hear() *Heard {
	b.t.Helper()
	topics, h := b.Config.Topics, &Heard{Scores: map[string]Score{}}
	told := map[string][]string{} // each student's changes, as bytes
	seen := map[any]bool{}
	isNews := func(key any) (news bool) {
		news = !seen[key]
		seen[key] = true
		if !news {
			h.Repeats++
		}
		return news
	}
	decode := func(r *kgo.Record, into any) { require.NoError(b.t, json.Unmarshal(r.Value, into)) }
	for _, r := range b.Read(topics.Changes, topics.Scores, topics.Runs, topics.Rejects) {
		var record map[string]any
		switch id := string(r.Key); {
		case r.Topic == topics.Changes:
			var c Change
			decode(r, &c)
			if c.Sequence <= len(told[id]) {
				require.Equal(b.t, told[id][c.Sequence-1], string(r.Value), "a sequence was used for two changes")
				h.Repeats++
				continue
			}
			require.Equal(b.t, []any{id, len(told[id]) + 1, []string{"cleared", "raised"}[c.Sequence%2]}, []any{c.Student, c.Sequence, c.Change})
			told[id] = append(told[id], string(r.Value))
			h.Changes = append(h.Changes, c)
		case r.Topic == topics.Scores && r.Value == nil:
			delete(h.Scores, id)
		case r.Topic == topics.Scores:
			var score Score
			decode(r, &score)
			h.Scores[id] = score
		case r.Topic == topics.Runs:
			decode(r, &record)
			if isNews(record["id"]) {
				h.Runs = append(h.Runs, record)
			}
		default:
			decode(r, &record)
			if isNews(string(r.Value)) {
				h.Rejects = append(h.Rejects, record)
			}
		}
	}
	for id, changes := range told {
		if len(changes)%2 == 1 {
			h.Flagged = append(h.Flagged, id)
		}
	}
	slices.Sort(h.Flagged)
	return h
}

// Story writes out everything that was heard, in a fixed order and without what may differ between
// two runs on the same input: times, ids and the places of records.
func (h *Heard) Story() (lines []string) {
	add := func(kind string, value any) {
		text, _ := json.Marshal(value) // it came from JSON
		lines = append(lines, kind+" "+string(text))
	}
	for _, c := range h.Changes {
		c.ID, c.Run = "", ""
		add("change", c)
	}
	for id, score := range h.Scores {
		add("score "+id, score)
	}
	for _, run := range h.Runs {
		if run := maps.Clone(run); run["status"] != "measured" { // scorecards come when input is quiet
			run["id"], run["time"] = nil, nil
			add("run", run)
		}
	}
	for _, reject := range h.Rejects {
		add("reject", reject["error"])
	}
	slices.Sort(lines)
	return lines
}

// LastChange describes a student's latest change, as in "raised correction".
func (h *Heard) LastChange(student string) string {
	changes := h.Of(student)
	last := changes[len(changes)-1]
	return last.Change + " " + last.Cause
}
