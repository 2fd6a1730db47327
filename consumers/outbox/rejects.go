package outbox

import (
	"context"
	"slices"
	"sort"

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

// rejectSet is the input records whose rejects are published.
type rejectSet map[rejectOrigin]*offsetSet

type rejectOrigin struct {
	topic, topicID string
	partition      int
}

func (s rejectSet) add(reject *fastjson.Value) (added bool) {
	origin := rejectOrigin{
		topic:     string(reject.GetStringBytes("topic")),
		topicID:   string(reject.GetStringBytes("topic_id")),
		partition: reject.GetInt("partition"),
	}
	if s[origin] == nil {
		s[origin] = &offsetSet{}
	}
	return s[origin].add(reject.GetInt64("offset"))
}

// offsetSet holds offsets as sorted ranges, so that a feed of nothing but rejects takes no room.
type offsetSet []offsetRange

type offsetRange struct{ from, to int64 }

func (s *offsetSet) add(offset int64) (added bool) {
	ranges := *s
	at := sort.Search(len(ranges), func(i int) bool { return ranges[i].from > offset })
	switch {
	case at > 0 && offset < ranges[at-1].to:
		return false
	case at > 0 && offset == ranges[at-1].to:
		ranges[at-1].to++
	default:
		*s = slices.Insert(ranges, at, offsetRange{from: offset, to: offset + 1})
	}
	return true
}
