package outbox

import (
	"context"
	"maps"
	"strings"

	"github.com/valyala/fastjson"

	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/state/codec/messages"
)

// PublishRejects sends some of the rejects that wait in each shard, less those that a rebuild has met
// again. It reports whether more are waiting.
func (p *Publisher) PublishRejects(ctx context.Context, metas *state.Metas) (more bool, err error) {
	for shard := range metas {
		waiting := metas[shard].RejectsWaiting
		if waiting == 0 {
			continue
		}
		count, err := p.publishShardRejects(ctx, shard)
		if err != nil {
			return false, err
		}
		more = more || int64(count) < waiting
	}
	return more, nil
}

func (p *Publisher) publishShardRejects(ctx context.Context, shard int) (count int, err error) {
	batches, err := p.producer.fenced.Rejects(ctx, shard)
	if err != nil {
		return 0, err
	}
	var parser fastjson.Parser
	w := p.producer.writer(0)
	send := func(m *kafkaio.Message) error {
		reject, err := parser.ParseBytes(m.Value)
		if err != nil {
			return err
		}
		count++
		if p.rejects.mayPrecedeCheckpoint(reject) {
			if err := p.readEarlierRejects(ctx); err != nil {
				return err
			}
		}
		if p.rejects.add(reject) {
			w.Add(p.topics.Rejects, m)
		}
		if w.Pending() > flushAtBytes {
			return w.Flush(ctx)
		}
		return nil
	}
	for _, batch := range batches {
		if err := messages.Unpack(batch, p.now(), send); err != nil {
			return 0, err
		}
	}
	if err := w.Flush(ctx); err != nil || count == 0 {
		return 0, err
	}
	return count, p.producer.fenced.DropRejects(ctx, shard, len(batches), count)
}

// readEarlierRejects reads the topic up to the checkpoint, which only a rebuild makes necessary.
func (p *Publisher) readEarlierRejects(ctx context.Context) error {
	to := p.rejects.unread.From
	p.rejects.unread = RejectsCheckpoint{}
	from, err := p.producer.kafka.Edges(ctx, to.Partitions(), kafkaio.Start)
	if err != nil {
		return err
	}
	reader := &outputReader{into: p}
	return p.producer.kafka.NewReader().ReadTo(ctx, from, to, reader.read)
}

// RejectsCheckpoint is a place in risk.rejects, and how far the rejects before it reach in each input partition.
type RejectsCheckpoint struct {
	From  kafkaio.Offsets `json:"from"`
	Below kafkaio.Offsets `json:"below"`
}

// publishedRejects is the input records whose rejects are published.
type publishedRejects struct {
	offsets map[kafkaio.Partition]*kafkaio.OffsetSet
	below   kafkaio.Offsets   // all of them, read or not
	unread  RejectsCheckpoint // the earlier part of the topic, until it is needed
}

func newPublishedRejects(unread RejectsCheckpoint) *publishedRejects {
	r := &publishedRejects{offsets: map[kafkaio.Partition]*kafkaio.OffsetSet{}, below: kafkaio.Offsets{}, unread: unread}
	maps.Copy(r.below, unread.Below)
	return r
}

func originOf(reject *fastjson.Value) (p kafkaio.Partition, offset int64) {
	p.Topic = string(reject.GetStringBytes("topic"))
	p.TopicID = string(reject.GetStringBytes("topic_id"))
	p.Index = int32(reject.GetInt("partition"))
	return p, reject.GetInt64("offset")
}

func (r *publishedRejects) mayPrecedeCheckpoint(reject *fastjson.Value) bool {
	if len(r.unread.Below) == 0 {
		return false
	}
	p, offset := originOf(reject)
	return offset < r.unread.Below[p]
}

func (r *publishedRejects) add(reject *fastjson.Value) (added bool) {
	p, offset := originOf(reject)
	if strings.Contains(p.Topic+p.TopicID, "/") { // it is not ours, and could not be stored
		return false
	}
	if r.offsets[p] == nil {
		r.offsets[p] = &kafkaio.OffsetSet{}
	}
	r.below[p] = max(r.below[p], offset+1)
	return r.offsets[p].Add(offset)
}
