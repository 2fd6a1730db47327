package simulate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"termrisk/internal/parallel"
)

const configurationFile = "termrisk.yaml"

// Write simulates a college into a data folder, which it creates if need be: termrisk.yaml, the
// four feeds and truth.csv. It refuses a folder that already holds data, and leaves nothing on failure.
func Write(ctx context.Context, dir string, options Options) (err error) {
	c, err := newCollege(options)
	if err != nil {
		return err
	}
	names := []string{configurationFile}
	for _, f := range c.files() {
		names = append(names, f.name)
	}
	existed, err := checkNoData(dir, names)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var placed []string
	defer func() {
		if err == nil {
			return
		}
		if !existed {
			placed = append(placed, dir)
		}
		for _, path := range placed {
			_ = os.Remove(path)
		}
	}()
	draft, err := os.MkdirTemp(dir, ".simulating-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := c.write(ctx, draft); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Rename(filepath.Join(draft, name), filepath.Join(dir, name)); err != nil {
			return err
		}
		placed = append(placed, filepath.Join(dir, name))
	}
	return nil
}

// checkNoData fails if the folder has one of the named files, in any format. Even a folder that was
// once simulated may since have been filled with a college's own records.
func checkNoData(dir string, names []string) (exists bool, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	for _, entry := range entries {
		for _, name := range names {
			if stem, _, _ := strings.Cut(name, "."); strings.HasPrefix(strings.ToLower(entry.Name()), stem+".") {
				return true, fmt.Errorf("%s already holds %s, and simulating never replaces data: choose another folder, or empty this one", dir, entry.Name())
			}
		}
	}
	return true, err
}

func (c *college) write(ctx context.Context, dir string) (err error) {
	const batchStudents = 256
	var outs [fileCount]*os.File
	for i, f := range c.files() {
		if outs[i], err = os.Create(filepath.Join(dir, f.name)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, outs[i].Close()) }()
		if _, err := fmt.Fprintln(outs[i], f.header); err != nil {
			return err
		}
	}
	batches := make([]*records, min(runtime.GOMAXPROCS(0), 8))
	for i := range batches {
		batches[i] = c.newRecords()
	}
	for from := 0; from < c.Students; from += len(batches) * batchStudents {
		if err := ctx.Err(); err != nil {
			return err
		}
		parallel.Each(len(batches), func(i int) {
			for number := from + i*batchStudents; number < min(from+(i+1)*batchStudents, c.Students); number++ {
				c.simulateStudent(number, batches[i])
			}
		})
		for _, batch := range batches {
			for i, out := range outs {
				if _, err := out.Write(batch.text[i]); err != nil {
					return err
				}
				batch.text[i] = batch.text[i][:0]
			}
		}
	}
	return os.WriteFile(filepath.Join(dir, configurationFile), []byte(c.configuration()), 0o644)
}
