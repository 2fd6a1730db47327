package outbox

import (
	"context"
	"fmt"
	"maps"
	"math"
	"strconv"
	"time"
	"unique"

	"github.com/valyala/fastjson"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/scoring"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// outputReader reads the records of the output topics back into a Publisher.
type outputReader struct {
	into           *Publisher
	view           *journal.View
	strays         map[strayScore]bool // true until their tombstone
	strayRemovedAt map[*Student]int64
	parser         fastjson.Parser
}

func newOutputReader(into *Publisher, view *journal.View) *outputReader {
	return &outputReader{into: into, view: view, strays: map[strayScore]bool{}, strayRemovedAt: map[*Student]int64{}}
}

// readAll reads the partitions between two sets of offsets, and returns where it stopped.
func (r *outputReader) readAll(ctx context.Context, kafka *kafkaio.Client, starts, ends kafkaio.Offsets) (kafkaio.Offsets, error) {
	reached := maps.Clone(starts)
	if err := kafka.NewReader().ReadTo(ctx, reached, ends, r.read); err != nil {
		return nil, fmt.Errorf("reading what was published: %w", err)
	}
	return reached, nil
}

func (r *outputReader) read(p kafkaio.Partition, m *kafkaio.Message) error {
	topics := &r.into.topics
	switch p.Topic {
	case topics.Changes:
		r.readChange(m)
	case topics.Scores:
		r.readScore(p.Index, m)
	case topics.Runs:
		r.readRun(r.parse(m))
	case topics.Rejects:
		r.into.rejects.add(r.parse(m))
	}
	return nil
}

// parse returns nil, on which every getter gives zero, for a record that is not ours.
func (r *outputReader) parse(m *kafkaio.Message) *fastjson.Value {
	value, _ := r.parser.ParseBytes(m.Value)
	return value
}

func (r *outputReader) studentOf(m *kafkaio.Message) *Student {
	id := string(m.Key)
	return r.into.Student(ledger.PageOf(id), id)
}

func (r *outputReader) readRun(run *fastjson.Value) {
	r.into.runs[string(run.GetStringBytes("id"))] = true
	if string(run.GetStringBytes("status")) == string(events.Completed) {
		r.into.lastTerm = string(run.GetStringBytes("term"))
	}
}

func (r *outputReader) readChange(m *kafkaio.Message) (isNew bool) {
	change := r.parse(m)
	flag := student.Flag{Sequence: change.GetInt64("sequence"), State: student.Cleared}
	if string(change.GetStringBytes("change")) == student.Raised.String() {
		flag.State = student.Raised
	}
	isNew = r.into.setFlag(r.studentOf(m), flag)
	if run := r.view.LatestRun; !isNew || run == nil || string(change.GetStringBytes("run")) != run.Request {
		return isNew
	}
	r.into.countRunChange(flag)
	cause := scoring.ChangeCause(change.GetStringBytes("cause"))
	standing := student.Standing(change.GetStringBytes("status"))
	if at := time.Unix(0, m.Time); r.isAfterBoundary(cause, at) && !IsUrgent(cause, standing) {
		r.into.noteCorrection(string(m.Key), at)
	}
	return true
}

// isAfterBoundary needs the time only for the causes that a boundary gives too.
func (r *outputReader) isAfterBoundary(cause scoring.ChangeCause, at time.Time) bool {
	if r.view.RunInProgress() || cause == scoring.TermBoundary {
		return false
	}
	return cause == scoring.Correction || cause == scoring.LateEnrolment || at.After(r.view.CompletedAt)
}

func (r *outputReader) readScore(partition int32, m *kafkaio.Message) {
	s := r.studentOf(m)
	isStray := partition != r.into.producer.writer(0).PartitionOf(r.into.topics.Scores, m.Key)
	if isStray {
		r.noteStray(s, partition, m)
	}
	if s.scorePartition != partition && (m.Time < s.ScoredAt || isStray && m.Value == nil) {
		return
	}
	s.HasScore = m.Value != nil
	s.ScoredAt = m.Time
	s.scoreDigest = digestOf(m.Value)
	s.scorePartition = partition
	s.Hazard, s.Group = math.NaN(), ""
	if score := r.parse(m); score != nil && score.Exists("hazard") {
		s.Hazard, _ = strconv.ParseFloat(score.Get("hazard").String(), 64) // fastjson's own reading can be off in the last digit
		s.Group = unique.Make(string(score.GetStringBytes("group"))).Value()
	}
}
