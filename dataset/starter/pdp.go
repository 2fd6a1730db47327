package starter

import (
	"slices"
	"strings"

	"termrisk/config"
	"termrisk/student"
)

// This file knows the layout of the National Student Clearinghouse's Postsecondary Data Partnership (PDP):
// the cohort and course files that a college submits, and the analysis-ready ones that it gets back.

// Columns of the analysis-ready cohort file. Each counts years from the start of the cohort's term, and is 0 for never.
const (
	pdpCredentialYears = "years_to_bachelors_at_cohort_inst years_to_associates_or_certificate_at_cohort_inst " +
		"first_year_to_bachelors_at_cohort_inst first_year_to_associates_or_certificate_at_cohort_inst"
	pdpElsewhereYears = "years_of_last_enrollment_at_other_institution year_of_last_enrollment_at_other_institution"
)

var pdpNever = []string{"", "0", "0.0", "NA"}

// pdpLetters are the grades that are not a number from 0 to 4.
var pdpLetters = []struct{ mark, rule, meaning string }{
	{"P", "{pass: true}", "pass"},
	{"F", "{pass: false}", "fail, in a course without points; write 0 if it should count in the GPA"},
	{"W", "{pass: false}", "withdrew"},
	{"I", "{attempted: false}", "incomplete"},
	{"A", "{attempted: false}", "audit"},
	{"M", "{attempted: false}", "missing"},
	{"O", "{attempted: false}", "other"},
}

func isPDP(t *table) bool {
	return t.hasStudents() && len(t.pdpCohort()) == 2 && (t.isPDPCourses() || t.named("ch1 institution_id "+pdpCredentialYears) != nil)
}

func (t *table) isPDPCourses() bool { return t.named("course_prefix") != nil && t.fits(student.Grades) }

// pdpCohort gives the columns of a student's first term.
func (t *table) pdpCohort() []*column {
	return slices.Concat(only(t.named("cohort")), only(t.named("cohort_term")))
}

func pdpSources(t *table) (sources []*source) {
	switch {
	case t.isPDPCourses():
		sources = []*source{pdpGrades(t)}
	case t.named("academic_year") == nil: // which the file of financial aid has
		sources = append(pdpExits(t), pdpStudents(t))
	}
	return sources
}

// skipPDPTrailer passes over the last line of a submitted file, which counts its records.
func skipPDPTrailer(s *source) {
	if kind := s.table.named("ch1"); kind != nil {
		s.unless = append(s.unless, condition{kind, []string{"T1"}})
	}
}

func pdpGrades(t *table) *source {
	s := newSource(t, student.Grades)
	s.key = t.named(sectionNames)
	return s
}

// pdpStudents reads only what is known on entry. Most other columns tell how the student went on.
func pdpStudents(t *table) *source {
	s := newSource(t, student.Students)
	s.attributes = slices.DeleteFunc(s.attributes, func(a attribute) bool { return !a.isDeclared })
	return s
}

// pdpExits gives a source for each column that says that some student earned a credential, or went elsewhere.
func pdpExits(t *table) (sources []*source) {
	isUsed := func(years *column) bool {
		return years != nil && slices.ContainsFunc(years.values, func(value string) bool { return !slices.Contains(pdpNever, value) })
	}
	var noCredential []condition
	for _, years := range t.filter(func(c *column) bool { return c.isCalled(pdpCredentialYears) && isUsed(c) }) {
		degrees := pdpExit(t, years, "graduated")
		degrees.about = "An exit is known only to the year, so it goes in the term after. Its early time lets a course in that term outrank it."
		sources = append(sources, degrees)
		noCredential = append(noCredential, condition{years, pdpNever})
	}
	if years := t.named(pdpElsewhereYears); isUsed(years) {
		transfers := pdpExit(t, years, "transferred")
		transfers.about = "Whoever enrolled elsewhere, with no credential from here, has transferred."
		transfers.where = noCredential
		sources = append(sources, transfers)
	}
	return sources
}

func pdpExit(t *table, years *column, status string) *source {
	s := newEnrolment(t, &field{name: "term", columns: t.pdpCohort(), keys: "years_later: " + scalar(years.name)}, status)
	s.isExits = true
	s.unless = []condition{{years, pdpNever}}
	s.add(&field{name: "time", value: "1990-01-01"})
	return s
}

// pdpEntrants gives a source that numbers the entrants of the data's first term, who could otherwise be
// seniors. It is nil for a file that cannot have any.
func pdpEntrants(roster *source, first *term) *source {
	at := strings.LastIndex(first.id, config.Joiner)
	term := roster.field("term")
	if at < 0 || len(term.columns) != 2 {
		return nil
	}
	s := newEnrolment(roster.table, term, "enrolled")
	s.about = "These entered in the first term of the files."
	s.add(&field{name: "term_index", value: "1"})
	for i, c := range slices.Concat(roster.table.pdpCohort(), term.columns) {
		part := []string{first.id[:at], first.id[at+1:]}[i%2]
		if !slices.ContainsFunc(c.values, func(value string) bool { return strings.EqualFold(value, part) }) {
			return nil
		}
		s.where = append(s.where, condition{c, []string{part}})
	}
	return s
}

// arePDPCodes is false for a college that left its own letters in the file, where an A is no audit.
func (m marks) arePDPCodes() bool {
	isOwn := func(mark string) bool { return letterGrade.MatchString(mark) && mark != "A" && mark != "F" }
	return len(m.numbers) > 0 && slices.Max(m.numbers) <= 4 && !slices.ContainsFunc(m.letters, isOwn)
}

func writePDPScale(p *page, m marks) {
	p.line("  numeric: {min: 0, max: 4, pass: 1}")
	p.line("  letters:")
	for _, letter := range pdpLetters {
		p.line("    %s: %-18s   # %s", letter.mark, letter.rule, letter.meaning)
		m.letters = slices.DeleteFunc(m.letters, func(mark string) bool { return mark == letter.mark })
	}
	writeUnknownMarks(p, m.letters)
}

// completePDP adds what the PDP's files need beyond their own columns.
func (d *draft) completePDP() {
	for _, s := range d.sources {
		if isPDP(s.table) {
			skipPDPTrailer(s)
		}
	}
	first := d.firstTerm()
	for _, roster := range d.rosters() {
		if first < 0 || !isPDP(roster.table) {
			continue
		}
		if entrants := pdpEntrants(roster, d.terms[first]); entrants != nil {
			entrants.unless = roster.unless
			d.sources = slices.Insert(d.sources, slices.Index(d.sources, roster)+1, entrants)
		}
	}
}
