package outbox

import (
	"context"
	"fmt"
	"maps"
	"math"
	"strconv"
	"unique"

	"github.com/valyala/fastjson"
	"github.com/zeebo/xxh3"

	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// outputReader reads the records of the output topics back into a Publisher.
type outputReader struct {
	into      *Publisher
	latestRun string
	parser    fastjson.Parser
}

func newOutputReader(into *Publisher, view *journal.View) *outputReader {
	r := &outputReader{into: into}
	if view.LatestRun != nil {
		r.latestRun = view.LatestRun.Request
	}
	return r
}

// readAll reads the partitions from some offsets to their ends, and returns where it stopped.
func (r *outputReader) readAll(ctx context.Context, kafka *kafkaio.Client, starts kafkaio.Offsets) (kafkaio.Offsets, error) {
	ends, err := kafka.Edges(ctx, starts.Partitions(), kafkaio.End)
	if err != nil {
		return nil, err
	}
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
		r.into.runs[string(r.parse(m).GetStringBytes("id"))] = true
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

func (r *outputReader) readChange(m *kafkaio.Message) (isNew bool) {
	change := r.parse(m)
	flag := student.Flag{Sequence: change.GetInt64("sequence"), State: student.Cleared}
	if string(change.GetStringBytes("change")) == student.Raised.String() {
		flag.State = student.Raised
	}
	isNew = r.into.setFlag(r.studentOf(m), flag)
	if isNew && string(change.GetStringBytes("run")) == r.latestRun {
		r.into.countRunChange(flag)
	}
	return isNew
}

func (r *outputReader) readScore(partition int32, m *kafkaio.Message) {
	s := r.studentOf(m)
	if s.scorePartition != partition && m.Time < s.ScoredAt { // from before partitions were added
		return
	}
	s.HasScore = m.Value != nil
	s.ScoredAt = m.Time
	s.scoreDigest = xxh3.Hash(m.Value)
	s.scorePartition = partition
	s.Hazard, s.Group = math.NaN(), ""
	if score := r.parse(m); score != nil && score.Exists("hazard") {
		s.Hazard, _ = strconv.ParseFloat(score.Get("hazard").String(), 64) // fastjson's own reading can be off in the last digit
		s.Group = unique.Make(string(score.GetStringBytes("group"))).Value()
	}
}
