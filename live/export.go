package live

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

	"go.yaml.in/yaml/v3"

	"termrisk/consumers"
	"termrisk/consumers/journal"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// Exported is what an export wrote.
type Exported struct {
	Rows [student.FeedCount]int
	// LeftOut counts the facts of terms and attributes that the configuration no longer declares.
	LeftOut int
}

// Export writes everything published so far as a data folder that only its owner can read, with the
// rules of the configuration's text and the open term's model. It leaves nothing on failure.
func (r *Reader) Export(ctx context.Context, dir string, configuration []byte) (*Exported, error) {
	dir = filepath.Clean(dir)
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty, and an export never replaces files: choose a new folder", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	view, err := r.caughtUp(ctx, consumers.Stored)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), ".exporting-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft)
	exported, err := r.writeFeeds(ctx, view, draft)
	if err == nil {
		err = r.writeSettings(ctx, view, draft, configuration)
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

func (r *Reader) writeFeeds(ctx context.Context, view *journal.View, dir string) (*Exported, error) {
	const flushAtBytes = 1 << 20
	expired, err := r.expiry(view)
	if err != nil {
		return nil, err
	}
	out := &feedFiles{dir: dir}
	var byShard [ledger.Shards]*sheets
	for shard := range byShard {
		byShard[shard] = newSheets(r.rules, expired)
	}
	err = r.everyStudent(ctx, view, func(l *loader, shard int, id string) error {
		byShard[shard].add(l, id)
		return out.take(byShard[shard], flushAtBytes)
	})
	for _, s := range byShard {
		err, out.LeftOut = cmp.Or(err, out.take(s, 1)), out.LeftOut+s.leftOut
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
		if h.csv.Flush(); h.text.Len() >= atBytes {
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
	f.Rows[feed], h.rows = f.Rows[feed]+h.rows, 0
	_, err = h.text.WriteTo(f.files[feed])
	return err
}

func (r *Reader) writeSettings(ctx context.Context, began *journal.View, dir string, configuration []byte) error {
	view, err := r.Journal.Sync(ctx)
	if err != nil {
		return err
	}
	expired, err := r.expiry(view)
	if err != nil {
		return err
	}
	if view.Expired != began.Expired && (began.Expired == nil || *view.Expired != *began.Expired) {
		return errors.New("retention expired students during the export; run it again")
	}
	var wholeFrom string
	if expired.before > 0 {
		wholeFrom = r.rules.Calendar.Terms[expired.before].ID
	}
	text, err := rulesOnly(configuration, wholeFrom)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "termrisk.yaml"), text, 0o600)
	}
	id := view.Active
	if view.Run != nil {
		id = view.Run.Model
	}
	if err != nil || id == "" {
		return err
	}
	if text, err = view.Models[id].Text(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "model.json"), text, 0o600)
}

// rulesOnly keeps the keys that decide scores. The rest holds secrets, or says how to read other files than these.
func rulesOnly(configuration []byte, wholeFrom string) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(configuration, &document); err != nil {
		return nil, err
	}
	var sections map[string]yaml.Node
	if err := document.Decode(&sections); err != nil {
		return nil, err
	}
	kept := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range []string{"timezone", "census_days", "terms", "grades", "attendance", "fees", "attributes", "covariates", "graduates", "flags"} {
		if section, ok := sections[key]; ok {
			kept.Content = append(kept.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, withoutAliases(&section))
		}
	}
	text, err := yaml.Marshal(kept)
	if wholeFrom != "" {
		text = fmt.Appendf(text, "retention: {expired_before: %q}\n", wholeFrom)
	}
	return text, err
}

// withoutAliases spells out a node, whose anchors may lie in a section that is dropped.
func withoutAliases(node *yaml.Node) *yaml.Node {
	for node.Alias != nil {
		node = node.Alias
	}
	spelt := *node
	spelt.Anchor, spelt.Content = "", nil
	for _, child := range node.Content {
		spelt.Content = append(spelt.Content, withoutAliases(child))
	}
	return &spelt
}
