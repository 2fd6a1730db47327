package student

import (
	"strings"

	"termrisk/internal/intern"
)

// Name stands for a text in a Names table. Zero is the empty text.
type Name uint32

// TermName is the Name of a declared term's id in any table made from that calendar.
func TermName(term int) Name { return Name(term + 1) }

// Names interns the texts of facts. It is not safe for concurrent use.
type Names struct {
	rules   *Rules
	table   intern.Table
	grades  []cachedGrade // by Name, filled on demand
	courses []course      // likewise
}

type cachedGrade struct {
	Grade
	err  error
	done bool
}

// NewNames returns a table that holds the ids of the calendar's terms and sessions.
func NewNames(rules *Rules) *Names {
	n := &Names{rules: rules}
	n.Reset()
	return n
}

// Reset forgets everything but those ids, which bounds a long-lived table.
func (n *Names) Reset() {
	n.table.Reset()
	n.table.Add(nil)
	n.grades = n.grades[:0]
	n.courses = n.courses[:0]
	for _, id := range n.rules.Calendar.ids {
		n.Intern([]byte(id))
	}
}

// Intern returns the Name of text, which it copies if it is new.
func (n *Names) Intern(text []byte) Name {
	if len(text) == 0 {
		return 0
	}
	number, _ := n.table.Add(text)
	return Name(number)
}

// Text returns the text that name stands for.
func (n *Names) Text(name Name) string { return n.table.Texts[name] }

// Len is one more than the highest Name.
func (n *Names) Len() int { return len(n.table.Texts) }

// Term returns the position of the term with this name, or with a session of this name, or else NoTerm.
func (n *Names) Term(name Name) int { return n.rules.Calendar.TermOf(name) }

// Grade reads the named mark on the college's scale.
func (n *Names) Grade(mark Name) (Grade, error) {
	if int(mark) >= len(n.grades) {
		n.grades = append(n.grades, make([]cachedGrade, len(n.table.Texts)-len(n.grades))...)
	}
	read := &n.grades[mark]
	if !read.done {
		read.Grade, read.err = n.rules.Scale.Read(n.table.Texts[mark])
		read.done = true
	}
	return read.Grade, read.err
}

func (n *Names) compare(a, b Name) int { return strings.Compare(n.table.Texts[a], n.table.Texts[b]) }
