package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/internal/tabular"
	"termrisk/student"
)

// File is an open file of a source. Its readers can work side by side.
type File struct {
	*tabular.File
	mapping *mapping
	options tabular.Options
	columns []int // by input; -1 where the file has none
	locale  *locale
	terms   []*File // of wide rows, which have neither columns nor a locale of their own
}

// OpenFile opens one of a source's files, and finds the columns that its mapping needs.
func OpenFile(cfg *config.Config, s *config.Source, path string) (*File, error) {
	f := &File{mapping: newMapping(cfg, s), options: tabular.Options{Sheet: s.Sheet, Encoding: s.Files.Encoding}}
	for i := range s.EachTerm {
		f.terms = append(f.terms, &File{mapping: newMapping(cfg, &s.EachTerm[i])})
	}
	f.options.Enough = f.parts()[0].mapping.findsRecordsIn
	for _, part := range f.parts() {
		for _, in := range part.mapping.inputs {
			f.options.Wanted = append(f.options.Wanted, in.path)
		}
	}
	var err error
	if f.File, err = tabular.Open(path, f.options); err != nil {
		return nil, err
	}
	for _, part := range f.parts() {
		part.File, part.options = f.File, f.options
		part.chooseLocale()
		if err := part.findColumns(); err != nil {
			f.Close()
			return nil, err
		}
	}
	return f, nil
}

func (f *File) chooseLocale() {
	f.locale = newLocale(f.mapping.Files)
	f.locale.serialDates = !f.IsJSON()
	f.locale.search = f.search
	f.locale.inWorkbook = f.Format == tabular.Workbook
	if f.locale.inWorkbook || f.Format == tabular.CSV && f.Separator != ',' {
		f.locale.pointMayGroup = true
	}
	if f.Format == tabular.CSV && f.Separator == ';' {
		f.locale.usualMark = config.AnyMark // spreadsheets separate so just where the comma is the decimal mark
	}
}

// findsRecordsIn reports whether a sheet has the columns without which no row could give a fact.
func (m *mapping) findsRecordsIn(sheet *tabular.Layout) bool {
	lacks := func(path string) bool { return !sheet.Has(path) && path != config.LinePath }
	has := func(field student.Field) bool {
		return slices.ContainsFunc(m.rules, func(r rule) bool {
			if r.First {
				return r.Field == field && slices.ContainsFunc(r.From, sheet.Has)
			}
			return r.Field == field && !slices.ContainsFunc(r.From, lacks)
		})
	}
	return m.Feed.Lacking(has) == student.NoField
}

func (f *File) findColumns() error {
	if f.IsJSON() {
		return nil
	}
	m := f.mapping
	for _, in := range m.inputs {
		column, err := f.Column(in.path)
		if err != nil {
			return err
		}
		f.columns = append(f.columns, column)
	}
	needed := slices.Clone(m.key) // inputs
	for _, c := range m.conditions {
		needed = append(needed, c.input)
	}
	present := func(input int) bool { return f.columns[input] >= 0 }
	for _, r := range m.rules {
		if m.Fields != nil && (!r.First || !slices.ContainsFunc(r.from, present)) {
			needed = append(needed, r.from...)
		}
		if r.YearsLater != "" {
			needed = append(needed, r.years)
		}
	}
	if m.Fields == nil { // the rules have one input each, and a retraction needs few of them
		fields := events.NewFields(m.Feed, m.config.Rules.Attributes)
		has := func(field student.Field) bool { return present(slices.Index(fields.All, field)) }
		if lacking := m.Feed.Lacking(has); lacking != student.NoField && (lacking == student.FieldStudentID || !has(student.FieldDeleted)) {
			needed = append(needed, slices.Index(fields.All, lacking))
		}
	}
	for _, input := range needed {
		if _, err := f.Require(m.inputs[input].path); err != nil && input != m.line {
			return err
		}
	}
	return f.checkRules()
}

// checkRules refuses a mapping that would run, and give wrong facts.
func (f *File) checkRules() error {
	m := f.mapping
	fields := events.NewFields(m.Feed, m.config.Rules.Attributes)
	for _, r := range m.rules {
		name := fields.Name(r.Field)
		columnsNameTerm := m.Label != "" && r.NthTerm == 0
		if len(f.Sheets) > 1 && r.Field == student.FieldTerm && len(r.From) == 0 && !columnsNameTerm {
			return fmt.Errorf("%s: the sheets %q and %q both have the columns, and the source gives one term; list each one to read under sources, with its sheet",
				f.Path, f.Sheets[0], f.Sheets[1])
		}
		if r.form != asNumber && r.form != asAmount || !r.plain || f.columns[r.from[0]] < 0 {
			continue
		}
		if found := f.Header[f.columns[r.from[0]]]; tabular.IsPercentage(found) && !tabular.IsPercentage(r.From[0]) {
			return fmt.Errorf("%s: the column %q holds percentages, and %s does not; if it is the one to read, name it in full under a source's fields",
				f.Place(f.HeaderLine), found, name)
		}
	}
	return nil
}

// Source is the source that reads the file.
func (f *File) Source() *config.Source { return f.mapping.Source }

// Columns describes where each field comes from, and lists the columns that are not read.
func (f *File) Columns() (used, unused []string) {
	fields := events.NewFields(f.mapping.Feed, f.mapping.config.Rules.Attributes)
	for _, r := range f.mapping.rules {
		name, from := fields.Name(r.Field), strings.Join(r.From, ", ")
		switch {
		case f.mapping.Fields == nil && (f.IsJSON() || f.columns[r.from[0]] < 0):
		case len(r.From) == 0:
			used = append(used, fmt.Sprintf("%s (always %s)", name, r.Constant))
		case name == from:
			used = append(used, name)
		default:
			used = append(used, fmt.Sprintf("%s (from %s)", name, from))
		}
	}
	for column, name := range f.Header {
		isRead := func(part *File) bool { return slices.Contains(part.columns, column) }
		if name != "" && !slices.ContainsFunc(f.parts(), isRead) {
			unused = append(unused, name)
		}
	}
	return used, unused
}

// RowReader reads a file's rows. It is not safe for concurrent use.
type RowReader struct {
	file     *File
	mapper   *mapper
	messages *messageReader // for JSON, where a row is a message
	message  kafkaio.Message
	arrival  events.Arrival
	reading  [1]Reading
	line     []byte

	terms    []*RowReader // of a wide row
	readings []Reading    // of all of them
}

// NewReader returns a reader that interns texts in names, and takes no time much after now.
func (f *File) NewReader(names *student.Names, now time.Time) *RowReader {
	if f.terms != nil {
		wide := &RowReader{}
		for _, term := range f.terms {
			wide.terms = append(wide.terms, term.NewReader(names, now))
		}
		return wide
	}
	r := &RowReader{file: f, mapper: f.mapping.newMapper(names, f.locale), arrival: events.Arrival{Time: now.UnixNano(), InFile: true}}
	r.reading[0] = r.mapper.Reading
	if f.IsJSON() {
		r.messages = &messageReader{mappers: []*mapper{r.mapper}, inFile: true}
	}
	return r
}

// Read gives a row's records, which are none if the filter skips it or it gives no fact. They are valid until the next call.
func (r *RowReader) Read(row tabular.Row) (readings []Reading, problem *events.Problem) {
	m := r.mapper
	switch {
	case r.terms != nil:
		return r.readTerms(row)
	case row.IsShort && r.skipsByFirstCell(row):
		return nil, nil
	case row.Fault != "":
		return nil, &events.Problem{Cause: student.Unreadable, What: row.Fault}
	case r.messages != nil:
		r.message = kafkaio.Message{Value: row.Cells[0], Time: r.arrival.Time}
		readings, err := r.messages.Read(context.Background(), &r.message) // with no registry, nothing waits or fails in passing
		problem, _ = errors.AsType[*events.Problem](err)
		return readings, problem
	}
	for input, column := range r.file.columns {
		if column >= 0 {
			m.values[input] = events.Trim(row.Cells[column])
		}
	}
	if m.line >= 0 {
		r.line = strconv.AppendInt(r.line[:0], int64(row.Line), 10)
		m.values[m.line] = r.line
	}
	if problem = m.failedCondition(m.values); problem != nil {
		return nil, problem
	}
	if !m.keeps(m.values, false) {
		return nil, nil
	}
	if problem = m.fill(false); problem == nil {
		r.reading[0].Facts, problem = m.facts(r.arrival, false)
		r.reading[0].Part = m.Part
	}
	switch {
	case problem == nil && len(r.reading[0].Facts) == 0:
		return nil, nil
	case problem == nil:
		return r.reading[:], nil
	case r.file.repeatsHeader(row):
		return nil, nil
	case problem.What == student.NotUTF8:
		problem.What += "; save the file as UTF-8, or set files.encoding (to windows-1252, say)"
	case problem.What != isTotals && slices.ContainsFunc(row.Cells, func(cell []byte) bool { return labelOf(cell) != otherWord }):
		problem.What += "; if this is a row of totals, remove it"
	}
	return nil, m.nameTerm(problem)
}

// skipsByFirstCell lets unless pass over a trailer with too few cells. No other cell of such a row is sure to be in its column.
func (r *RowReader) skipsByFirstCell(row tabular.Row) bool {
	return slices.ContainsFunc(r.mapper.conditions, func(c condition) bool {
		return !c.wanted && r.file.columns[c.input] == 0 && c.lists(events.Trim(row.Cells[0]))
	})
}

// repeatsHeader finds the header again, in files that were joined, a report with pages, or the
// second row of a header whose names are merged down.
func (f *File) repeatsHeader(row tabular.Row) bool {
	return !slices.ContainsFunc(f.columns, func(column int) bool {
		return column >= 0 && string(events.Trim(row.Cells[column])) != f.Header[column]
	})
}

var errSettled = errors.New("settled")

// search reads the file again for one field's values. The reading proper reports any fault.
func (f *File) search(field student.Field, settles func([]byte) bool) {
	again, err := tabular.Open(f.Path, f.options)
	if err != nil {
		return
	}
	defer again.Close()
	only := *f.mapping
	probe := *f
	done := false
	i := slices.IndexFunc(only.rules, func(r rule) bool { return r.Field == field })
	only.rules = []rule{only.rules[i]}
	only.rules[0].form = asText
	only.rules[0].plain = false
	only.rules[0].names = false
	only.rules[0].OutOf = ""
	probe.mapping = &only
	reader := probe.NewReader(student.NewNames(only.config.Rules), time.Time{})
	reader.mapper.watch = func(text []byte) { done = done || settles(text) }
	_ = again.Rows(func(row tabular.Row) error {
		_, _ = reader.Read(row)
		if done {
			return errSettled
		}
		return nil
	})
}
