package starter

import (
	"fmt"
	"slices"
	"time"
)

func (d *draft) writeTerms(p *page) {
	p.line("")
	p.line("# TODO: check the order of the terms, and give each its first day of classes. A date below is only taken from")
	p.line("# that term's records. Mark a term that students may skip without leaving as optional: true.")
	p.line("terms:")
	terms := d.terms
	if len(terms) == 0 {
		terms = []*term{{id: "2024-FA"}}
	}
	for i, t := range terms {
		starts := "YYYY-MM-DD"
		if p.isTrial && d.lacksDates() {
			starts = time.Date(2000, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		} else if !t.starts().IsZero() {
			starts = t.starts().Format(time.DateOnly)
		}
		keys, note := "", ""
		if t.optional {
			keys += ", optional: true"
			note = fmt.Sprintf("   # enrolment records: %d", t.enrolled)
		}
		if len(t.sessions) > 0 {
			keys += ", sessions: " + list(t.sessions)
			note = "   # TODO: check that these are parts of this one term"
		}
		if d.isHole(i) {
			note = "   # TODO: nobody is enrolled, so all would count as leaving. Add its records, or mark it optional"
		}
		p.line("  - {id: %s, starts: %s%s}%s", scalar(t.id), starts, keys, note)
	}
}

func (d *draft) lacksDates() bool {
	return len(d.terms) == 0 || slices.ContainsFunc(d.terms, func(t *term) bool { return t.starts().IsZero() })
}

// isHole reports whether a required term has no enrolment, between terms that have.
func (d *draft) isHole(i int) bool {
	isUsed := func(t *term) bool { return t.enrolled > 0 }
	return i < len(d.terms) && !d.terms[i].optional && !isUsed(d.terms[i]) &&
		slices.ContainsFunc(d.terms[:i], isUsed) && slices.ContainsFunc(d.terms[i:], isUsed)
}
