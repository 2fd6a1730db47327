package starter

import (
	"slices"

	"termrisk/dataset"
	"termrisk/student"
)

// source is how the draft reads one table as one feed.
type source struct {
	feed          student.Feed
	table         *table
	about         string // a comment, where the feed's name does not say enough
	where, unless []condition
	key           *column // tells apart two rows for one course
	fields        []*field
	attributes    []attribute
	// isExits is set if it only says how students ended, and not who was there.
	isExits bool
}

type condition struct {
	column *column
	values []string
}

// field gives the field of some name, or nil.
func (s *source) field(name string) *field {
	if i := slices.IndexFunc(s.fields, func(f *field) bool { return f.name == name }); i >= 0 {
		return s.fields[i]
	}
	return nil
}

// column gives the column that a field comes from, or an empty one.
func (s *source) column(name string) *column {
	if f := s.field(name); f != nil && len(f.columns) > 0 {
		return f.columns[0]
	}
	return &column{}
}

func (s *source) add(f *field) { s.fields = append(s.fields, f) }

func (s *source) remove(name string) {
	s.fields = slices.DeleteFunc(s.fields, func(f *field) bool { return f.name == name })
}

func (s *source) reads(c *column) bool {
	return slices.ContainsFunc(s.fields, func(f *field) bool { return slices.Contains(f.columns, c) })
}

// isNative reports whether the file would be read the same with no source.
func (s *source) isNative() bool {
	feed, isNamed := dataset.NativeFeed(s.table.file)
	isPlain := s.table.sheet == "" && s.key == nil && len(s.where)+len(s.unless) == 0
	return isNamed && feed == s.feed && isPlain && !slices.ContainsFunc(s.fields, func(f *field) bool { return !f.isNative() })
}

func (s *source) write(p *page) {
	if s.about != "" {
		p.line("  # %s", s.about)
	}
	p.line("  - feed: %s", s.feed)
	p.line("    file: %s", scalar(s.table.file))
	if s.table.sheet != "" {
		p.line("    sheet: %s", scalar(s.table.sheet))
	}
	writeFilter(p, "where", s.where)
	writeFilter(p, "unless", s.unless)
	if s.key != nil {
		p.line("    key: %s", scalar(s.key.name))
	}
	p.line("    fields:")
	for _, f := range s.fields {
		f.write(p)
	}
	for _, a := range s.attributes {
		a.writeField(p)
	}
}

func writeFilter(p *page, key string, conditions []condition) {
	if len(conditions) > 0 {
		p.line("    %s:", key)
	}
	for _, c := range conditions {
		p.line("      %s: %s", scalar(c.column.name), scalarOrList(c.values))
	}
}

// words lists what the source's status can be. A code that is yet to be settled gives "".
func (s *source) words() (words []string) {
	status := s.field("status")
	switch {
	case status == nil:
		return nil
	case status.spec == nil:
		return []string{status.value}
	}
	for _, code := range status.columns[0].values {
		words = append(words, status.word(code))
	}
	return words
}

func (s *source) isRoster() bool { return s.feed == student.Enrolment && !s.isExits }
