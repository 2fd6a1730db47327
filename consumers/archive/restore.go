package archive

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
)

// topicChunks is some of the topic's chunks, by page and name. A nil one has been deleted.
type topicChunks map[int]map[string][]byte

// restore reads the topic from where Redis reaches. If a shard does not say, as after a loss or an upgrade,
// it reads all of it, and also sends it the chunks that only Redis has.
func (a *Archive) restore(ctx context.Context, starts kafkaio.Offsets) error {
	from, isKnown, err := a.redisReaches(ctx)
	if err != nil {
		return err
	}
	if !isKnown {
		from = starts
	}
	inTopic, err := a.readTopic(ctx, from)
	if err != nil || isKnown && len(inTopic) == 0 {
		return err
	}
	rewritten := map[int][][]byte{}
	for shard := range ledger.Shards {
		pages := slices.DeleteFunc(ledger.PagesOf(shard), func(page int) bool { return isKnown && inTopic[page] == nil })
		histories, err := a.Store.History(ctx, pages...)
		if err != nil {
			return err
		}
		for i, page := range pages {
			merged, err := a.mergePage(page, histories[i], inTopic[page], !isKnown)
			if err != nil {
				return err
			}
			if !slices.EqualFunc(merged, histories[i], bytes.Equal) {
				rewritten[page] = merged
			}
		}
	}
	return a.write(ctx, state.HistoryWrite{Chunks: rewritten, Replaces: true})
}

// redisReaches finds how far into the topic every shard's history is.
func (a *Archive) redisReaches(ctx context.Context) (least kafkaio.Offsets, isKnown bool, err error) {
	marks, err := a.Store.HistoryMarks(ctx)
	if err != nil {
		return nil, false, err
	}
	least = maps.Clone(a.reaches)
	for _, mark := range marks {
		var reaches kafkaio.Offsets
		_ = json.Unmarshal([]byte(mark), &reaches) // a shard without a mark has no partition
		for p, end := range a.reaches {
			offset, isMarked := reaches[p]
			if !isMarked || offset > end {
				return nil, false, nil
			}
			least[p] = min(least[p], offset)
		}
	}
	return least, true, nil
}

func (a *Archive) readTopic(ctx context.Context, from kafkaio.Offsets) (topicChunks, error) {
	chunks := topicChunks{}
	err := a.Kafka.NewReader().ReadTo(ctx, from, a.reaches, func(p kafkaio.Partition, m *kafkaio.Message) error {
		var page int
		var name string
		if _, err := fmt.Sscanf(string(m.Key), keyFormat, &page, &name); err != nil {
			return fmt.Errorf("offset %d is not score history; only termrisk may write to %s", m.Offset, p.Topic)
		}
		if chunks[page] == nil {
			chunks[page] = map[string][]byte{}
		}
		chunks[page][name] = bytes.Clone(m.Value)
		return nil
	})
	return chunks, err
}

// mergePage returns a page's history with the topic's chunks in place of Redis's, and those that Redis
// lacks put in by their time. If the topic was read in full, it is sent what it lacks.
func (a *Archive) mergePage(page int, inRedis [][]byte, inTopic map[string][]byte, isFull bool) (merged [][]byte, err error) {
	var times []time.Time // of merged
	for _, stored := range inRedis {
		chunk, err := history.Read(stored)
		if err != nil {
			return nil, err
		}
		if newer, isInTopic := inTopic[chunk.Name()]; isInTopic {
			stored = newer
			delete(inTopic, chunk.Name())
		} else if isFull {
			a.add(page, chunk.Name(), stored)
		}
		if stored != nil {
			merged = append(merged, stored)
			times = append(times, chunk.Time)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inTopic)) {
		if inTopic[name] == nil {
			continue
		}
		chunk, err := history.Read(inTopic[name])
		if err != nil {
			return nil, err
		}
		at := len(times)
		for at > 0 && times[at-1].After(chunk.Time) {
			at--
		}
		merged = slices.Insert(merged, at, inTopic[name])
		times = slices.Insert(times, at, chunk.Time)
	}
	return merged, nil
}
