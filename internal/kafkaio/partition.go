package kafkaio

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Partition is one partition of one incarnation of a topic: a topic that is deleted and made again
// has another TopicID, so its offsets are never mistaken for the old ones.
type Partition struct {
	Topic   string
	Index   int32
	TopicID string
}

// Key is the partition's stored name.
func (p Partition) Key() string { return p.Topic + "/" + strconv.Itoa(int(p.Index)) + "/" + p.TopicID }

func (p Partition) String() string { return fmt.Sprintf("%s partition %d", p.Topic, p.Index) }

// MarshalText gives Key.
func (p Partition) MarshalText() ([]byte, error) { return []byte(p.Key()), nil }

// UnmarshalText reads a Key.
func (p *Partition) UnmarshalText(key []byte) error {
	parts := strings.Split(string(key), "/")
	if len(parts) != 3 {
		return fmt.Errorf("%q does not name a partition", key)
	}
	index, err := strconv.ParseInt(parts[1], 10, 32)
	*p = Partition{Topic: parts[0], Index: int32(index), TopicID: parts[2]}
	return err
}

// Compare orders partitions by topic and index.
func (p Partition) Compare(q Partition) int {
	return cmp.Or(cmp.Compare(p.Topic, q.Topic), cmp.Compare(p.Index, q.Index), cmp.Compare(p.TopicID, q.TopicID))
}

// Offsets holds an offset for each of some partitions.
type Offsets map[Partition]int64

// Partitions lists them in order.
func (o Offsets) Partitions() []Partition { return slices.SortedFunc(maps.Keys(o), Partition.Compare) }
