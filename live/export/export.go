// Package export writes a deployment's live state as a data folder: a CSV file for each feed, the rules
// of its configuration, and the open term's model. Publishing the folder again gives the same scores.
package export

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"termrisk/consumers/journal"
	"termrisk/live/query"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// Exporter exports one deployment.
type Exporter struct {
	Rules   *student.Rules
	Reader  *query.Reader
	Journal *journal.Journal
}

// Exported is what an export wrote.
type Exported struct {
	Rows [student.FeedCount]int
	// LeftOut counts the facts of terms and attributes that the configuration no longer declares, and those
	// that no record may give: of an id such as NULL, or of a debt due on a placeholder.
	LeftOut int
}

// Export writes everything published so far as a data folder that only its owner can read, with the
// rules of the configuration's text and the open term's model. It leaves nothing on failure.
func (e *Exporter) Export(ctx context.Context, dir string, configuration []byte) (*Exported, error) {
	dir = filepath.Clean(dir)
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty, and an export never replaces files: choose a new folder", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	view, err := e.Reader.CatchUp(ctx, query.Stored)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	draft, lock, err := newDraft(filepath.Dir(dir))
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft)
	defer lock.Close()
	exported, err := e.writeFeeds(ctx, view, draft)
	if err == nil {
		err = e.writeSettings(ctx, view, draft, configuration)
	}
	if err != nil {
		return nil, err
	}
	if err := os.Remove(dir); err != nil && !errors.Is(err, fs.ErrNotExist) { // which fails unless it is still empty
		return nil, fmt.Errorf("%w; name a new folder inside it", err)
	}
	return exported, os.Rename(draft, dir)
}

// feedFiles is the folder's files. A feed without facts gets none.
type feedFiles struct {
	Exported
	dir   string
	mutex sync.Mutex
	files [student.FeedCount]*os.File
}

func (e *Exporter) writeFeeds(ctx context.Context, view *journal.View, dir string) (*Exported, error) {
	const flushAtBytes = 1 << 20
	retained, err := e.Journal.Retained(view)
	if err != nil {
		return nil, err
	}
	out := &feedFiles{dir: dir}
	var byShard [ledger.Shards]*sheets
	for shard := range byShard {
		byShard[shard] = newSheets(e.Rules, retained)
	}
	err = e.Reader.EachStudent(ctx, view, func(l *query.Loaded) error {
		byShard[l.Shard].add(l)
		return out.take(byShard[l.Shard], flushAtBytes)
	})
	for _, s := range byShard {
		err = cmp.Or(err, out.take(s, 1))
		out.LeftOut += s.leftOut
	}
	for _, file := range out.files {
		if file != nil {
			err = cmp.Or(err, file.Sync(), file.Close())
		}
	}
	return &out.Exported, err
}

// take moves the sheets that have grown to some size into their files.
func (f *feedFiles) take(s *sheets, atBytes int) error {
	for feed, h := range s.of {
		h.csv.Flush()
		if h.text.Len() >= atBytes {
			if err := f.append(student.Feed(feed), h); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *feedFiles) append(feed student.Feed, h *sheet) (err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.files[feed] == nil {
		if f.files[feed], err = os.OpenFile(filepath.Join(f.dir, feed.String()+".csv"), os.O_WRONLY|os.O_CREATE, 0o600); err != nil {
			return err
		}
		if err := csv.NewWriter(f.files[feed]).WriteAll([][]string{h.header}); err != nil {
			return err
		}
	}
	f.Rows[feed] += h.rows
	h.rows = 0
	_, err = h.text.WriteTo(f.files[feed])
	return err
}
