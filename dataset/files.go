package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termrisk/config"
	"termrisk/internal/output"
	"termrisk/internal/tabular"
	"termrisk/student"
)

// file is a file, and a source that reads it.
type file struct {
	path   string
	size   int64
	source *config.Source
}

// files lists the folder's files with enrolment last, so that a running service that is sent them in
// this order has a student's history before it scores them.
func (f *Folder) files() (files []file, err error) {
	for i := range f.Config.Sources {
		if s := &f.Config.Sources[i]; s.File != "" {
			paths, err := matchFiles(f.Dir, s.File)
			if err != nil {
				return nil, err
			}
			for _, path := range paths {
				files = append(files, file{path: path, source: s})
			}
		}
	}
	names, err := ListFiles(f.Dir)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(files, func(claimed file) bool { return claimed.path == filepath.Join(f.Dir, name) }) || f.isUnrelated(name)
	})
	for feed := range student.FeedCount {
		if name, err := nativeFile(names, feed); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Dir, err)
		} else if name != "" {
			files = append(files, file{path: filepath.Join(f.Dir, name), source: &config.Source{Feed: feed, Files: f.Config.Files}})
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has none of %s, and no source names a file", f.Dir, nativeFileNames())
	}
	for i := range files {
		info, err := os.Stat(files[i].path)
		if err != nil {
			return nil, err
		}
		files[i].size = info.Size()
	}
	order := student.FeedsInSendingOrder()
	turn := func(f file) int { return slices.Index(order, f.source.Feed) }
	slices.SortStableFunc(files, func(a, b file) int { return turn(a) - turn(b) })
	return files, nil
}

func nativeFileNames() string {
	var names []string
	for feed := range student.FeedCount {
		if !feed.IsOptional() {
			names = append(names, feed.String()+".csv")
		}
	}
	return output.Series(names, "and")
}

// ListFiles names a folder's files in order, without hidden ones and Excel's lock files.
func ListFiles(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "~$") {
			names = append(names, name)
		}
	}
	return names, err
}

// matchFiles finds the files whose names fit a pattern in any letter case.
func matchFiles(dir, pattern string) (paths []string, err error) {
	inner := filepath.Join(dir, filepath.Dir(pattern))
	names, err := ListFiles(inner)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		matches, _ := filepath.Match(strings.ToLower(filepath.Base(pattern)), strings.ToLower(name))
		if matches || name == filepath.Base(pattern) {
			paths = append(paths, filepath.Join(inner, name))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no file %s, which a source names", dir, pattern)
	}
	slices.SortFunc(paths, compareNames)
	return paths, nil
}

// NativeFeed says which feed a file is named after.
func NativeFeed(name string) (student.Feed, bool) {
	stem, _ := tabular.Identify(name)
	for feed := range student.FeedCount {
		if slices.Contains(feed.FileNames(), stem) {
			return feed, true
		}
	}
	return 0, false
}

// otherTables are formats that hold data and cannot be read. Passing one over would drop a feed in silence.
var otherTables = []string{".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".zip"}

// IsOtherTable reports whether a file holds data in a format that cannot be read.
func IsOtherTable(name string) bool {
	return slices.Contains(otherTables, strings.ToLower(filepath.Ext(name)))
}

// nativeFile picks the file that is named after a feed, if there is one.
func nativeFile(names []string, feed student.Feed) (string, error) {
	var readable, other []string
	for _, name := range names {
		if named, ok := NativeFeed(name); !ok || named != feed {
			continue
		}
		if _, format := tabular.Identify(name); format != "" {
			readable = append(readable, name)
		} else if IsOtherTable(name) {
			other = append(other, name)
		}
	}
	if len(readable) > 1 {
		return "", fmt.Errorf("both %s and %s could be the %s feed; remove one, or list both under sources", readable[0], readable[1], feed)
	}
	return append(append(readable, other...), "")[0], nil // opening one of the others says what to do
}
