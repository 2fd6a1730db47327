package starter

import (
	"slices"
	"strings"

	"termrisk/internal/tabular"
	"termrisk/student"
)

// allColumnNames lists what exports call any field of any feed. A field that several feeds have is
// listed once, since a header is chosen by how many of these it matches.
func allColumnNames() (names []string) {
	listed := map[string]bool{}
	for feed := range student.FeedCount {
		specs, _ := feed.Fields(nil)
		for _, spec := range specs {
			if !listed[spec.Columns] {
				names = append(names, strings.Fields(spec.Columns)...)
			}
			listed[spec.Columns] = true
		}
	}
	return names
}

// guessColumn finds a field's column by its name, or by the end of it: Banner puts the table's name first.
func guessColumn(header []string, field *student.FieldSpec) int {
	for _, name := range strings.Fields(field.Columns) {
		if i := slices.IndexFunc(header, func(column string) bool {
			table, rest, _ := strings.Cut(column, "_")
			hasPrefix := !slices.ContainsFunc(header, func(other string) bool { return !strings.HasPrefix(other, table+"_") })
			return tabular.Fold(column) == tabular.Fold(name) || hasPrefix && tabular.Fold(rest) == tabular.Fold(name)
		}); i >= 0 {
			return i
		}
	}
	return -1
}

// unlistedFeeds returns the feeds that are not among some. The orders of preference here name only the
// feeds whose order matters.
func unlistedFeeds(listed []student.Feed) (others []student.Feed) {
	for feed := range student.FeedCount {
		if !slices.Contains(listed, feed) {
			others = append(others, feed)
		}
	}
	return others
}

// guessFeed goes by the file's name, and then by the columns that only one feed has. Several feeds may
// fit, as with attendance_marks.csv, so those whose signs are the commonest are tried last.
func guessFeed(stem string, header []string) (student.Feed, bool) {
	byName := []student.Feed{student.Attendance, student.Grades, student.Fees, student.Enrolment}
	for _, feed := range append(unlistedFeeds(byName), byName...) {
		if slices.ContainsFunc(feed.FileWords(), func(word string) bool { return strings.Contains(stem, word) }) {
			return feed, true
		}
	}
	has := func(field student.FieldSpec) bool { return guessColumn(header, &field) >= 0 }
	byColumns := []student.Feed{student.Fees, student.Grades, student.Attendance, student.Enrolment}
	for _, feed := range append(unlistedFeeds(byColumns), byColumns...) {
		if feed.FitsColumns(has) {
			return feed, true
		}
	}
	return student.Enrolment, false
}

// guessWord gives the word of a field that a code stands for, or "".
func guessWord(field *student.FieldSpec, code string) string {
	for _, word := range field.Words {
		usualCodes := strings.Fields(word + " " + field.Codes[word])
		if slices.ContainsFunc(usualCodes, func(usual string) bool { return tabular.Fold(usual) == tabular.Fold(code) }) {
			return word
		}
	}
	return ""
}
