package kafkaio

import (
	"slices"
	"strconv"
	"strings"
)

// noEpoch stands for a leader epoch that is not known, here and in the protocol.
const noEpoch = -1

// epochsKept bounds a Position. An election that undoes more epochs than this is still noticed.
const epochsKept = 8

// Position is the next offset to read in a partition, and which leaders wrote the records before it.
// An offset alone cannot show that those records have since been replaced.
type Position struct {
	Offset int64
	epochs []epochStart // ascending; shared between copies, so never changed in place
}

// epochStart is the first offset that was read of those written in a leader epoch.
type epochStart struct {
	epoch  int32
	offset int64
}

// After returns the position once a fetch, which Each has walked, is read up to an offset.
func (p Position) After(f *Fetched, next int64) Position {
	if next <= p.Offset {
		return p
	}
	for _, start := range f.epochs {
		if start.offset < next && start.epoch > p.lastEpoch() {
			kept := p.epochs[max(0, len(p.epochs)+1-epochsKept):]
			p.epochs = append(slices.Clip(kept), start)
		}
	}
	p.Offset = next
	return p
}

// MovedTo returns the position after a jump. Nothing is known of records that it jumps over.
func (p Position) MovedTo(offset int64) Position {
	if offset > p.Offset {
		return Position{Offset: offset}
	}
	for len(p.epochs) > 0 && p.epochs[len(p.epochs)-1].offset >= offset {
		p.epochs = p.epochs[:len(p.epochs)-1]
	}
	p.Offset = offset
	return p
}

func (p Position) lastEpoch() int32 {
	if len(p.epochs) == 0 {
		return noEpoch
	}
	return p.epochs[len(p.epochs)-1].epoch
}

// Epochs returns the stored form of what the position has beside its offset, such as "0@0 3@120".
func (p Position) Epochs() string {
	words := make([]string, len(p.epochs))
	for i, start := range p.epochs {
		words[i] = strconv.Itoa(int(start.epoch)) + "@" + strconv.FormatInt(start.offset, 10)
	}
	return strings.Join(words, " ")
}

// NewPosition puts an offset and its Epochs together again. Without them it is the offset alone.
func NewPosition(offset int64, epochs string) Position {
	p := Position{Offset: offset}
	for word := range strings.FieldsSeq(epochs) {
		before, after, _ := strings.Cut(word, "@")
		epoch, badEpoch := strconv.ParseInt(before, 10, 32)
		start, badStart := strconv.ParseInt(after, 10, 64)
		if badEpoch != nil || badStart != nil {
			return Position{Offset: offset}
		}
		p.epochs = append(p.epochs, epochStart{int32(epoch), start})
	}
	return p
}
