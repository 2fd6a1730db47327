package journal

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"termrisk/internal/kafkaio"
)

// Gap is records that Kafka no longer has and that the state lacks, from one offset up to another.
type Gap struct {
	Partition kafkaio.Partition `json:"partition"`
	From      int64             `json:"from"`
	To        int64             `json:"to"`
	// Cause is empty for records that expired, or whose topic was deleted.
	Cause GapCause `json:"cause,omitempty"`
	// Missing counts the records that compaction took from among these.
	Missing int64 `json:"missing,omitempty"`
	// Epochs names the leaders that wrote records which were cut off. Others take their offsets, and may be lost in turn.
	Epochs string `json:"epochs,omitempty"`
}

// GapCause is how records were lost.
type GapCause string

// The causes.
const (
	Retired     GapCause = "retired"
	Compacted   GapCause = "compacted"
	Truncated   GapCause = "truncated"
	LostJournal GapCause = "lost_journal"
)

var gapExplanations = map[GapCause]string{
	Retired:     " (the state was built from this topic, and the configuration no longer reads it)",
	Compacted:   " (compaction has removed some, and they were keyed by student)",
	Truncated:   " (the log was cut back)",
	LostJournal: " (the journal has lost runs, merges and erasures)",
}

// Deleted is the To of a gap that comes from a deleted topic.
const Deleted = math.MaxInt64

func (g Gap) String() string {
	if g.To == Deleted {
		return fmt.Sprintf("%s from offset %d on (the topic was deleted and made again)", g.Partition, g.From)
	}
	return fmt.Sprintf("%s, offsets %d to %d%s", g.Partition, g.From, g.To-1, gapExplanations[g.Cause])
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
	return slices.Compact(names)
}

// Explain tells an operator what is missing, and what to do.
func (gaps Gaps) Explain() string {
	const most = 10
	names := gaps[:min(len(gaps), most)].Names()
	if len(gaps) > most {
		names = append(names, "and more")
	}
	advice := "Send them again if you can"
	if slices.ContainsFunc(gaps, func(gap Gap) bool { return gap.Cause == LostJournal }) {
		advice = "First repeat every erasure, merge and discard, or erased students will be scored again. Send other lost records again if you can"
	}
	return fmt.Sprintf("Kafka has lost records that the state needs: %s. %s, then run termrisk accept-gaps", strings.Join(names, "; "), advice)
}

// OpenGaps lists the gaps that nobody has accepted, of those that the shards have stored and the others given.
func (v *View) OpenGaps(stored []string, others []Gap) Gaps {
	gaps := slices.Concat(others, v.lostEntries)
	for _, text := range stored {
		var gap Gap
		if json.Unmarshal([]byte(text), &gap) == nil {
			gaps = append(gaps, gap)
		}
	}
	gaps = slices.DeleteFunc(gaps, v.accepts)
	slices.SortFunc(gaps, func(a, b Gap) int { return strings.Compare(a.String()+a.Epochs, b.String()+b.Epochs) })
	return slices.Compact(gaps)
}

// isInexact is true of a gap whose offsets do not say what is missing. Accepting it accepts no other there.
func (g Gap) isInexact() bool {
	return g.Cause == Compacted || g.Cause == LostJournal && g.To == Deleted
}

// accepts reports whether an operator has accepted all of a gap, or it is from before the deployment.
func (v *View) accepts(gap Gap) bool {
	if gap.isInexact() {
		return slices.Contains(v.Accepted, gap)
	}
	isRepeat := v.isCutAgain(gap)
	coversStart := func(a Gap) bool {
		sameRecords := a.Partition == gap.Partition && (!isRepeat || a.Epochs == gap.Epochs)
		return sameRecords && !a.isInexact() && a.From <= gap.From && gap.From < a.To
	}
	for gap.From < gap.To {
		at := slices.IndexFunc(v.Accepted, coversStart)
		if at < 0 {
			return false
		}
		gap.From = v.Accepted[at].To
	}
	return true
}

// isCutAgain reports whether a gap's records had taken the offsets of others, whose loss was accepted.
func (v *View) isCutAgain(gap Gap) bool {
	return gap.Epochs != "" && slices.ContainsFunc(v.Accepted, func(a Gap) bool {
		overlaps := a.Partition == gap.Partition && a.From < gap.To && gap.From < a.To
		return overlaps && a.Epochs != "" && a.Epochs != gap.Epochs
	})
}

// noteLostEntries makes a gap of a journal that starts late, or that has taken an earlier one's place.
func (v *View) noteLostEntries(journal kafkaio.Partition, start int64) {
	v.partition, v.start = journal, start
	if start > 0 {
		v.lostEntries = []Gap{{Partition: journal, To: start, Cause: LostJournal}}
	} else if v.Deployed != nil && v.Deployed.HadJournal {
		v.lostEntries = []Gap{{Partition: journal, To: Deleted, Cause: LostJournal}}
	}
}

// NotYetRead lists the stretches that the state once had and now lacks, given how far it reaches.
func (v *View) NotYetRead(applied func(key string) int64) (stretches []Gap) {
	for _, p := range v.Read.Partitions() {
		if from := applied(p.Key()); from < v.Read[p] {
			stretches = append(stretches, Gap{Partition: p, From: from, To: v.Read[p]})
		}
	}
	return stretches
}

// NoLongerRead picks those of NotYetRead whose partition is not among the present input's.
func (v *View) NoLongerRead(applied func(key string) int64, input kafkaio.Offsets) (gaps []Gap) {
	for _, gap := range v.NotYetRead(applied) {
		if _, isRead := input[gap.Partition]; isRead {
			continue
		}
		hasItsName := func(p kafkaio.Partition) bool { return p.Topic == gap.Partition.Topic }
		if slices.ContainsFunc(input.Partitions(), hasItsName) {
			gap.To = Deleted
		} else {
			gap.Cause = Retired
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

// Bookmark names an entry, so that its loss shows even once another has taken its offset.
type Bookmark struct {
	Place
	Time time.Time `json:"time"`
}

// LastDecision names the newest entry that is more than a step of a claim. It is zero if there is none.
func (v *View) LastDecision() Bookmark {
	for _, e := range slices.Backward(v.Entries) {
		if e.Claim == nil {
			return Bookmark{Place: e.place, Time: e.Time}
		}
	}
	return Bookmark{}
}

// HasRunOrBrakedSince reports whether a run has opened, or the brake moved, after an entry.
func (v *View) HasRunOrBrakedSince(b Bookmark) bool {
	isLater := func(e Entry) bool {
		return e.place.Offset > b.Offset && (e.Opened != nil || e.Brake == BrakeOn || e.Brake == BrakeOff)
	}
	return b.Partition == v.partition && slices.ContainsFunc(v.Entries, isLater)
}

// Lacks returns a gap if the journal has been cut back to before an entry. One that has expired, or whose
// topic was deleted, is a gap in the view already.
func (v *View) Lacks(b Bookmark) []Gap {
	isIt := func(e Entry) bool { return e.place == b.Place && e.Time.Equal(b.Time) }
	if b.Partition != v.partition || b.Offset < v.start || slices.ContainsFunc(v.Entries, isIt) {
		return nil
	}
	return []Gap{{Partition: b.Partition, From: b.Offset, To: b.Offset + 1, Cause: LostJournal}}
}
