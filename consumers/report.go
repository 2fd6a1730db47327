package consumers

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/state"
	"termrisk/state/codec/ledger"
)

// report is what the scorer keeps in Redis for status and for its successor.
type report struct {
	OpenTerm string `json:"open_term"`
	Flagged  int64  `json:"flagged"`
	// Applied counts each shard's records whose effects are published.
	Applied [ledger.Shards]int64 `json:"applied"`
	// Changes is how far into risk.changes the stored flags reach.
	Changes kafkaio.Offsets `json:"changes"`
	Lost    []journal.Gap   `json:"lost"`
	Paused  string          `json:"paused,omitempty"`
}

func readReport(ctx context.Context, store *state.Store) (r report, parcels []string, err error) {
	stored, parcels, err := store.Report(ctx)
	if err == nil && len(stored) > 0 {
		err = json.Unmarshal(stored, &r)
	}
	return r, parcels, err
}

// writeReport stores the report if it has changed, and takes posted parcels out of the outbox.
func (t *tenure) writeReport(ctx context.Context, posted []string) error {
	r := &t.report
	if open := t.Journal.View().Open; open != nil {
		r.OpenTerm = open.Term
	}
	r.Flagged, r.Lost = t.said.flagged.Load(), t.lost
	if len(t.gaps) == 0 { // or the next scorer would not see that changes are missing
		r.Changes = kafkaio.Offsets{}
		for p, end := range t.post.ends {
			if p.Topic == t.Config.Topics.Changes {
				r.Changes[p] = end
			}
		}
	}
	stored, err := json.Marshal(r)
	if err != nil || string(stored) == t.reported && len(posted) == 0 {
		return err
	}
	t.reported = string(stored)
	return t.post.write(ctx, state.Write{Report: stored, Posted: posted})
}

// A parcel's name starts with when it was made, so that names sort by age.
const parcelTimeDigits = 13

func parcelName(now time.Time) string {
	return strconv.FormatInt(now.UnixMilli(), 10) + state.NewToken()
}

func parcelTime(name string) time.Time {
	millis, _ := strconv.ParseInt(name[:min(len(name), parcelTimeDigits)], 10, 64)
	return time.UnixMilli(millis)
}
