package starter

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"termrisk/dataset"
	"termrisk/internal/tabular"
)

// readFolder surveys every table in dir, and guesses its sources.
func (d *draft) readFolder(ctx context.Context, dir string) error {
	all, err := dataset.ListFiles(dir)
	if err != nil {
		return err
	}
	var names []string
	for _, name := range all {
		if stem, format := tabular.Identify(name); format != "" && stem != "truth" {
			names = append(names, name)
		} else if dataset.IsOtherTable(name) {
			d.ask("%s is not read: save it as CSV or xlsx, and run init again.", name)
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("%s has no CSV, xlsx or JSON file; save the exports there in one of those formats", dir)
	}
	for _, series := range findSeries(dir, names) {
		if len(series.paths) > 1 && d.readSeries(ctx, series) {
			continue
		}
		for _, path := range series.paths {
			d.readFile(ctx, path)
		}
	}
	return ctx.Err()
}

var numbering = regexp.MustCompile(`\d([\d_ .-]*\d)?`)

// findSeries puts together the files whose names differ only in a number or a date. One source then reads
// them all, next term's too, and can tell whether they are snapshots.
func findSeries(dir string, names []string) (all []*table) {
	for _, name := range names {
		pattern := numbering.ReplaceAllString(name, "*")
		takesOther := func(other string) bool {
			matches, _ := filepath.Match(strings.ToLower(pattern), strings.ToLower(other))
			return matches != (numbering.ReplaceAllString(other, "*") == pattern)
		}
		if _, format := tabular.Identify(name); format == tabular.Workbook || slices.ContainsFunc(names, takesOther) {
			pattern = name
		}
		i := slices.IndexFunc(all, func(t *table) bool { return t.file == pattern })
		if i < 0 {
			i = len(all)
			all = append(all, &table{file: pattern})
		}
		all[i].paths = append(all[i].paths, filepath.Join(dir, name))
	}
	return all
}

// readSeries reports false if the files are better read one by one, as when only their names give the term.
func (d *draft) readSeries(ctx context.Context, series *table) bool {
	first := table{file: filepath.Base(series.paths[0])}
	if series.survey(ctx) != nil || !series.hasTerm() && first.termInTitle() != "" {
		return false
	}
	sources := guessSources(series)
	d.sources = append(d.sources, sources...)
	return len(sources) > 0
}

// readFile turns a fault into a question, as one odd file must not cost the others.
func (d *draft) readFile(ctx context.Context, path string) {
	sheets, err := listSheets(path)
	if err != nil {
		d.ask("%s is not read: %v.", filepath.Base(path), err)
	}
	for _, sheet := range sheets {
		t := &table{file: filepath.Base(path), paths: []string{path}, sheet: sheet}
		if err := t.survey(ctx); err != nil {
			d.ask("%s is not read: %s.", t, strings.TrimPrefix(err.Error(), path+": "))
		} else {
			d.place(t)
		}
	}
}

// listSheets gives one empty name for a file that has no sheets to choose among.
func listSheets(path string) ([]string, error) {
	if _, format := tabular.Identify(path); format != tabular.Workbook {
		return []string{""}, nil
	}
	sheets, err := tabular.SheetNames(path)
	if len(sheets) == 1 {
		return []string{""}, nil
	}
	return sheets, err
}

func (d *draft) place(t *table) {
	switch sources := guessSources(t); {
	case t.isCalendar():
		d.calendars = append(d.calendars, t)
	case len(sources) == 0:
		d.unread = append(d.unread, t)
	default:
		d.sources = append(d.sources, sources...)
	}
}
