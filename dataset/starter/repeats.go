package starter

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"termrisk/student"
)

// doubtRepeats asks about rows for one fact that differ in a column which nothing reads. They are no clash if
// they agree or have different times, and yet one would hide the other, as a lab would its lecture.
func (d *draft) doubtRepeats(ctx context.Context, s *source) error {
	unread := s.table.filter(func(c *column) bool { return !s.reads(c) && c != s.key && len(c.values)+min(c.blanks, 1) > 1 })
	hasOneStatus := s.feed == student.Enrolment && len(s.column("status").values) < 2
	if len(unread) == 0 || hasOneStatus || isPDP(s.table) || !s.canBeTried() || d.asksAboutRepeats(s.table) {
		return nil
	}
	differing, err := s.differWithinKey(ctx, unread)
	if len(differing) > 0 {
		d.ask("%s has several rows for one fact, which differ in %s, and only the latest would count. If each should, give its source "+
			"key: COLUMN, with the column that tells them apart, and for enrolment also repeats: any_enrolled. See docs/repeats.md.", s.table, some(differing))
	}
	return err
}

// asksAboutRepeats reports whether the trial has found a clash in the table.
func (d *draft) asksAboutRepeats(t *table) bool {
	return slices.ContainsFunc(d.todos, func(todo string) bool {
		isNamed := func(path string) bool { return strings.HasPrefix(todo, filepath.Base(path)) }
		return strings.Contains(todo, "repeats: last") && slices.ContainsFunc(t.paths, isNamed) && strings.Contains(todo, t.sheet)
	})
}

// differWithinKey gives those of some columns in which two rows for one fact differ. It compares rows with
// those of the table's first facts only, which bounds its memory.
func (s *source) differWithinKey(ctx context.Context, columns []*column) ([]*column, error) {
	const maxCells = 4 << 20
	identifying := s.identifyingColumns()
	starts := map[uint64]int{} // in firstRows, by the hash of a key
	var firstRows []uint64
	differs := map[*column]bool{}
	err := s.table.scan(ctx, func(cells [][]byte) {
		if slices.ContainsFunc(s.unless, func(c condition) bool { return slices.Contains(c.values, string(cells[c.column.at])) }) {
			return
		}
		var key uint64
		for _, c := range identifying {
			key = xxh3.HashSeed(cells[c.at], key+1)
		}
		if start, ok := starts[key]; ok {
			for i, c := range columns {
				differs[c] = differs[c] || s.cellsDiffer(firstRows[start+i], xxh3.Hash(cells[c.at]))
			}
		} else if len(firstRows) < maxCells {
			starts[key] = len(firstRows)
			for _, c := range columns {
				firstRows = append(firstRows, xxh3.Hash(cells[c.at]))
			}
		}
	})
	return s.table.filter(func(c *column) bool { return differs[c] }), err
}

var blankHash = xxh3.Hash(nil)

// cellsDiffer compares two cells by their hashes. A later enrolment record, such as an exit, often leaves the student's details blank.
func (s *source) cellsDiffer(a, b uint64) bool {
	return a != b && (s.feed != student.Enrolment || a != blankHash && b != blankHash)
}

// identifyingColumns say which fact a row is about.
func (s *source) identifyingColumns() (columns []*column) {
	for _, f := range s.fields {
		if f.name == "student_id" || f.name == "term" || f.spec != nil && f.spec.Identifies {
			columns = append(columns, f.columns...)
		}
	}
	if s.key != nil {
		columns = append(columns, s.key)
	}
	return columns
}
