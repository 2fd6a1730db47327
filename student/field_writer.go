package student

import (
	"strconv"
	"time"
)

// WriteFields passes set the fields, besides those that every record has, that would make the fact
// again. A retraction has only those that say what it takes back. An erasure, which no History
// returns, has no fields and must not be written.
func (f *Fact) WriteFields(names *Names, set func(field, value string)) {
	kind := &kinds[f.Kind]
	kind.write(fieldWriter{fields: feeds[kind.feed].fields, names: names, set: set, retraction: f.Code == Retracted}, *f)
}

// fieldWriter is what a kind's write function is written with. It is the inverse of RecordReader.
type fieldWriter struct {
	fields     []FieldSpec
	names      *Names
	set        func(field, value string)
	retraction bool
}

func (w fieldWriter) text(field Field, text string) {
	if spec := &w.fields[field]; spec.Identifies || !w.retraction {
		w.set(spec.Name, text)
	}
}

func (w fieldWriter) name(field Field, name Name) { w.text(field, w.names.Text(name)) }

func (w fieldWriter) word(field Field, code Code) {
	words := w.fields[field].Words
	w.text(field, words[min(int(code), len(words)-1)])
}

func (w fieldWriter) number(field Field, x float64) {
	w.text(field, strconv.FormatFloat(x, 'f', -1, 64))
}

// day writes a DayNumber as a date.
func (w fieldWriter) day(field Field, day float64) {
	w.text(field, time.Unix(int64(day)*24*60*60, 0).UTC().Format(time.DateOnly))
}
