package dataset

import (
	"cmp"
	"fmt"
	"maps"

	"termrisk/source"
	"termrisk/student"
)

// notes is what some rows of one feed show between them, whoever their students are.
type notes struct {
	feed  student.Feed
	place func(line int) string

	withCredits, withoutCredits string // the first place of each
	categories                  []category
	hasEnrolled, hasPaid        bool // some status, and some invoice

	countsScopes bool
	scopes       map[scope]int // facts
	newest       int64         // of the dated facts
}

// category is the codes found in a field such as group, each with its first place.
type category struct {
	field  student.Field
	name   string
	places map[usage]string
}

// usage is a code and, if its row is undated and so can be replaced without trace, its term.
type usage struct {
	code string
	term student.Name
}

// scope is a stretch of the records that a file either has rows for or does not.
type scope struct {
	term    student.Name // the same in every table of names
	kind    student.Kind
	meeting string
}

func scopeOf(f *student.Fact, names *student.Names) scope {
	return scope{f.Term, f.Kind, names.Text(f.Meeting)}
}

func newNotes(feed student.Feed, rules *student.Rules, place func(line int) string) *notes {
	n := &notes{feed: feed, place: place, scopes: map[scope]int{}}
	specs, fields := feed.Fields(rules.Attributes)
	for _, field := range fields {
		if spec := specs[field]; spec.Type == student.TypeText && !spec.Identifies {
			n.categories = append(n.categories, category{field, spec.Name, map[usage]string{}})
		}
	}
	return n
}

func (n *notes) add(r *source.Reading, line int, names *student.Names) {
	if n.countsScopes {
		for i := range r.Facts {
			n.scopes[scopeOf(&r.Facts[i], names)]++
		}
		if first := &r.Facts[0]; !first.Undated {
			n.newest = max(n.newest, first.Time)
		}
	}
	if r.Facts[0].Code == student.Retracted {
		return
	}
	fact := &r.Facts[0]
	n.hasEnrolled = n.hasEnrolled || fact.Kind == student.KindStatus && fact.Code == student.Enrolled
	n.hasPaid = n.hasPaid || fact.Kind == student.KindInvoice && fact.Weight <= 0
	if n.feed == student.Grades {
		first := &n.withoutCredits
		if student.GivesCredits(r.Record) {
			first = &n.withCredits
		}
		if *first == "" {
			*first = n.place(line)
		}
	}
	var term student.Name
	if fact.Undated {
		term = fact.Term
	}
	for _, c := range n.categories {
		if code := r.Record[c.field]; len(code) > 0 && c.places[usage{string(code), term}] == "" {
			c.places[usage{string(code), term}] = n.place(line)
		}
	}
}

// forgetReplaced drops the codes of the terms for which a later snapshot gives its own.
func (n *notes) forgetReplaced(later *notes) {
	for i, c := range n.categories {
		terms := map[student.Name]bool{}
		for u := range later.categories[i].places {
			terms[u.term] = u.term != 0
		}
		maps.DeleteFunc(c.places, func(u usage, _ string) bool { return terms[u.term] })
	}
}

// merge adds the notes on later rows of the same feed.
func (n *notes) merge(later *notes) {
	n.withCredits = cmp.Or(n.withCredits, later.withCredits)
	n.withoutCredits = cmp.Or(n.withoutCredits, later.withoutCredits)
	for i, c := range n.categories {
		for code, place := range later.categories[i].places {
			c.places[code] = cmp.Or(c.places[code], place)
		}
	}
	for s, facts := range later.scopes {
		n.scopes[s] += facts
	}
	n.newest = max(n.newest, later.newest)
}

// checkCredits fails if some grades have credits and others do not, since one credit is then a poor guess.
func checkCredits(all []*notes, rules *student.Rules) error {
	var with, without string
	for _, n := range all {
		with, without = cmp.Or(with, n.withCredits), cmp.Or(without, n.withoutCredits)
	}
	if with == "" || without == "" || rules.Scale.BlankCredits != nil {
		return nil
	}
	return fmt.Errorf("%s: this grade has no credits, while others do (%s); fill them in, or say what a blank is worth "+
		"with grades.blank_credits, which is 0 for courses that carry no credit", without, with)
}
