package starter

import (
	"cmp"
	"slices"
	"strings"

	"termrisk/events"
	"termrisk/student"
)

// guessSources gives the sources that a table calls for by itself, which may be none.
func guessSources(t *table) (sources []*source) {
	if isPDP(t) {
		return pdpSources(t)
	}
	degrees := newDegrees(t)
	if degrees != nil && t.isTitled(strings.Fields(degreeFileWords)) {
		return []*source{degrees}
	}
	feed, isKnown := guessFeed(t)
	if isKnown {
		sources = append(sources, newSource(t, feed))
	}
	if isKnown && feed == student.Enrolment && t.fits(student.Grades) {
		sources = append(sources, newSource(t, student.Grades))
	}
	if degrees != nil {
		sources = append(sources, degrees)
	}
	return sources
}

// guessFeed goes by the columns, and lets the title choose among the feeds that fit them. Only a table
// that fits none is known by its title alone.
func guessFeed(t *table) (student.Feed, bool) {
	// Those whose signs are the commonest come last, as with attendance_marks.csv.
	feeds := []student.Feed{student.Attendance, student.Grades, student.Fees, student.Enrolment}
	for feed := range student.FeedCount {
		if !slices.Contains(feeds, feed) && feed != student.Students {
			feeds = append(feeds, feed)
		}
	}
	isTitled := func(feed student.Feed) bool { return t.isTitled(feed.FileWords()) }
	for _, test := range []func(student.Feed) bool{
		func(feed student.Feed) bool { return isTitled(feed) && t.fits(feed) },
		func(feed student.Feed) bool { return t.hasStudents() && t.fits(feed) },
		func(feed student.Feed) bool {
			return isTitled(feed) && len(t.columns) > 1 && len(findFields(t, feed)) > 1
		},
	} {
		if i := slices.IndexFunc(feeds, test); i >= 0 {
			return feeds[i], true
		}
	}
	return student.Students, t.hasStudents() && !t.hasTerm() && !t.columnsOf("student_id")[0].repeats()
}

func (t *table) isTitled(words []string) bool {
	title := strings.Join(t.titles(), " ")
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(title, word) })
}

func (t *table) fits(feed student.Feed) bool {
	return feed.FitsColumns(func(spec student.FieldSpec) bool {
		columns := t.find(&spec)
		if feed == student.Attendance && spec.Type == student.TypeWord && len(columns) > 0 {
			return holdsWords(columns[0], &spec) // a grade may have a date and be called a mark
		}
		return len(columns) > 0 || spec.Name == "term" && t.termInTitle() != ""
	})
}

// columnsOf finds the columns of one of a grade's fields, which include the student's id and the term.
func (t *table) columnsOf(name string) []*column {
	fields := events.NewFields(student.Grades, nil)
	return t.find(fields.Spec(fields.Find([]byte(name))))
}

func (t *table) hasStudents() bool { return len(t.columnsOf("student_id")) > 0 }

func (t *table) hasTerm() bool { return len(t.columnsOf("term")) > 0 }

// termInTitle names the term of a file or a sheet that is for one, such as grades_2024FA.csv.
func (t *table) termInTitle() string {
	for _, title := range t.titles() {
		if name := readTermName(title); name.hasSeasonAndYear() {
			return name.String()
		}
	}
	return ""
}

func findFields(t *table, feed student.Feed) (found []*field) {
	fields := events.NewFields(feed, nil)
	for _, id := range fields.All {
		spec := fields.Spec(id)
		if columns := t.find(spec); len(columns) > 0 {
			found = append(found, &field{name: spec.Name, spec: spec, columns: columns})
		}
	}
	return found
}

func newSource(t *table, feed student.Feed) *source {
	s := &source{feed: feed, table: t, fields: findFields(t, feed)}
	if s.field("attended") != nil && !s.column("meeting").isCalled("meeting") {
		s.remove("meeting") // a date beside totals is not a meeting
	}
	if time := s.field("time"); time != nil {
		time.note = "when the fact was recorded; remove this if it is the day of the export"
	}
	if status := s.field("status"); status != nil && len(t.columnsOf("course")) > 0 {
		status.isOfCourse = true
	}
	s.addNeeded()
	switch feed {
	case student.Grades:
		s.skipUngraded()
	case student.Enrolment, student.Students:
		s.attributes = findAttributes(s)
	}
	return s
}

// addNeeded adds the fields that the feed cannot do without, and that no column gives.
func (s *source) addNeeded() {
	fields := events.NewFields(s.feed, nil)
	has := func(id student.Field) bool { return s.field(fields.Name(id)) != nil }
	for id := s.feed.Lacking(has); id != student.NoField; id = s.feed.Lacking(has) {
		f := &field{name: fields.Name(id)}
		switch {
		case id == student.FieldTerm && s.table.termInTitle() != "":
			f.value = s.table.termInTitle()
		case id == student.FieldTerm && s.field("meeting") != nil:
			f.columns, f.keys = s.field("meeting").columns, byDate
		case f.name == "status" && s.feed == student.Enrolment:
			f.value, f.isUnsure = "enrolled", true
			f.note = "TODO: use this if every row is an enrolled student, or name the column"
		default:
			f.note = "TODO: name the column, among " + some(s.table.columns)
		}
		s.add(f)
	}
}

// skipUngraded passes over the courses that are still running.
func (s *source) skipUngraded() {
	if grade := s.column("grade"); grade.blanks > 0 {
		s.unless = append(s.unless, condition{grade, []string{""}})
	}
}

// newDegrees gives a source for a table that says when students graduated, or nil.
func newDegrees(t *table) *source {
	when := &field{name: "term", columns: only(t.named(degreeTermNames))}
	if when.isGap() && t.isTitled(strings.Fields(degreeFileWords)) && !t.fits(student.Grades) && !t.fits(student.Enrolment) && t.hasDegreeColumn() {
		when.columns = t.columnsOf("term")
	}
	if when.isGap() {
		when.columns, when.keys = only(t.named(degreeDateNames)), byDate
	}
	if when.isGap() || !t.hasStudents() {
		return nil
	}
	s := newEnrolment(t, when, "graduated")
	s.isExits = true
	s.unless = []condition{{when.columns[0], []string{""}}}
	s.about = "TODO: check that each of these degrees was awarded, and is not merely expected."
	return s
}

// hasDegreeColumn tells a list of degrees from one of undergraduates, or of awards of aid.
func (t *table) hasDegreeColumn() bool {
	return t.first(func(c *column) bool { return c.mentions("degree credential") }) != nil || isAmong(cmp.Or(t.titles()...), "degrees graduates")
}

// newEnrolment gives a source whose every row has one status.
func newEnrolment(t *table, term *field, status string) *source {
	id := &field{name: "student_id", columns: t.columnsOf("student_id")}
	return &source{feed: student.Enrolment, table: t, fields: []*field{id, term, {name: "status", value: status}}}
}

// enrolmentFromCourses takes whoever has a course in a term to be enrolled in it.
func enrolmentFromCourses(grades *source) *source {
	s := newEnrolment(grades.table, new(*grades.field("term")), "enrolled")
	s.about = "Whoever has a course in a term is enrolled in it."
	if c := s.table.first(func(c *column) bool { return c.mentions(dropWords) }); c != nil && !isPDP(s.table) {
		status := s.field("status")
		status.isUnsure = true
		status.note = "TODO: use this, and list under unless any values of " + c.name + " that mean a course was never taken"
	}
	return s
}
