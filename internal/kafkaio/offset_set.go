package kafkaio

import (
	"slices"
	"sort"
)

// OffsetSet holds offsets as sorted ranges, so that a feed of nothing but rejects takes no room.
type OffsetSet []offsetRange

type offsetRange struct{ from, to int64 }

// Add reports whether an offset is new to the set.
func (s *OffsetSet) Add(offset int64) (added bool) {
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
