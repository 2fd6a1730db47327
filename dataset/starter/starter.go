// Package starter drafts a configuration from a folder of exports. What it cannot know it marks TODO, and
// where a wrong guess would give a wrong number it leaves a gap, so that reading fails until it is filled.
//
// A table is a file or a sheet, with the values of each column. A source reads one as a feed, going by the
// words that each feed declares and those in names.go. The draft is tried on the folder before it is written.
package starter

import (
	"context"
	"fmt"
	"slices"

	"termrisk/student"
)

// Draft is a starting configuration.
type Draft struct {
	Text  string
	Files int // that it reads
	TODOs int
}

// draft is what was found in a folder.
type draft struct {
	sources   []*source
	calendars []*table
	unread    []*table
	terms     []*term
	todos     []string // that belong to no one line
}

// Write drafts the configuration of the files in dir.
func Write(ctx context.Context, dir string) (*Draft, error) {
	var d draft
	if err := d.readFolder(ctx, dir); err != nil {
		return nil, err
	}
	for _, grades := range d.of(student.Grades) {
		if err := grades.checkCredits(ctx); err != nil {
			return nil, err
		}
	}
	d.ensureRoster()
	d.doubt()
	if err := d.findTerms(ctx); err != nil {
		return nil, err
	}
	d.skipEarlyDegrees()
	d.completePDP()
	if err := d.try(ctx, dir); err != nil {
		return nil, err
	}
	for _, s := range d.sources {
		if err := d.doubtRepeats(ctx, s); err != nil {
			return nil, err
		}
	}
	var p page
	d.write(&p)
	files := map[string]bool{}
	for _, s := range d.sources {
		for _, path := range s.table.paths {
			files[path] = true
		}
	}
	return &Draft{Text: p.String(), Files: len(files), TODOs: p.todos}, nil
}

func (d *draft) ask(format string, args ...any) {
	if todo := fmt.Sprintf(format, args...); !slices.Contains(d.todos, todo) {
		d.todos = append(d.todos, todo)
	}
}

func (d *draft) of(feed student.Feed) []*source {
	return slices.DeleteFunc(slices.Clone(d.sources), func(s *source) bool { return s.feed != feed })
}

// rosters are the sources that say who was there in each term.
func (d *draft) rosters() []*source {
	return slices.DeleteFunc(slices.Clone(d.sources), func(s *source) bool { return !s.isRoster() })
}

// ensureRoster finds the enrolment where no table is plainly that: in a row for each student and term, or
// else in the courses taken. Exits then go last, since of two undated records the later wins.
func (d *draft) ensureRoster() {
	if len(d.rosters()) == 0 {
		d.unread = slices.DeleteFunc(d.unread, func(t *table) bool {
			isRoster := t.hasStudents() && t.hasTerm() && !isPDP(t)
			if isRoster {
				d.sources = append(d.sources, newSource(t, student.Enrolment))
			}
			return isRoster
		})
	}
	if len(d.rosters()) == 0 {
		for _, grades := range d.of(student.Grades) {
			d.sources = append(d.sources, enrolmentFromCourses(grades))
		}
	}
	exits := slices.DeleteFunc(slices.Clone(d.sources), func(s *source) bool { return !s.isExits })
	d.sources = append(slices.DeleteFunc(d.sources, func(s *source) bool { return s.isExits }), exits...)
}

// skipEarlyDegrees leaves out those from before the first enrolment. Each would make a row, and move the data's first term.
func (d *draft) skipEarlyDegrees() {
	first := slices.IndexFunc(d.terms, func(t *term) bool { return t.enrolled > 0 })
	for _, s := range d.sources {
		if term := s.field("term"); s.isExits && term.keys == "" && len(term.columns) == 1 {
			for _, id := range term.columns[0].values {
				if at := slices.Index(d.terms, d.term(id)); at >= 0 && at < first {
					s.unless[0].values = append(s.unless[0].values, id)
				}
			}
		}
	}
}

func (d *draft) write(p *page) {
	p.line("# Drafted by termrisk init. Settle each TODO, then run: termrisk check --data DIR")
	for _, todo := range d.todos {
		p.todo(todo)
	}
	p.line("namespace: campus   # prefix of topics, consumer group and Redis keys")
	p.line("timezone: UTC       # the college's own, such as America/Chicago; times without a zone are read in it")
	p.line("census_days: 14     # a term's roster is final this long after it starts")
	d.writeTerms(p)
	d.writeScale(p)
	d.writeAttendance(p)
	d.writeAttributes(p)
	d.writeSources(p)
	p.line("")
	p.line("flags: {capacity: 15%%}   # a share of the roster, or a head count")
	p.line(`# kafka: {brokers: ["127.0.0.1:9092"]}`)
	p.line(`# redis: {url: "redis://127.0.0.1:6379/0"}`)
}

func (d *draft) writeSources(p *page) {
	sources := slices.DeleteFunc(slices.Clone(d.sources), func(s *source) bool {
		hasRival := slices.ContainsFunc(d.sources, func(other *source) bool {
			return other != s && (other.feed == s.feed || other.table == s.table)
		})
		return s.isNative() && !hasRival || p.isTrial && !s.canBeTried()
	})
	if len(sources) == 0 {
		return
	}
	p.line("")
	p.line("# Each field is matched to a column by its name or its values: look them over. Add topic to read the same from Kafka.")
	p.line("sources:")
	for _, s := range sources {
		s.write(p)
	}
}
