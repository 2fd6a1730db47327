package starter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termrisk/events"
	"termrisk/internal/tabular"
	"termrisk/student"
)

// table is a file, a series of files with the same columns, or one sheet of a workbook.
type table struct {
	file    string // its name, with a * for a series
	paths   []string
	sheet   string // only if the workbook has several
	columns []*column
	rows    int
}

func (t *table) String() string {
	if t.sheet != "" {
		return fmt.Sprintf("sheet %q of %s", t.sheet, t.file)
	}
	return t.file
}

// titles are the names that may say what the table holds, the nearest first.
func (t *table) titles() []string {
	stem, _ := tabular.Identify(t.file)
	return []string{strings.ToLower(t.sheet), stem}
}

// survey finds the table's columns and their values.
func (t *table) survey(ctx context.Context) error {
	err := t.scan(ctx, func(cells [][]byte) {
		t.rows++
		for i, cell := range cells {
			t.columns[i].add(cell)
		}
	})
	if err == nil && (t.rows == 0 || len(t.columns) == 0) {
		return errors.New("it has no records")
	}
	return err
}

// scan visits each whole row, with a trimmed cell for each column. Trying the draft finds the other rows.
func (t *table) scan(ctx context.Context, visit func(cells [][]byte)) error {
	for _, path := range t.paths {
		if err := t.scanFile(ctx, path, visit); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) scanFile(ctx context.Context, path string, visit func(cells [][]byte)) error {
	file, err := tabular.Open(path, tabular.Options{Wanted: allColumnNames(), Sheet: t.sheet})
	if err != nil {
		return err
	}
	defer file.Close()
	if len(t.columns) == 0 {
		for _, name := range file.Header {
			t.addColumn(name)
		}
	}
	if !file.IsJSON() && !slices.Equal(file.Header, namesOf(t.columns)) {
		return errors.New("its files differ in their columns")
	}
	records := jsonRows{table: t}
	return file.Rows(func(row tabular.Row) error {
		if row.Fault != "" {
			return nil
		}
		if file.IsJSON() {
			row.Cells = records.cells(row.Cells[0])
		}
		for i, cell := range row.Cells {
			row.Cells[i] = events.Trim(cell)
		}
		if !t.isHeader(row.Cells) {
			visit(row.Cells)
		}
		return ctx.Err()
	})
}

// isHeader knows the header again, in files that were joined.
func (t *table) isHeader(cells [][]byte) bool {
	return slices.EqualFunc(cells, t.columns, func(cell []byte, c *column) bool { return string(cell) == c.name })
}

func (t *table) addColumn(name string) {
	t.columns = append(t.columns, &column{name: name, at: len(t.columns), counts: map[string]*int{}, blanks: t.rows})
}

// named finds the column with the earliest of some names, or nil. Banner puts the table's name before each.
func (t *table) named(names string) *column {
	prefix, _, _ := strings.Cut(t.columns[0].name, "_")
	prefix += "_"
	if t.first(func(c *column) bool { return !strings.HasPrefix(c.name, prefix) }) != nil {
		prefix = ""
	}
	for _, name := range strings.Fields(names) {
		if c := t.first(func(c *column) bool { return c.isCalled(name) || c.isCalled(prefix+name) }); c != nil {
			return c
		}
	}
	return nil
}

func (t *table) first(passes func(*column) bool) *column {
	if i := slices.IndexFunc(t.columns, passes); i >= 0 {
		return t.columns[i]
	}
	return nil
}

func (t *table) filter(passes func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return !passes(c) })
}

// allColumnNames lists what exports call any field of any feed. Each is listed once, since a header is
// chosen by how many of these it matches.
func allColumnNames() []string {
	names := strings.Fields(yearNames + " " + calendarStartNames)
	for feed := range student.FeedCount {
		specs, _ := feed.Fields(nil)
		for _, spec := range specs {
			names = append(names, strings.Fields(spec.Columns)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
