package testbed

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Snapshot is a copy of a deployment's keys: hashes as maps, lists as slices and sets as sets.
type Snapshot map[string]any

// Snapshot copies the deployment's state.
func (b *Bed) Snapshot() Snapshot {
	b.t.Helper()
	ctx, snapshot := b.t.Context(), Snapshot{}
	keys, err := b.Redis.Keys(ctx, b.Config.Namespace+":*").Result()
	require.NoError(b.t, err)
	for _, key := range keys {
		switch b.Redis.Type(ctx, key).Val() {
		case "hash":
			snapshot[key] = b.Redis.HGetAll(ctx, key).Val()
		case "list":
			snapshot[key] = b.Redis.LRange(ctx, key, 0, -1).Val()
		case "set":
			snapshot[key] = b.Redis.SMembersMap(ctx, key).Val()
		}
	}
	return snapshot
}

// Restore puts the keys that hold some text back as they were, in one step. An empty snapshot empties them.
func (b *Bed) Restore(snapshot Snapshot, holding string) {
	b.t.Helper()
	ctx := b.t.Context()
	keys := b.Redis.Keys(ctx, b.Config.Namespace+":*"+holding+"*").Val()
	_, err := b.Redis.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		for _, key := range keys {
			pipe.Del(ctx, key)
		}
		for key, value := range snapshot {
			if !strings.Contains(key, holding) {
				continue
			}
			pipe.Del(ctx, key)
			switch value := value.(type) {
			case map[string]string:
				pipe.HSet(ctx, key, value)
			case []string:
				pipe.RPush(ctx, key, value)
			case map[string]struct{}:
				for member := range value {
					pipe.SAdd(ctx, key, member)
				}
			}
		}
		return nil
	})
	require.NoError(b.t, err)
}

// Text writes out every key and value, and what the compressed ones hold.
func (s Snapshot) Text() string {
	text := fmt.Append(nil, s)
	for key, value := range s {
		packed, _ := value.([]string)
		if hash, ok := value.(map[string]string); ok {
			packed = slices.Collect(maps.Values(hash))
		}
		for _, item := range packed {
			if strings.Contains(key, ":history:") || strings.HasSuffix(key, ":outbox") {
				plain, _ := s2.Decode(nil, []byte(item))
				text = append(text, plain...)
			}
		}
	}
	return string(text)
}

// Mentions reports whether any key or value holds a text.
func (s Snapshot) Mentions(text string) bool { return strings.Contains(s.Text(), text) }
