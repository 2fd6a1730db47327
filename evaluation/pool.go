package evaluation

import (
	"maps"
	"slices"

	"termrisk/student"
)

// Pooled is the level that stands for all those which HideSmall hides.
const Pooled = "(small groups)"

// poolSmall returns the field with one level for all that are to be hidden among these rows, which are in
// table order. The empty field has one level, with no name.
func (f Field) poolSmall(rows []*student.Row) Field {
	if f.Level == nil {
		return Field{Level: func(*student.Row) string { return "" }}
	}
	students := map[string]int{}
	lastCounted := map[string]string{}
	for _, row := range rows {
		if level := f.Level(row); lastCounted[level] != row.Student {
			lastCounted[level] = row.Student
			students[level]++
		}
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
