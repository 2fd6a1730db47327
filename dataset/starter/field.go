package starter

import (
	"strings"

	"termrisk/internal/tabular"
	"termrisk/student"
)

// field says where a value is found: in columns, or in the configuration itself. With neither it is a gap.
type field struct {
	name    string
	spec    *student.FieldSpec // for one that was found among the columns
	columns []*column
	value   string
	keys    string // beside from, such as byDate
	// spellings are pairs of a term as the table spells it, and as the calendar does.
	spellings [][2]string
	note      string
	// isUnsure keeps the guess in a comment, and the configuration from loading until someone has decided.
	isUnsure bool
	// isOfCourse is set for a status beside a course, where "completed" need not mean a degree.
	isOfCourse bool
}

const byDate = "by_date: true"

func (f *field) isGap() bool { return len(f.columns) == 0 && f.value == "" }

func (f *field) isByDate() bool { return f.keys == byDate }

// respell has a term's field give the calendar's id for the table's.
func (f *field) respell(from, to string) {
	switch {
	case strings.EqualFold(from, to):
	case f.value != "":
		f.value = to
	default:
		f.spellings = append(f.spellings, [2]string{from, to})
	}
}

// word gives the word that a code stands for, or "".
func (f *field) word(code string) string {
	word := guessWord(f.spec, code)
	if f.isOfCourse && word == "graduated" && !strings.EqualFold(code, word) {
		return ""
	}
	return word
}

// hasCodes reports whether a field of fixed words has other values in the file.
func (f *field) hasCodes() bool {
	isWord := func(value string) bool { return strings.EqualFold(guessWord(f.spec, value), value) }
	return f.spec != nil && f.spec.Type == student.TypeWord && len(f.columns[0].values) > 0 && !f.columns[0].all(isWord)
}

func (f *field) isNative() bool {
	return len(f.columns) == 1 && tabular.Fold(f.columns[0].name) == tabular.Fold(f.name) && f.keys == "" && f.spellings == nil && !f.hasCodes()
}

func (f *field) write(p *page) {
	from := scalarOrList(namesOf(f.columns))
	note := ""
	if f.note != "" {
		note = "   # " + f.note
	}
	switch {
	case f.isGap() && p.isTrial:
	case f.isGap():
		p.line("      %s:%s", f.name, note) // which does not load
	case f.isUnsure && !p.isTrial:
		p.line("      # %s: {value: %s}%s", f.name, scalar(f.value), note)
	case f.value != "":
		p.line("      %s: {value: %s}%s", f.name, scalar(f.value), note)
	case f.spellings != nil:
		f.writeSpellings(p, from)
	case f.keys != "":
		p.line("      %s: {from: %s, %s}%s", f.name, from, f.keys, note)
	case f.hasCodes():
		f.writeCodes(p)
	default:
		p.line("      %s: %s%s", f.name, from, note)
	}
}

func (f *field) writeSpellings(p *page, from string) {
	p.line("      %s:", f.name)
	p.line("        from: %s", from)
	if f.keys != "" {
		p.line("        %s", f.keys)
	}
	p.line("        pass_through: true")
	p.line("        values:")
	for _, pair := range f.spellings {
		p.line("          %s: %s", scalar(pair[0]), scalar(pair[1]))
	}
}

func (f *field) writeCodes(p *page) {
	p.line("      %s:", f.name)
	p.line("        from: %s", scalar(f.columns[0].name))
	p.line("        values:")
	for _, code := range f.columns[0].values {
		if word := f.word(code); word != "" {
			p.line("          %s: %s", scalar(code), word)
		} else {
			p.line("          # %s:   # TODO: one of %s", scalar(code), strings.Join(f.spec.Words[1:], ", "))
		}
	}
}
