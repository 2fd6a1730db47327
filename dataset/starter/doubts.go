package starter

import (
	"fmt"
	"slices"

	"termrisk/student"
)

const wideAdvice = "It seems to have columns for each term, such as %s, which need a source with each_term: see \"Wide rows\" in docs/sources.md."

// doubt asks about whatever the sources leave unread. The PDP's columns are all known.
func (d *draft) doubt() {
	for _, t := range d.unread {
		d.ask("%s is not read: %s", t, whyUnread(t))
	}
	for _, s := range d.sources {
		if !isPDP(s.table) {
			d.doubtRivals(s)
			d.doubtUnreadColumns(s)
			d.doubtTerm(s)
		}
	}
	d.doubtOutcomes()
}

// whyUnread says what a table lacks to be a source.
func whyUnread(t *table) string {
	why := "its columns fit no feed. They are " + some(t.columns) + "."
	switch {
	case !t.hasStudents():
		why = "no column seems to be a student's id. They are " + some(t.columns) + "."
	case !t.hasTerm():
		why = "it has several rows for a student, and no term. If another table gives the term of each row, " +
			"write a source whose term has a lookup: see \"Fields\" in docs/sources.md."
	}
	if wide := t.perTermColumns(); len(wide) > 0 {
		why += " " + fmt.Sprintf(wideAdvice, wide[0].name)
	}
	return why
}

// unreadColumns lists the columns of a table that pass a test, and that have values which no source reads.
func (d *draft) unreadColumns(t *table, passes func(*column) bool) []*column {
	return t.filter(func(c *column) bool {
		isRead := slices.ContainsFunc(d.sources, func(s *source) bool { return s.reads(c) })
		return !isRead && len(c.values) > 0 && passes(c)
	})
}

// doubtRivals asks where another column could as well have given a field.
func (d *draft) doubtRivals(s *source) {
	for _, f := range s.fields {
		if f.spec == nil || !slices.Contains([]string{"grade", "credits", "status", "outstanding"}, f.name) {
			continue
		}
		isRival := func(c *column) bool { return c.isCalled(f.spec.Columns) || f.name == "grade" && holdsGrades(c) }
		if rivals := d.unreadColumns(s.table, isRival); len(rivals) > 0 {
			d.ask("%s is taken from %s in %s, which also has %s. Check which is right.", f.name, f.columns[0].name, s.table, some(rivals))
		}
	}
}

// doubtUnreadColumns asks about those that would change the numbers.
func (d *draft) doubtUnreadColumns(s *source) {
	askAbout := func(passes func(*column) bool, advice string) {
		if columns := d.unreadColumns(s.table, passes); len(columns) > 0 {
			d.ask("nothing reads %s in %s. %s", some(columns), s.table, advice)
		}
	}
	isWeighty := func(c *column) bool { return c.mentions(weightyWords[s.feed]) }
	if s.feed == student.Enrolment || s.feed == student.Students {
		askAbout(isWeighty, "If that says who withdrew, transferred or graduated, and in which term, add a source of enrolment with that status.")
	} else {
		askAbout(isWeighty, "If that changes what a row means, or whether it counts, add it to the source under fields, where or unless.")
	}
	if s.isRoster() || s.feed == student.Grades {
		askAbout(func(c *column) bool { return c.mentions(sessionWords) && len(c.values) > 1 },
			`If that is a part of the term with its own statuses or grades, add it to term: see "Sessions" in docs/rows.md.`)
	}
	if s.feed == student.Grades && s.field("credits") == nil {
		askAbout(func(c *column) bool { return c.all(isNumber) }, "If that is the course's credits, name it as credits, or all courses will count alike.")
	}
	if wide := s.table.perTermColumns(); len(wide) > 0 && (s.feed == student.Students || s.isRoster()) {
		d.ask("%s is read only in part. "+wideAdvice, s.table, wide[0].name)
	}
}

// doubtTerm asks about a term from one column that is only a year or only a season, which would fold terms together.
func (d *draft) doubtTerm(s *source) {
	f := s.field("term")
	if f == nil || f.spec == nil || len(f.columns) != 1 {
		return
	}
	term := f.columns[0]
	years := d.unreadColumns(s.table, func(c *column) bool { return c.mentions("year yr") && c.all(hasYear) })
	switch {
	case term.isCalled(yearNames) || term.all(isAcademicYear):
		d.ask("each year of %s in %s is taken for one term. If another column has the part of the year, add it to term.", term.name, s.table)
	case term.share(hasYear) >= 0.5:
	case len(years) > 0:
		f.note = fmt.Sprintf("TODO: %s has no year. Give it alone, or after the column of its year, as %s", term.name, list([]string{years[0].name, term.name}))
		f.columns, f.spec = nil, nil
	default:
		d.ask("%s in %s has no year. Check that each of its values is one term, and not one of every year.", term.name, s.table)
	}
}

// doubtOutcomes asks for the records without which the outcomes would be wrong.
func (d *draft) doubtOutcomes() {
	var words []string
	for _, s := range d.of(student.Enrolment) {
		words = append(words, s.words()...)
	}
	switch {
	case len(d.rosters()) == 0:
		d.ask("no table says who was enrolled in each term, so there are no rows to score. Add one, with a student's id, a term and a status.")
	case !slices.Contains(words, "graduated") && !slices.Contains(words, ""):
		d.ask("no record says that a student graduated, so every graduate would count as having left. Add a list of degrees, " +
			"with a student's id and a graduation term, and run init again. If nobody ever graduates, set graduates: false.")
	}
}
