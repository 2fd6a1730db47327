package evaluation

import (
	"maps"
	"slices"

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
	_, hidden := HideSmall(slices.Sorted(maps.Keys(students)), func(level string) int { return students[level] })
	return Field{Name: f.Name, Level: func(row *student.Row) string {
		level := f.Level(row)
		if _, isHidden := slices.BinarySearch(hidden, level); isHidden {
			return Pooled
		}
		return level
	}}
}
