package starter

import (
	"slices"
	"strings"

	"termrisk/dataset"
	"termrisk/events"
	"termrisk/internal/tabular"
	"termrisk/student"
)

func (e *export) needsStatusTable() bool {
	return slices.ContainsFunc(e.valuesOf(events.Status), func(code string) bool { return !strings.EqualFold(guessStatus(e.feed, code), code) })
}

// isNative reports whether the file needs no source.
func (e *export) isNative() bool {
	for field, column := range e.columns {
		if tabular.Fold(e.header[column]) != tabular.Fold(e.fields.Name(field)) {
			return false
		}
	}
	feed, named := dataset.NativeFeed(e.name)
	return named && feed == e.feed && e.fields.Lacking(e.has) == events.NoField && !e.needsStatusTable()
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
	column := func(field events.Field) string { return scalar(e.header[e.columns[field]]) }
	for _, field := range e.fields.All {
		switch name := e.fields.Name(field); {
		case !e.has(field):
		case field == events.Status && e.needsStatusTable():
			d.statusTable(e, column(field))
		case field == events.Time:
			d.line("      time: %s   # when the fact was recorded; remove this if it is the day of the export", column(field))
		default:
			d.line("      %s: %s", name, column(field))
		}
	}
	noted := map[events.Field]bool{}
	has := func(field events.Field) bool { return e.has(field) || noted[field] }
	for field := e.fields.Lacking(has); field != events.NoField; field = e.fields.Lacking(has) {
		switch noted[field] = true; {
		case field == events.Term && e.has(events.Meeting):
			d.line("      term: {from: %s, by_date: true}", column(events.Meeting))
		case field == events.Status && e.feed == student.Enrolment:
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

func (d *draft) statusTable(e *export, column string) {
	words := student.StatusWords
	if e.feed == student.Attendance {
		words = student.MarkWords
	}
	d.line("      status:")
	d.line("        from: %s", column)
	d.line("        values:")
	codes := e.valuesOf(events.Status)
	for _, code := range codes[:min(len(codes), 50)] {
		if status := guessStatus(e.feed, code); status != "" {
			d.line("          %s: %s", scalar(code), status)
		} else {
			d.line("          # %s:   # TODO: one of %s", scalar(code), strings.Join(words[1:], ", "))
		}
	}
}
