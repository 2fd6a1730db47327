package consumers

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unique"

	"github.com/valyala/fastjson"
	"github.com/zeebo/xxh3"

	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/state/codec/ledger"
)

func (t *tenure) outputs() []string {
	topics := t.Config.Topics
	return []string{topics.Changes, topics.Scores, topics.Runs, topics.Rejects}
}

// recall begins a tenure: it reads what subscribers were told, and tells them what the last scorer
// had decided and not yet sent. From then on only differences are published.
func (t *tenure) recall(ctx context.Context) error {
	topics := t.Config.Topics
	view, err := t.Journal.Sync(ctx)
	if err != nil {
		return err
	}
	if t.report, _, err = readReport(ctx, t.Store); err != nil {
		return err
	}
	t.report.Applied = [ledger.Shards]int64{}
	from, err := t.Kafka.TopicEdges(ctx, kafkaio.Start, t.outputs()...)
	if err != nil {
		return err
	}
	for _, p := range from.Partitions() {
		if known := t.report.Changes[p]; p.Topic == topics.Changes && known < from[p] {
			t.lost = append(t.lost, journal.Gap{Partition: p, From: known, To: from[p]}) // sequences may be lost with them
		}
	}
	ends, err := t.Kafka.Edges(ctx, from.Partitions(), kafkaio.End)
	if err != nil {
		return err
	}
	r := &recollection{said: &said{runs: map[string]bool{}, rejects: map[rejectOrigin]*offsetSet{}}}
	if view.Run != nil {
		r.run = view.Run.Request
	}
	readers := map[string]func(*kafkaio.Message) bool{topics.Changes: r.change, topics.Scores: r.score, topics.Runs: r.runRecord, topics.Rejects: r.reject}
	err = t.Kafka.NewReader().ReadTo(ctx, from, ends, func(p kafkaio.Partition, m *kafkaio.Message) error {
		r.partition = p.Index
		readers[p.Topic](m)
		return nil
	})
	if err != nil {
		return fmt.Errorf("reading what was published: %w", err)
	}

	own, err := t.Kafka.Partitions(ctx, topics.Control, topics.Journal)
	if err != nil {
		return err
	}
	t.post = &post{
		kafka: t.Kafka, desk: t.desk, now: t.now, partitions: append(own, from.Partitions()...), ends: from, writers: map[int]*kafkaio.Writer{},
	}
	if err := t.settleWithRedis(ctx, view, r); err != nil {
		return err
	}
	t.said, t.auditedAt = r.said, t.now()
	return t.enrol(ctx, view)
}

// settleWithRedis sends what is in the outbox and not in Kafka, and brings the stored flags up to date.
func (t *tenure) settleWithRedis(ctx context.Context, view *journal.View, r *recollection) error {
	outbox, err := t.Store.Outbox(ctx)
	if err != nil {
		return err
	}
	write, w := state.Write{Flags: map[int][]byte{}, Posted: slices.Sorted(maps.Keys(outbox))}, t.post.writer(0)
	for _, name := range write.Posted {
		err := unpackParcel([]byte(outbox[name]), t.now().UnixNano(), func(m *kafkaio.Message) error {
			if r.change(m) {
				w.Add(t.Config.Topics.Changes, m)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if err := w.Flush(ctx); err != nil {
		return err
	}

	stored, err := t.Store.Flags(ctx)
	if err != nil {
		return err
	}
	unsealed := map[string]string{}
	for _, id := range view.EverErased() {
		unsealed[sealOf(id)] = id
	}
	for page := range ledger.Pages {
		if err := r.adoptFlags(page, stored[page], unsealed); err != nil {
			return err
		}
		for id, st := range r.pages[page] {
			st.sealed = !st.raised && view.Bars([]byte(id), 0)
		}
		if flags := r.packFlags(page); !bytes.Equal(flags, stored[page]) {
			write.Flags[page] = flags
		}
	}
	return t.post.write(ctx, write)
}

// enrol journals what is new about this replica: the deployment itself, or its --model.
func (t *tenure) enrol(ctx context.Context, view *journal.View) error {
	var entries []journal.Entry
	if view.Deployed == nil {
		starts, err := t.Kafka.TopicEdges(ctx, kafkaio.Start, append(t.inputs(), t.Config.Topics.Changes)...)
		if err != nil {
			return err
		}
		entries = append(entries, journal.Entry{Deployed: &journal.Deployment{Starts: starts, Floor: t.report.OpenTerm}})
	}
	// An unchanged --model does not undo a choice that an operator has made since.
	if t.model != nil && t.model.ID != view.FlagModel {
		if view.Models[t.model.ID] == nil {
			stored, err := journal.NewModel(t.model)
			if err != nil {
				return err
			}
			entries = append(entries, journal.Entry{Model: stored})
		}
		entries = append(entries, journal.Entry{Activated: &journal.Activation{Model: t.model.ID, ByFlag: true}})
	}
	return t.journal(ctx, entries...)
}

// recollection reads published records into said. Each reader reports whether its record was news.
type recollection struct {
	*said
	run       string
	partition int32 // that is being read
	parser    fastjson.Parser
}

// parse returns nil, on which every getter gives zero, for a record that is not ours.
func (r *recollection) parse(m *kafkaio.Message) *fastjson.Value {
	value, _ := r.parser.ParseBytes(m.Value)
	return value
}

func (r *recollection) standing(m *kafkaio.Message) *standing {
	id := string(m.Key)
	return r.of(ledger.PageOf(id), id)
}

func (r *recollection) change(m *kafkaio.Message) bool {
	v := r.parse(m)
	raised := string(v.GetStringBytes("change")) == "raised"
	news := r.setFlag(r.standing(m), v.GetInt64("sequence"), raised)
	if news && string(v.GetStringBytes("run")) == r.run {
		r.countChange(raised)
	}
	return news
}

func (r *recollection) score(m *kafkaio.Message) bool {
	st := r.standing(m)
	if st.partition != r.partition && m.Time < st.publishedAt { // from before partitions were added
		return false
	}
	st.scored, st.hazard, st.group, st.digest, st.publishedAt = m.Value != nil, math.NaN(), "", xxh3.Hash(m.Value), m.Time
	if v := r.parse(m); v != nil && v.Exists("hazard") {
		st.hazard, _ = strconv.ParseFloat(v.Get("hazard").String(), 64) // fastjson's own reading can be off in the last digit
		st.group = unique.Make(string(v.GetStringBytes("group"))).Value()
	}
	st.partition = r.partition
	return true
}

func (r *recollection) runRecord(m *kafkaio.Message) bool {
	r.runs[string(r.parse(m).GetStringBytes("id"))] = true
	return true
}

func (r *recollection) reject(m *kafkaio.Message) bool { return r.noteReject(r.parse(m)) }
