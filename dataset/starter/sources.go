package starter

import (
	"slices"
	"strings"

	"termrisk/dataset"
	"termrisk/internal/tabular"
	"termrisk/student"
)

// needsWordTable reports whether a field of fixed words has other values in the file.
func (e *export) needsWordTable(field student.Field) bool {
	spec := e.fields.Spec(field)
	isCode := func(value string) bool { return !strings.EqualFold(guessWord(spec, value), value) }
	return spec.Type == student.TypeWord && slices.ContainsFunc(e.valuesOf(field), isCode)
}

// isNative reports whether the file needs no source.
func (e *export) isNative() bool {
	for field, column := range e.columns {
		if tabular.Fold(e.header[column]) != tabular.Fold(e.fields.Name(field)) {
			return false
		}
	}
	feed, named := dataset.NativeFeed(e.name)
	return named && feed == e.feed && e.feed.Lacking(e.has) == student.NoField && !slices.ContainsFunc(e.fields.All, e.needsWordTable)
}

func (d *draft) sources() {
	started := false
	for _, e := range d.exports {
		if e.isNative() && len(d.of(e.feed)) == 1 {
			continue
		}
		if !started {
			d.line("")
			d.line("# Each field is matched to a column by its name alone: look them over. Add topic to read the same from Kafka.")
			d.line("sources:")
			started = true
		}
		d.source(e)
	}
}

func (d *draft) source(e *export) {
	d.line("  - feed: %s", e.feed)
	d.line("    file: %s", scalar(e.name))
	d.line("    fields:")
	column := func(field student.Field) string { return scalar(e.header[e.columns[field]]) }
	for _, field := range e.fields.All {
		switch name := e.fields.Name(field); {
		case !e.has(field):
		case e.needsWordTable(field):
			d.wordTable(e, field, column(field))
		case field == student.FieldTime:
			d.line("      time: %s   # when the fact was recorded; remove this if it is the day of the export", column(field))
		default:
			d.line("      %s: %s", name, column(field))
		}
	}
	noted := map[student.Field]bool{}
	has := func(field student.Field) bool { return e.has(field) || noted[field] }
	for field := e.feed.Lacking(has); field != student.NoField; field = e.feed.Lacking(has) {
		noted[field] = true
		switch {
		case field == student.FieldTerm && e.has(e.field("meeting")):
			d.line("      term: {from: %s, by_date: true}", column(e.field("meeting")))
		case field == e.field("status") && e.feed == student.Enrolment:
			d.line("      # status: {value: enrolled}   # TODO: use this if every row is an enrolled student, or name the column")
		default:
			d.line("      # %s:   # TODO: name the column, from %.200s", e.fields.Name(field), strings.Join(e.header, ", "))
		}
	}
	columns, attributes := e.extras()
	for i, a := range attributes {
		d.line("      # %s: %s   # if declared under attributes", a.Name, scalar(e.header[columns[i]]))
	}
}

func (d *draft) wordTable(e *export, field student.Field, column string) {
	spec := e.fields.Spec(field)
	d.line("      %s:", spec.Name)
	d.line("        from: %s", column)
	d.line("        values:")
	codes := e.valuesOf(field)
	for _, code := range codes[:min(len(codes), 50)] {
		if word := guessWord(spec, code); word != "" {
			d.line("          %s: %s", scalar(code), word)
		} else {
			d.line("          # %s:   # TODO: one of %s", scalar(code), strings.Join(spec.Words[1:], ", "))
		}
	}
}
