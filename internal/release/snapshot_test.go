package release

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// snapshot is all that a deployment's servers hold, in a form that belongs to neither of them.
type snapshot struct {
	Keys   []redisKey
	Topics []topic
}

type redisKey struct {
	Name  string
	Type  string
	Items []raw // a list's items, a set's members, or a hash's fields and values in turn
}

type topic struct {
	Name       string
	ID         string // in hexadecimal
	Settings   map[string]string
	Partitions int32
	Records    []record // by partition, then offset
}

type record struct {
	Partition  int32
	Offset     int64
	Time       int64 // Unix milliseconds
	Key, Value raw
	Headers    []header `json:",omitempty"`
}

type header struct {
	Key   string
	Value raw
}

// raw is any bytes, or nil. Its JSON is a Go string literal, which keeps every byte and leaves text readable.
type raw []byte

func (r raw) MarshalJSON() ([]byte, error) {
	if r == nil {
		return json.Marshal(nil)
	}
	return json.Marshal(strconv.QuoteToASCII(string(r)))
}

func (r *raw) UnmarshalJSON(text []byte) error {
	var literal *string
	if err := json.Unmarshal(text, &literal); err != nil || literal == nil {
		return err
	}
	content, err := strconv.Unquote(*literal)
	*r = raw(content)
	return err
}

func (d *deployment) readKeys(pattern string) (keys []redisKey) {
	names, err := d.redis.Keys(d.t.Context(), pattern).Result()
	require.NoError(d.t, err)
	slices.Sort(names)
	for _, name := range names {
		keys = append(keys, d.readKey(name))
	}
	return keys
}

func (d *deployment) readKey(name string) redisKey {
	ctx := d.t.Context()
	key := redisKey{Name: name, Type: d.redis.Type(ctx, name).Val()}
	var items []string
	switch key.Type {
	case "list":
		items = d.redis.LRange(ctx, name, 0, -1).Val()
	case "set":
		items = d.redis.SMembers(ctx, name).Val()
		slices.Sort(items)
	case "hash":
		hash := d.redis.HGetAll(ctx, name).Val()
		for _, field := range slices.Sorted(maps.Keys(hash)) {
			items = append(items, field, hash[field])
		}
	}
	require.NotEmpty(d.t, items, "cannot read %s, whose type is %s", name, key.Type)
	for _, item := range items {
		key.Items = append(key.Items, raw(item))
	}
	return key
}

func (d *deployment) writeKey(key redisKey) {
	writers := map[string]string{"list": "RPUSH", "set": "SADD", "hash": "HSET"}
	command := []any{writers[key.Type], key.Name}
	for _, item := range key.Items {
		command = append(command, []byte(item))
	}
	require.NoError(d.t, d.redis.Do(d.t.Context(), command...).Err())
}

func (d *deployment) readTopics() (topics []topic) {
	listed, err := kadm.NewClient(d.kafka).ListTopics(d.t.Context())
	require.NoError(d.t, err)
	for _, detail := range listed.Sorted() {
		settings := map[string]string{}
		for name, value := range d.broker.TopicInfo(detail.Topic).Configs {
			settings[name] = *value
		}
		topics = append(topics, topic{
			Name:       detail.Topic,
			ID:         hex.EncodeToString(detail.ID[:]),
			Settings:   settings,
			Partitions: int32(len(detail.Partitions)),
			Records:    d.readRecords(detail.Topic),
		})
	}
	return topics
}

func (d *deployment) readRecords(topic string) []record {
	partitions := d.broker.PartitionInfos(topic)
	unread := 0
	for _, partition := range partitions {
		unread += int(partition.HighWatermark)
	}
	consumer, err := kgo.NewClient(kgo.SeedBrokers(d.broker.ListenAddrs()...), kgo.ConsumeTopics(topic))
	require.NoError(d.t, err)
	defer consumer.Close()
	ctx, cancel := context.WithTimeout(d.t.Context(), patience)
	defer cancel()
	byPartition := make([][]record, len(partitions))
	for unread > 0 {
		fetches := consumer.PollFetches(ctx)
		require.NoError(d.t, fetches.Err())
		for _, r := range fetches.Records() {
			read := record{Partition: r.Partition, Offset: r.Offset, Time: r.Timestamp.UnixMilli(), Key: r.Key, Value: r.Value}
			for _, h := range r.Headers {
				read.Headers = append(read.Headers, header{h.Key, h.Value})
			}
			byPartition[r.Partition] = append(byPartition[r.Partition], read)
			unread--
		}
	}
	return slices.Concat(byPartition...)
}

func (d *deployment) writeTopic(topic topic) {
	id, err := hex.DecodeString(topic.ID)
	require.NoError(d.t, err)
	require.NoError(d.t, d.broker.CreateTopic(topic.Name, topic.Partitions, topic.Settings))
	d.topicIDs.show([16]byte(id), d.broker.TopicInfo(topic.Name).TopicID)
	d.writeRecords(topic.Name, topic.Records...)
}

// writeRecords appends records to their partitions. Their offsets are the broker's to give.
func (d *deployment) writeRecords(topic string, records ...record) {
	var batch []*kgo.Record
	for _, r := range records {
		written := &kgo.Record{Topic: topic, Partition: r.Partition, Timestamp: time.UnixMilli(r.Time), Key: r.Key, Value: r.Value}
		for _, h := range r.Headers {
			written.Headers = append(written.Headers, kgo.RecordHeader{Key: h.Key, Value: h.Value})
		}
		batch = append(batch, written)
	}
	require.NoError(d.t, d.kafka.ProduceSync(d.t.Context(), batch...).FirstErr())
}

func (d *deployment) snapshot() snapshot {
	return snapshot{Keys: d.readKeys("*"), Topics: d.readTopics()}
}

// openRecorded returns a deployment that holds what the release stored, and that snapshot.
func openRecorded(t *testing.T) (d *deployment, old snapshot) {
	require.NoError(t, json.Unmarshal(load(t, snapshotFile), &old))
	d = newDeployment(t)
	d.restore(old)
	return d, old
}

// restore fills empty servers.
func (d *deployment) restore(s snapshot) {
	for _, key := range s.Keys {
		d.writeKey(key)
	}
	for _, topic := range s.Topics {
		d.writeTopic(topic)
	}
	require.Equal(d.t, s, d.snapshot(), "the servers must hold just what was stored")
}
