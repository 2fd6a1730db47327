package consumers

import (
	"context"
	"slices"
	"sort"

	"github.com/valyala/fastjson"

	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// publishRejects sends some of each shard's rejects, less those that a rebuild has met again. It
// reports whether more are waiting.
func (t *tenure) publishRejects(ctx context.Context, metas *state.Metas) (more bool, err error) {
	var parser fastjson.Parser
	w := t.post.writer(0)
	for shard := range metas {
		if metas[shard].RejectsWaiting == 0 {
			continue
		}
		parcels, err := t.desk.Shards().Rejects(ctx, shard)
		count := 0
		for i := 0; err == nil && i < len(parcels); i++ {
			err = unpackParcel(parcels[i], t.now().UnixNano(), func(m *kafkaio.Message) error {
				reject, err := parser.ParseBytes(m.Value)
				if count++; t.said.noteReject(reject) {
					w.Add(t.Config.Topics.Rejects, m)
				}
				if w.Pending() > flushAtBytes {
					return w.Flush(ctx)
				}
				return err
			})
		}
		if err == nil {
			err = w.Flush(ctx)
		}
		if err == nil && count > 0 {
			err = t.desk.Shards().DropRejects(ctx, shard, len(parcels), count)
		}
		if err != nil {
			return false, err
		}
		more = more || int64(count) < metas[shard].RejectsWaiting
	}
	return more, nil
}

type rejectOrigin struct {
	topic, topicID string
	partition      int
}

// noteReject takes a reject as told, and reports whether it is news.
func (s *said) noteReject(reject *fastjson.Value) bool {
	origin := rejectOrigin{string(reject.GetStringBytes("topic")), string(reject.GetStringBytes("topic_id")), reject.GetInt("partition")}
	if s.rejects[origin] == nil {
		s.rejects[origin] = &offsetSet{}
	}
	return s.rejects[origin].add(reject.GetInt64("offset"))
}

// offsetSet holds offsets as sorted runs, so that a feed of nothing but rejects takes no room.
type offsetSet []struct{ from, to int64 }

func (s *offsetSet) add(offset int64) (added bool) {
	runs := *s
	at := sort.Search(len(runs), func(i int) bool { return runs[i].from > offset })
	switch {
	case at > 0 && offset < runs[at-1].to:
		return false
	case at > 0 && offset == runs[at-1].to:
		runs[at-1].to++
	default:
		*s = slices.Insert(runs, at, struct{ from, to int64 }{offset, offset + 1})
	}
	return true
}
