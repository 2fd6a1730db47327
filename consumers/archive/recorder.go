package archive

import (
	"bytes"
	"context"
	"maps"
	"math"
	"slices"

	"termrisk/consumers/outbox"
	"termrisk/consumers/snapshot"
	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/student"
)

// Recorder collects the score history of one worker's pages. When it repairs, as in a leadership's
// first reconciliation, it also compares the stored history with what was published, and fills in
// whatever Redis has lost.
type Recorder struct {
	store   *state.Store
	repairs bool
	header  history.Chunk

	head   []byte
	chunk  []byte         // of the current page
	chunks map[int][]byte // by page

	stored [][][]byte             // when it repairs: the chunks of each of the batch's pages
	latest map[string]storedEntry // and the last entry of the current page's students, until they are offered
}

type storedEntry struct {
	history.Entry
	run string
}

// NewRecorder returns a recorder of chunks that have a header's run, time and layout.
func (a *Archive) NewRecorder(header history.Chunk, repairs bool) *Recorder {
	return &Recorder{store: a.Store, repairs: repairs, header: header, head: header.AppendHead(nil), chunks: map[int][]byte{}}
}

// Begin starts a batch of pages.
func (r *Recorder) Begin(ctx context.Context, pages []snapshot.Page) (err error) {
	if !r.repairs {
		return nil
	}
	numbers := make([]int, len(pages))
	for i := range pages {
		numbers[i] = pages[i].Number
	}
	r.stored, err = r.store.History(ctx, numbers...)
	return err
}

// BeginPage starts the batch's ith page.
func (r *Recorder) BeginPage(i int) error {
	if !r.repairs {
		return nil
	}
	r.latest = map[string]storedEntry{}
	for _, stored := range r.stored[i] {
		chunk, err := history.Read(stored)
		if err != nil {
			return err
		}
		for _, entry := range chunk.Entries {
			r.latest[entry.Student] = storedEntry{Entry: entry, run: chunk.Run}
		}
	}
	return nil
}

// Offer keeps an entry if it is new, or if the stored history lacks it.
func (r *Recorder) Offer(entry *history.Entry, isNew bool) {
	if r.repairs {
		last := r.latest[entry.Student]
		delete(r.latest, entry.Student)
		isStored := last.run == r.header.Run && last.Flag.Sequence == entry.Flag.Sequence && bytes.Equal(last.Packed, entry.Packed)
		isNew = isNew || !isStored
	}
	if !isNew {
		return
	}
	if len(r.chunk) == 0 {
		r.chunk = append(r.chunk, r.head...)
	}
	r.chunk = entry.Append(r.chunk)
}

// LacksChange reports whether a repair finds a student's stored history behind their flag.
func (r *Recorder) LacksChange(id string, flag student.Flag) bool {
	return r.repairs && r.latest[id].Flag.Sequence < flag.Sequence
}

// Leave has a repair pass over a student, whose stored history stays as it is.
func (r *Recorder) Leave(id string) { delete(r.latest, id) }

// EndPage closes the history of those whom it shows on the roster, and who were not offered.
func (r *Recorder) EndPage(page int, published map[string]*outbox.Student) {
	for _, id := range slices.Sorted(maps.Keys(r.latest)) {
		if len(r.latest[id].Packed) == 0 {
			continue
		}
		entry := history.Entry{Student: id, Hazard: math.NaN()}
		if student := published[id]; student != nil {
			entry.Flag = student.Flag
		}
		r.Offer(&entry, true)
	}
	if len(r.chunk) > 0 {
		r.chunks[page] = slices.Clone(r.chunk)
		r.chunk = r.chunk[:0]
	}
}
