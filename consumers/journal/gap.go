package journal

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"termrisk/internal/kafkaio"
)

// Gap is records that Kafka no longer has and that the state lacks, from one offset up to another.
type Gap struct {
	Partition kafkaio.Partition `json:"partition"`
	From      int64             `json:"from"`
	To        int64             `json:"to"`
}

// Deleted is the To of a gap that comes from a deleted topic.
const Deleted = math.MaxInt64

func (g Gap) String() string {
	if g.To == Deleted {
		return fmt.Sprintf("%s from offset %d on (the topic was deleted and made again)", g.Partition, g.From)
	}
	return fmt.Sprintf("%s, offsets %d to %d", g.Partition, g.From, g.To-1)
}

// Encode returns the form in which a shard stores the gap.
func (g Gap) Encode() string {
	stored, _ := json.Marshal(g) // plain data cannot fail
	return string(stored)
}

// Gaps is some gaps, in order.
type Gaps []Gap

// Names describes each.
func (gaps Gaps) Names() []string {
	names := make([]string, len(gaps))
	for i, gap := range gaps {
		names[i] = gap.String()
	}
	return names
}

// Explain tells an operator what is missing, and what to do.
func (gaps Gaps) Explain() string {
	const most = 10
	names := gaps[:min(len(gaps), most)].Names()
	if len(gaps) > most {
		names = append(names, "and more")
	}
	return "Kafka no longer has records that the state lacks: " + strings.Join(names, "; ") +
		". Send them again if you can, then run termrisk accept-gaps"
}

// OpenGaps lists the gaps that nobody has accepted, of those that the shards have stored and the others given.
func (v *View) OpenGaps(stored []string, others []Gap) Gaps {
	gaps := slices.Clone(others)
	for _, text := range stored {
		var gap Gap
		if json.Unmarshal([]byte(text), &gap) == nil {
			gaps = append(gaps, gap)
		}
	}
	gaps = slices.DeleteFunc(gaps, v.accepts)
	slices.SortFunc(gaps, func(a, b Gap) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(gaps)
}

// accepts reports whether an operator has accepted all of a gap, or it is from before the deployment.
func (v *View) accepts(gap Gap) bool {
	coversStart := func(a Gap) bool { return a.Partition == gap.Partition && a.From <= gap.From && gap.From < a.To }
	for gap.From < gap.To {
		at := slices.IndexFunc(v.Accepted, coversStart)
		if at < 0 {
			return false
		}
		gap.From = v.Accepted[at].To
	}
	return true
}
