package config

import (
	"slices"
	"strings"

	"termrisk/student"
)

// Snapshot says whether each of a source's files is a full export, which replaces the one before.
type Snapshot uint8

// The answers.
const (
	SnapshotUnsaid Snapshot = iota // files that look like full exports are an error
	FullSnapshots
	NoSnapshots
)

var allRepeats = []student.Repeats{student.Refuse, student.Last, student.Sum, student.Best, student.AnyEnrolled}

// setRepeats reads the keys that say how a source's rows go together.
func (s *source) setRepeats(checked *Source) error {
	const eachReplaces = "on a topic each record replaces the one before"
	feed, repeats := checked.Feed, s.Files.Repeats
	if _, err := choose(repeats, "repeats, for "+feed.String()+",", feed.Repeats()...); err != nil {
		return err
	}
	joinsStatuses := feed == student.Enrolment && checked.Files.Repeats == student.AnyEnrolled && checked.Topic == ""
	switch {
	case repeats.value != "" && checked.Files.Repeats.Combines() && checked.Topic != "":
		return errorAt(repeats.line, "repeats: %s is for files, since %s; tell the records apart with key, or combine them before they are sent",
			checked.Files.Repeats, eachReplaces)
	case s.Snapshot.value && checked.Topic != "":
		return errorAt(s.Snapshot.line, "snapshot is for files, since a topic does not say where one ends; give the files a source of their own")
	case s.Snapshot.value && !checked.HasManyFiles():
		return errorAt(s.Snapshot.line, "snapshot compares each file with those before it, so file needs a *, as in roster-*.csv")
	case s.Key.value != nil && len(feed.KeyFields()) == 0 && !joinsStatuses:
		return errorAt(s.Key.line, "%s has no course, meeting or invoice for key to add to; files of enrolment take key beside repeats: any_enrolled", feed)
	case slices.Contains(s.Key.value, ""):
		return errorAt(s.Key.line, "key needs a column or path, or a list of them")
	}
	checked.Key = s.Key.value
	if s.Snapshot.value {
		checked.Snapshot = FullSnapshots
	} else if s.Snapshot.line > 0 {
		checked.Snapshot = NoSnapshots
	}
	return nil
}

// Repeats is how the source's rows go together: as it says, or as files says if that suits its feed.
func (s *Source) Repeats() student.Repeats {
	if slices.Contains(s.Feed.Repeats(), s.Files.Repeats) {
		return s.Files.Repeats
	}
	return student.Refuse
}

// HasManyFiles reports whether File is a pattern.
func (s *Source) HasManyFiles() bool { return strings.ContainsAny(s.File, "*?[") }
