package starter

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/valyala/fastjson"

	"termrisk/events"
	"termrisk/internal/tabular"
	"termrisk/source"
	"termrisk/student"
)

// export is what one file was found to hold.
type export struct {
	name    string
	skipped string // why no source is written for it
	feed    student.Feed
	fields  *events.Fields
	header  []string
	columns map[events.Field]int
	values  []tally // by column
	// firstDates is the earliest date in the rows of each term code.
	firstDates map[string]time.Time
}

// tally counts the values of a column, while they are few.
type tally struct {
	counts   map[string]*int
	order    []string
	overflow bool
}

func (t *tally) add(value []byte) {
	const maxValues = 2000
	switch n := t.counts[string(value)]; {
	case n != nil:
		*n++
	case len(t.order) == maxValues:
		t.overflow = true
	case len(value) > 0:
		if t.counts == nil {
			t.counts = map[string]*int{}
		}
		t.order = append(t.order, string(value))
		t.counts[string(value)] = new(1)
	}
}

func (e *export) has(field events.Field) bool { _, ok := e.columns[field]; return ok }

// valuesOf lists a field's values in order of appearance.
func (e *export) valuesOf(field events.Field) []string {
	if !e.has(field) {
		return nil
	}
	return e.values[e.columns[field]].order
}

func readExport(ctx context.Context, path string) (*export, error) {
	e := &export{name: filepath.Base(path), columns: map[events.Field]int{}, firstDates: map[string]time.Time{}}
	file, err := tabular.Open(path, tabular.Options{Wanted: allColumnNames()})
	if err != nil {
		e.skipped = err.Error()
		return e, nil // one odd file must not cost the others
	}
	defer file.Close()
	var flat flatJSON
	if e.header = file.Header; !file.IsJSON() {
		e.guess()
	}
	dates := source.NewDateReader()
	err = file.Rows(func(row tabular.Row) error {
		if file.IsJSON() {
			if row.Cells = flat.cells(row.Cells[0]); e.header == nil {
				e.header = flat.header
				e.guess()
			}
		}
		if row.Fault == "" && e.skipped == "" {
			e.note(row.Cells, dates)
		}
		return ctx.Err()
	})
	if e.fields == nil && e.skipped == "" {
		e.skipped = "it has no records"
	}
	return e, err
}

func (e *export) guess() {
	stem, _ := tabular.Identify(e.name)
	var known bool
	if e.feed, known = guessFeed(stem, e.header); !known || guessColumn(e.header, events.StudentID) < 0 && len(e.header) < 3 {
		e.skipped = "neither its name nor its columns show which feed it is"
		return
	}
	e.fields, e.values = events.NewFields(e.feed, nil), make([]tally, len(e.header))
	for _, field := range e.fields.All {
		if column := guessColumn(e.header, field); column >= 0 {
			e.columns[field] = column
		}
	}
	if e.has(events.Attended) && e.header[e.columns[events.Meeting]] != "meeting" { // a date beside totals is not a meeting
		delete(e.columns, events.Meeting)
	}
}

func (e *export) note(cells [][]byte, dates *source.DateReader) {
	for column, cell := range cells {
		if e.feed == student.Enrolment || column == e.columns[events.Term] || column == e.columns[events.Status] || column == e.columns[events.Grade] {
			e.values[column].add(bytes.TrimSpace(cell))
		}
	}
	if !e.has(events.Term) {
		return
	}
	term := bytes.TrimSpace(cells[e.columns[events.Term]])
	for _, field := range []events.Field{events.Meeting, events.DueDate, events.Time} {
		if column, ok := e.columns[field]; ok {
			if date, ok := dates.Read(bytes.TrimSpace(cells[column])); ok {
				if first, seen := e.firstDates[string(term)]; !seen && len(e.firstDates) < maxTerms || seen && date.Before(first) {
					e.firstDates[string(term)] = date
				}
				return
			}
		}
	}
}

// flatJSON reads JSON records as rows, with the first record's keys for a header.
type flatJSON struct {
	parser fastjson.Parser
	header []string
	row    [][]byte
}

func (f *flatJSON) cells(line []byte) [][]byte {
	record, _ := f.parser.ParseBytes(line) // a bad line is an empty row
	if f.header == nil {
		f.header = []string{}
		if object := record.GetObject(); object != nil {
			object.Visit(func(key []byte, _ *fastjson.Value) { f.header = append(f.header, string(key)) })
		}
		f.row = slices.Repeat([][]byte{nil}, len(f.header))
	}
	for i, key := range f.header {
		switch value := record.Get(key); {
		case value == nil || value.Type() == fastjson.TypeNull:
			f.row[i] = f.row[i][:0]
		case value.Type() == fastjson.TypeString:
			f.row[i] = append(f.row[i][:0], value.GetStringBytes()...)
		default:
			f.row[i] = value.MarshalTo(f.row[i][:0])
		}
	}
	return f.row
}
