package config

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"termrisk/events"
	"termrisk/internal/tabular"
)

// Joiner stands between the values of several columns that make up one.
const Joiner = "-"

// maxTableRows is several ids for each student of the largest systems.
const maxTableRows = 5_000_000

// Table translates codes.
type Table struct {
	// Name says where the table is, to finish the sentence "it is not in ...".
	Name   string
	values map[string]string
	folded map[string]string // by lower-case key; the key that it stands for, or "" if there are two
}

func newTable(name string) *Table {
	return &Table{Name: name, values: map[string]string{}, folded: map[string]string{}}
}

// add reports whether the entry agrees with those before it.
func (t *Table) add(key, value string) bool {
	if earlier, ok := t.values[key]; ok {
		return earlier == value
	}
	lower := strings.ToLower(key)
	_, taken := t.folded[lower]
	t.values[key] = value
	t.folded[lower] = key
	if taken {
		t.folded[lower] = ""
	}
	return true
}

// Find translates a code, in any letter case unless the table tells cases apart.
func (t *Table) Find(code []byte) (string, bool) {
	if value, ok := t.values[string(code)]; ok {
		return value, true
	}
	key := t.folded[string(bytes.ToLower(code))]
	return t.values[key], key != ""
}

// inlineTable reads {code: value}, and has check look at each value.
func inlineTable(node *yaml.Node, check func(value name) error) (*Table, error) {
	table := newTable(fmt.Sprintf("the table at line %d of the configuration", node.Line))
	return table, eachPair(node, func(key, value *yaml.Node) error {
		if value.Kind != yaml.ScalarNode {
			return errorAt(value.Line, "expected a single value for %s", key.Value)
		}
		text := value.Value
		if isAbsent(value) {
			text = ""
		}
		table.add(strings.TrimSpace(key.Value), text)
		return check(name{text, value.Line})
	})
}

// lookup is a table in a file.
type lookup struct {
	File  name   `yaml:"file"`
	Sheet string `yaml:"sheet"`
	Key   list   `yaml:"key"`
	Value list   `yaml:"value"`
}

// tableFiles reads the tables that a configuration names, each once.
type tableFiles struct {
	dir   string
	read  map[string]*Table
	names []string
}

func (f *tableFiles) load(l *lookup, files Files) (*Table, error) {
	if l.File.value == "" || len(l.Key) == 0 || len(l.Value) == 0 {
		return nil, errorAt(l.File.line, "a table in a file needs file, key and value")
	}
	id := fmt.Sprintf("%q %q %q %q", l.File.value, l.Sheet, l.Key, l.Value)
	if f.read[id] == nil {
		path := l.File.value
		if !filepath.IsAbs(path) {
			path = filepath.Join(f.dir, path)
		}
		table, err := l.read(path, files)
		if err != nil {
			return nil, errorAt(l.File.line, "%w", err)
		}
		f.read[id] = table
		f.names = append(f.names, table.Name)
	}
	return f.read[id], nil
}

func (l *lookup) read(path string, files Files) (*Table, error) {
	names := slices.Concat(l.Key, l.Value)
	file, err := tabular.Open(path, tabular.Options{Wanted: names, Sheet: l.Sheet, Encoding: files.Encoding})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.IsJSON() {
		return nil, fmt.Errorf("%s: a table must be a CSV file or a workbook", path)
	}
	columns := make([]int, len(names))
	for i, name := range names {
		if columns[i], err = file.Require(name); err != nil {
			return nil, err
		}
	}
	table := newTable(filepath.Base(path))
	parts := make([]string, len(names))
	blanks := 0
	err = file.Rows(func(row tabular.Row) error {
		if row.Fault != "" {
			return fmt.Errorf("%s: the row %s", file.Place(row.Line), row.Fault)
		}
		for i, column := range columns {
			parts[i] = ""
			if cell := bytes.TrimSpace(row.Cells[column]); !events.IsNull(cell) {
				parts[i] = string(cell)
			}
		}
		switch key, value := parts[:len(l.Key)], parts[len(l.Key):]; {
		case cmp.Or(key...) == "" || cmp.Or(value...) == "":
			blanks++
		case len(table.values) >= maxTableRows:
			return fmt.Errorf("%s: a table may have at most %d rows", path, maxTableRows)
		case !table.add(strings.Join(key, Joiner), strings.Join(value, Joiner)):
			return fmt.Errorf("%s: an earlier row has the same %s and another %s", file.Place(row.Line), l.Key, l.Value)
		}
		return nil
	})
	if err == nil && blanks > 0 && len(table.values) == 0 {
		err = fmt.Errorf("%s: no row has both %s and %s", path, l.Key, l.Value)
	}
	return table, err
}
