package config

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"termrisk/events"
	"termrisk/student"
)

// Source is a topic, or files, or both, whose records are not in the native format.
type Source struct {
	Feed     student.Feed
	Topic    string
	File     string // in the data folder; may have the wildcards of filepath.Match
	Sheet    string
	Files    Files
	Envelope Envelope
	Each     string // the path of a list in each message whose elements are the records
	// A record is read if it meets all of Where and none of Unless.
	Where, Unless []Condition
	Fields        []FieldRule // nil if the fields have their native names
	// Key is more columns or paths that tell one course, meeting or invoice from another, or the parts of an enrolment.
	Key      []string
	Snapshot Snapshot

	// EachTerm is set for wide rows. It has a source for each of their terms, and those do the reading.
	EachTerm []Source
	// Label is what the columns call the term of one of those, and LabelledColumns are the ones that have it.
	Label           string
	LabelledColumns []string
}

// Parts lists the sources that read each of this one's rows: its EachTerm, or itself.
func (s *Source) Parts() (parts []*Source) {
	if s.EachTerm == nil {
		return []*Source{s}
	}
	for i := range s.EachTerm {
		parts = append(parts, &s.EachTerm[i])
	}
	return parts
}

// LinePath is read like a column, and has the number of each row's line.
const LinePath = "$line"

// Envelope is what wraps a source's JSON or Avro records.
type Envelope uint8

// The envelopes.
const (
	NoEnvelope Envelope = iota
	CloudEvents
	Debezium
)

// Condition is met if the value at Path is one of Values, in any letter case.
type Condition struct {
	Path   string
	Values []string
}

type source struct {
	Feed     name      `yaml:"feed"`
	Topic    name      `yaml:"topic"`
	File     name      `yaml:"file"`
	Sheet    string    `yaml:"sheet"`
	Envelope name      `yaml:"envelope"`
	Each     string    `yaml:"each"`
	EachTerm yaml.Node `yaml:"each_term"`
	Where    yaml.Node `yaml:"where"`
	Unless   yaml.Node `yaml:"unless"`
	Fields   yaml.Node `yaml:"fields"`
	Files    files     `yaml:",inline"`

	Key      located[list] `yaml:"key"`
	Snapshot located[bool] `yaml:"snapshot"`
}

func (s *source) check(c *Config, tables *tableFiles) (checked Source, err error) {
	line := max(s.Feed.line, s.Topic.line, s.File.line, s.Fields.Line)
	_, badPattern := filepath.Match(s.File.value, "")
	switch topic := s.Topic.value; {
	case s.Feed.value == "" || topic == "" && s.File.value == "":
		return checked, errorAt(line, "a source needs a feed, and a topic or a file")
	case topic != "" && !topicPattern.MatchString(topic):
		return checked, errorAt(s.Topic.line, "topic %q is not a name that Kafka allows", topic)
	case c.Topics.has(topic):
		return checked, errorAt(s.Topic.line, "topic %s is one of termrisk's own; rename that one under kafka.topics, or use another", topic)
	case s.File.value != "" && (badPattern != nil || !filepath.IsLocal(s.File.value)):
		return checked, errorAt(s.File.line, "file must be a name inside the data folder, with * for any text")
	}
	var feedNames []string
	for feed := range student.FeedCount {
		feedNames = append(feedNames, feed.String())
	}
	feed, err := choose(s.Feed, "feed", feedNames...)
	if err != nil {
		return checked, err
	}
	envelope, err := choose(s.Envelope, "envelope", "none", "cloudevents", "debezium")
	if err != nil {
		return checked, err
	}
	checked = Source{Feed: student.Feed(feed), Topic: s.Topic.value, File: s.File.value, Sheet: s.Sheet, Envelope: Envelope(envelope), Each: s.Each}
	if checked.Files, err = s.Files.over(c.Files); err != nil {
		return checked, err
	}
	if err := s.setRepeats(&checked); err != nil {
		return checked, err
	}
	if checked.Where, err = conditions(&s.Where); err != nil {
		return checked, err
	}
	if checked.Unless, err = conditions(&s.Unless); err != nil {
		return checked, err
	}
	err = s.setFields(&checked, c, tables)
	return checked, err
}

func (s *source) setFields(checked *Source, c *Config, tables *tableFiles) (err error) {
	fields := events.NewFields(checked.Feed, c.Rules.Attributes)
	isWide := !isAbsent(&s.EachTerm)
	if isWide && !slices.Contains(fields.All, student.FieldTerm) {
		return errorAt(s.EachTerm.Line, "%s has no term, so it takes no each_term", checked.Feed)
	}
	if !isAbsent(&s.Fields) {
		reader := fieldReader{rules: c.Rules, fields: fields, tables: tables, files: checked.Files, hasTerm: isWide}
		if checked.Fields, err = reader.read(&s.Fields); err != nil {
			return err
		}
	}
	readsLine := slices.ContainsFunc(checked.Fields, func(rule FieldRule) bool { return slices.Contains(rule.From, LinePath) })
	if readsLine && (checked.Topic != "" || strings.ContainsAny(checked.File, "*?[")) {
		return errorAt(s.Fields.Line, "%s tells rows apart only within one file, so its source takes no topic and no *", LinePath)
	}
	switch {
	case !isWide:
		return nil
	case checked.Fields == nil:
		return errorAt(s.EachTerm.Line, "each_term needs fields, such as grade: GPA_%s", TermMark)
	}
	return checked.setEachTerm(resolve(&s.EachTerm), c.Rules.Calendar)
}

func conditions(node *yaml.Node) (all []Condition, err error) {
	err = eachPair(node, func(path, value *yaml.Node) error {
		values := list{""}
		if !isAbsent(value) {
			if err := value.Decode(&values); err != nil {
				return reword(err)
			}
		}
		for i := range values {
			values[i] = strings.TrimSpace(values[i])
		}
		all = append(all, Condition{path.Value, values})
		return nil
	})
	return all, err
}

func (f *file) sources(c *Config, tables *tableFiles) ([]Source, error) {
	var sources []Source
	var marks []string // that the attendance sources can give
	line := 0
	for i := range f.Sources {
		s, err := f.Sources[i].check(c, tables)
		if err != nil {
			return nil, err
		}
		sources = append(sources, s)
		if s.Feed == student.Attendance {
			marks = append(marks, s.possibleMarks()...)
			line = f.Sources[i].Feed.line
		}
	}
	if len(marks) > 0 && c.Rules.Attendance.Records == "" {
		const advice = "set attendance.records to %s, and give the scheduled meetings on the enrolment or under attendance.scheduled"
		if !slices.Contains(marks, "present") {
			return nil, errorAt(line, "no attendance source can say present, so every student would read as never there: "+advice, student.AbsencesOnly)
		}
		if !slices.Contains(marks, "absent") {
			return nil, errorAt(line, "no attendance source can say absent, so every student would read as always there: "+advice, student.PresencesOnly)
		}
	}
	return sources, nil
}

// possibleMarks lists the statuses that an attendance source can give.
func (s *Source) possibleMarks() (marks []string) {
	status := events.NewFields(student.Attendance, nil).Find([]byte("status"))
	i := slices.IndexFunc(s.Fields, func(rule FieldRule) bool { return rule.Field == status })
	if i < 0 {
		return student.MarkWords
	}
	switch rule := s.Fields[i]; {
	case len(rule.From) == 0:
		return []string{strings.ToLower(rule.Constant)}
	case len(rule.Tables) == 0 || rule.PassThrough:
		return student.MarkWords
	default:
		for _, mark := range rule.Tables[len(rule.Tables)-1].values {
			marks = append(marks, strings.ToLower(mark))
		}
		return marks
	}
}
