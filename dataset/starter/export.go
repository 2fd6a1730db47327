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
	columns map[student.Field]int
	values  []tally // by column
	tallied []bool  // by column
	// dateColumns can say when a term starts, the best first.
	dateColumns []int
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

func (e *export) has(field student.Field) bool {
	_, ok := e.columns[field]
	return ok
}

// valuesOf lists a field's values in order of appearance.
func (e *export) valuesOf(field student.Field) []string {
	if !e.has(field) {
		return nil
	}
	return e.values[e.columns[field]].order
}

func readExport(ctx context.Context, path string) (*export, error) {
	e := &export{name: filepath.Base(path), columns: map[student.Field]int{}, firstDates: map[string]time.Time{}}
	file, err := tabular.Open(path, tabular.Options{Wanted: allColumnNames()})
	if err != nil {
		e.skipped = err.Error()
		return e, nil // one odd file must not cost the others
	}
	defer file.Close()
	var flat flatJSON
	e.header = file.Header
	if !file.IsJSON() {
		e.guess()
	}
	dates := source.NewDateReader()
	err = file.Rows(func(row tabular.Row) error {
		if file.IsJSON() {
			row.Cells = flat.cells(row.Cells[0])
			if e.header == nil {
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

// field finds one of the feed's fields by its name, or gives NoField, which no export has.
func (e *export) field(name string) student.Field { return e.fields.Find([]byte(name)) }

func (e *export) guess() {
	stem, _ := tabular.Identify(e.name)
	feed, known := guessFeed(stem, e.header)
	fields := events.NewFields(feed, nil)
	if !known || guessColumn(e.header, fields.Spec(student.FieldStudentID)) < 0 && len(e.header) < 3 {
		e.skipped = "neither its name nor its columns show which feed it is"
		return
	}
	e.feed, e.fields = feed, fields
	e.values = make([]tally, len(e.header))
	for _, field := range fields.All {
		if column := guessColumn(e.header, fields.Spec(field)); column >= 0 {
			e.columns[field] = column
		}
	}
	meeting := e.field("meeting")
	if e.has(e.field("attended")) && e.header[e.columns[meeting]] != "meeting" { // a date beside totals is not a meeting
		delete(e.columns, meeting)
	}
	e.chooseColumns()
}

// chooseColumns picks the columns whose values the draft will need, and those that can date a term.
func (e *export) chooseColumns() {
	e.tallied = slices.Repeat([]bool{e.feed == student.Enrolment}, len(e.header)) // any of enrolment's may be an attribute
	for _, field := range e.fields.All {
		column, found := e.columns[field]
		switch fieldType := e.fields.Spec(field).Type; {
		case !found:
		case field == student.FieldTerm, fieldType == student.TypeWord, fieldType == student.TypeGrade:
			e.tallied[column] = true
		case fieldType == student.TypeMeeting, fieldType == student.TypeDate:
			e.dateColumns = append(e.dateColumns, column)
		}
	}
	if column, found := e.columns[student.FieldTime]; found {
		e.dateColumns = append(e.dateColumns, column)
	}
}

func (e *export) note(cells [][]byte, dates *source.DateReader) {
	for column, cell := range cells {
		if e.tallied[column] {
			e.values[column].add(bytes.TrimSpace(cell))
		}
	}
	if !e.has(student.FieldTerm) {
		return
	}
	term := bytes.TrimSpace(cells[e.columns[student.FieldTerm]])
	for _, column := range e.dateColumns {
		date, ok := dates.Read(bytes.TrimSpace(cells[column]))
		if !ok {
			continue
		}
		if first, seen := e.firstDates[string(term)]; !seen && len(e.firstDates) < maxTerms || seen && date.Before(first) {
			e.firstDates[string(term)] = date
		}
		return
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
