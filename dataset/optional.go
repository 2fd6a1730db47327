package dataset

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"termrisk/events"
	"termrisk/internal/tabular"
	"termrisk/student"
)

// isUnrelated reports whether a file only shares its name with an optional feed, as a list of names and
// addresses in students.csv does. One that has an id by any usual name, and another of the feed's fields,
// is meant for the feed, but a lookup table only if it calls the id student_id. So is one that cannot be
// opened, since reading it says what to do.
func (f *Folder) isUnrelated(name string) bool {
	feed, isNamed := NativeFeed(name)
	if !isNamed || !feed.IsOptional() {
		return false
	}
	fields := events.NewFields(feed, f.Config.Rules.Attributes)
	ownID := []string{fields.Name(student.FieldStudentID)}
	ids := strings.Fields(fields.Spec(student.FieldStudentID).Columns)
	if slices.Contains(f.Config.TableFiles, name) {
		ids = ownID
	}
	var others []string
	for _, field := range fields.All {
		if field != student.FieldStudentID && field != student.FieldTime && field != student.FieldDeleted {
			others = append(others, fields.Name(field))
		}
	}
	opened, err := tabular.Open(filepath.Join(f.Dir, name), tabular.Options{Wanted: slices.Concat(ids, others), Encoding: f.Config.Files.Encoding})
	if err != nil {
		return false
	}
	defer opened.Close()
	columns := opened.Header
	if opened.IsJSON() {
		if columns = firstKeys(opened); sharesAName(columns, ownID) { // its records may leave any other field out
			return false
		}
	}
	return !sharesAName(columns, ids) || !sharesAName(columns, others)
}

// firstKeys lists the keys of a JSON file's first record.
func firstKeys(file *tabular.File) []string {
	var record map[string]json.RawMessage
	_ = file.Rows(func(row tabular.Row) error {
		if row.Fault == "" {
			_ = json.Unmarshal(row.Cells[0], &record) // what is no object has no keys
		}
		return io.EOF
	})
	return slices.Collect(maps.Keys(record))
}

func sharesAName(names, wanted []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(wanted, func(other string) bool { return tabular.Fold(name) == tabular.Fold(other) })
	})
}

func whyUnread(name string) string {
	if feed, ok := NativeFeed(name); ok {
		return fmt.Sprintf("it lacks student_id, or has no other field of the %s feed", feed)
	}
	return "it is not named after a feed"
}
