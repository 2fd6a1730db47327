package starter

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/student"
)

const maxTerms = 2000

type term struct {
	id       string
	first    time.Time
	enrolled int
}

func (d *draft) findTerms() (terms []term) {
	// Classes, then registration, say most about when a term starts.
	best := []student.Feed{student.Attendance, student.Enrolment, student.Fees, student.Grades}
	for _, feed := range append(best, unlistedFeeds(best)...) {
		for _, e := range d.of(feed) {
			for _, id := range e.valuesOf(student.FieldTerm) {
				i := slices.IndexFunc(terms, func(t term) bool { return strings.EqualFold(t.id, id) })
				if i < 0 {
					i = len(terms)
					terms = append(terms, term{id: id})
				}
				terms[i].first = cmp.Or(terms[i].first, e.firstDates[id])
				if feed == student.Enrolment {
					terms[i].enrolled += *e.values[e.columns[student.FieldTerm]].counts[id]
				}
			}
		}
	}
	never := time.Date(student.LastYear, 1, 1, 0, 0, 0, 0, time.UTC)
	slices.SortStableFunc(terms, func(a, b term) int {
		return cmp.Or(cmp.Or(a.first, never).Compare(cmp.Or(b.first, never)), strings.Compare(a.id, b.id))
	})
	return terms
}

func (d *draft) of(feed student.Feed) []*export {
	return slices.DeleteFunc(slices.Clone(d.exports), func(e *export) bool { return e.feed != feed })
}

func (d *draft) terms() {
	d.line("")
	d.line("# TODO: put the terms in order, each with its first day of classes. A date below is only the earliest")
	d.line("# in that term's records. Mark a term that students may skip without leaving as optional: true.")
	d.line("terms:")
	terms := d.findTerms()
	for i, t := range terms {
		starts := "YYYY-MM-DD"
		if !t.first.IsZero() {
			starts = t.first.Format(time.DateOnly)
		}
		if i > 0 && i+1 < len(terms) && dataset.SeemsOptional(terms[i-1].enrolled, t.enrolled, terms[i+1].enrolled) {
			d.line("  - {id: %s, starts: %s, optional: true}   # only %d enrolment records", scalar(t.id), starts, t.enrolled)
		} else {
			d.line("  - {id: %s, starts: %s}", scalar(t.id), starts)
		}
	}
	if len(terms) == 0 {
		d.line("  - {id: 2024-FA, starts: YYYY-MM-DD}")
	}
}

func (d *draft) grades() {
	low := math.Inf(1)
	high := math.Inf(-1)
	scale := student.Scale{Letters: student.USLetters()}
	var unknown []string
	for _, e := range d.of(student.Grades) {
		for _, mark := range e.valuesOf(e.field("grade")) {
			if x, ok := student.ParseNumber(strings.NewReplacer(",", ".", "%", "").Replace(mark)); ok {
				low, high = min(low, x), max(high, x)
			} else if _, err := scale.Read(mark); err != nil {
				unknown = append(unknown, mark)
				scale.Letters[strings.ToUpper(mark)] = student.Grade{}
			}
		}
	}
	if len(d.of(student.Grades)) == 0 {
		return
	}
	d.line("")
	d.line("grades:")
	if low <= high {
		d.line("  # TODO: declare the scale of the numbers, which run from %g to %g here. If the lowest is the best, add best: low.", low, high)
		d.line("  # numeric: {min: , max: , pass: }")
		d.line("  # preset: uk   # or take one of %s", strings.Join(student.PresetNames, ", "))
	} else {
		d.line("  preset: us   # one of %s", strings.Join(student.PresetNames, ", "))
	}
	if len(unknown) > 0 {
		d.line("  letters:     # added to the preset, if there is one")
		d.line("    # TODO: give each its points, or {pass: true}, {pass: false} or {attempted: false}.")
		for _, mark := range unknown[:min(len(unknown), 50)] {
			d.line("    # %s:", scalar(mark))
		}
	}
	d.line("  retakes: all   # or latest, or best: which attempts at a course count in cumulative_gpa")
}

func (d *draft) attendance() {
	seen := map[string]bool{}
	for _, e := range d.of(student.Attendance) {
		status := e.field("status")
		for _, code := range e.valuesOf(status) {
			seen[guessWord(e.fields.Spec(status), code)] = true
		}
	}
	if seen[""] || seen["present"] == seen["absent"] {
		return
	}
	kind, lacking := student.AbsencesOnly, "present"
	if seen["present"] {
		kind, lacking = student.PresencesOnly, "absent"
	}
	d.line("")
	d.line("attendance:")
	d.line("  records: %s   # no row says %s", kind, lacking)
	d.line("  # TODO: give a student's meetings in a term, here or as scheduled on the enrolment.")
	d.line("  # scheduled: 140")
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// extras lists the enrolment's other columns that could be attributes, with the name and type of each.
func (e *export) extras() (columns []int, attributes []student.Attribute) {
	const maxCategories = 30
	for column, title := range e.header {
		values := &e.values[column]
		name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(title), "_"), "_")
		taken := slices.ContainsFunc(e.fields.All, func(field student.Field) bool { return e.has(field) && e.columns[field] == column })
		if e.feed != student.Enrolment || taken || len(values.order) == 0 || !config.IsAttributeName(name) {
			continue
		}
		for _, valueType := range []student.ValueType{student.Boolean, student.Number, student.Category} {
			a := student.Attribute{Name: name, Type: valueType}
			fits := !slices.ContainsFunc(values.order, func(value string) bool {
				_, ok := a.Read(strings.Replace(value, ",", ".", 1))
				return !ok
			})
			repeats := slices.ContainsFunc(values.order, func(value string) bool { return *values.counts[value] > 1 })
			if valueType == student.Boolean && len(values.order) == 1 {
				continue // an F may as well be for female
			}
			if fits && (valueType != student.Category || repeats && len(values.order) <= maxCategories) {
				columns, attributes = append(columns, column), append(attributes, a)
				break
			}
		}
	}
	return columns, attributes
}

func (d *draft) attributes() {
	var listed []string
	for _, e := range d.exports {
		_, attributes := e.extras()
		for _, a := range attributes {
			if len(listed) == 0 {
				d.line("")
				d.line("# Other enrolment columns are dropped unless declared. Give one a domain (academic, economic or social)")
				d.line("# to model it; with audit_only it is in fairness tables alone.")
				d.line("attributes:")
			}
			if !slices.Contains(listed, a.Name) {
				listed = append(listed, a.Name)
				d.line("  # %s: {type: %s, audit_only: true}", a.Name, a.Type)
			}
		}
	}
}
