package evaluation

import (
	"maps"
	"slices"
	"strings"

	"termrisk/student"
)

// Pooled is the level that stands for all those which HideSmall hides.
const Pooled = "(small groups)"

func everyRow(*student.Row) bool { return true }

// poolSmall returns the field with one level for all that are to be hidden among these rows, which are in
// table order. A level's size is its students with a row that counts. The empty field has one level, with no name.
func (f Field) poolSmall(rows []*student.Row, counts func(*student.Row) bool) Field {
	if f.Level == nil {
		return Field{Level: func(*student.Row) string { return "" }}
	}
	small := f.smallLevels(rows, counts)
	students := f.countStudents(rows, counts)
	// A large level that joins the small ones is named, or a few students of a third sex would hide all the women.
	named := slices.DeleteFunc(slices.Clone(small), func(level string) bool { return students[level] < SmallestGroup })
	return f.pool(small, strings.Join(append(named, Pooled), " + "))
}

func (f Field) smallLevels(rows []*student.Row, counts func(*student.Row) bool) (small []string) {
	// The pool is counted again, as the same few students may have been in several small groups.
	for {
		students := f.pool(small, Pooled).countStudents(rows, counts)
		_, hidden := HideSmall(slices.Sorted(maps.Keys(students)), func(level string) int { return students[level] })
		hidden = slices.DeleteFunc(hidden, func(level string) bool { return level == Pooled })
		if len(hidden) == 0 {
			return small
		}
		small = append(small, hidden...)
	}
}

// pool returns the field with one name for several of its levels.
func (f Field) pool(levels []string, name string) Field {
	sorted := slices.Sorted(slices.Values(levels))
	return Field{f.Name, f.Label, func(row *student.Row) string {
		level := f.Level(row)
		if _, isPooled := slices.BinarySearch(sorted, level); isPooled {
			return name
		}
		return level
	}}
}

func (f Field) countStudents(rows []*student.Row, counts func(*student.Row) bool) map[string]int {
	students := map[string]int{}
	lastCounted := map[string]string{}
	for _, row := range rows {
		level := f.Level(row)
		size := students[level]
		if counts(row) && lastCounted[level] != row.Student {
			lastCounted[level] = row.Student
			size++
		}
		students[level] = size
	}
	return students
}
