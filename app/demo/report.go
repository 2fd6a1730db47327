package demo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"termrisk/evaluation"
	"termrisk/report"
	"termrisk/simulate"
)

// writeReport goes on without a report if the folder cannot be written to, as in a container.
func (d *demo) writeReport(ctx context.Context, dir string) error {
	path, err := claimName(dir)
	if err != nil {
		d.say("\nNo report was written: %v.", err)
		return nil
	}
	options := report.Options{Title: "A simulated college", Options: evaluation.Options{Policy: d.cfg.Policy}}
	if options.Truth, err = simulate.ReadTruth(d.folder.Dir, d.cfg.Rules.Calendar); err == nil {
		err = report.WriteFile(ctx, path, d.table, options)
	}
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	d.say("\nWhen this college loses students, whom the flags reach and how fairly: %s", path)
	return nil
}

// claimName creates an empty file under the first name that is free.
func claimName(dir string) (string, error) {
	for n, name := 2, "termrisk-demo.html"; ; n, name = n+1, fmt.Sprintf("termrisk-demo-%d.html", n) {
		path := filepath.Join(dir, name)
		if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			return path, file.Close()
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}
