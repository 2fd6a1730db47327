package demo

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"termrisk/dataset"
	"termrisk/live/admin"
	"termrisk/student"
)

// Record is one input record and when it was made.
type Record struct {
	Feed      student.Feed
	ID, Value []byte
	Time      time.Time
}

// Timeline is dated records in the order that they were made.
type Timeline []Record

// ReadTimeline reads a folder whose records all have a time.
func ReadTimeline(ctx context.Context, folder *dataset.Folder) (timeline Timeline, err error) {
	err = folder.Messages(ctx, func(feed student.Feed, id, value []byte) error {
		var dated struct{ Time time.Time }
		err := json.Unmarshal(value, &dated)
		timeline = append(timeline, Record{feed, slices.Clone(id), slices.Clone(value), dated.Time})
		return err
	})
	slices.SortStableFunc(timeline, func(a, b Record) int { return a.Time.Compare(b.Time) })
	return timeline, err
}

// Cut splits the timeline into what was made before a moment, and the rest.
func (t Timeline) Cut(moment time.Time) (before, after Timeline) {
	at, _ := slices.BinarySearchFunc(t, moment, func(r Record, moment time.Time) int { return r.Time.Compare(moment) })
	return t[:at], t[at:]
}

// Records gives the timeline feed by feed, with enrolment last, as a folder would.
func (t Timeline) Records() admin.Records {
	return func(_ context.Context, emit func(student.Feed, []byte, []byte) error) error {
		for _, feed := range student.FeedsInSendingOrder() {
			for _, r := range t {
				if r.Feed != feed {
					continue
				}
				if err := emit(feed, r.ID, r.Value); err != nil {
					return err
				}
			}
		}
		return nil
	}
}
