package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"termrisk/events"
	"termrisk/student"
)

// FieldRule says how a source gives one field.
type FieldRule struct {
	Field student.Field
	// From is the columns or paths whose values are joined or, with First, of which the first that
	// has a value is taken. Without any, the field is Constant.
	From     []string
	First    bool
	Constant string
	// Base64Scale, if set, reads JSON text as a Kafka Connect decimal whose schema was left off.
	Base64Scale *int
	// OutOf is where a score's maximum is. The field is then a percentage.
	OutOf string
	// Tables translate the value in turn. One that they lack is an error, unless it passes through or
	// there is an Otherwise.
	Tables      []*Table
	PassThrough bool
	Otherwise   *string
	// ByDate reads the value as a date, and gives the term that it falls in.
	ByDate bool
	// YearsLater is where a number of years is. The field is then the term that follows so many years after the one given.
	YearsLater string
	// NthTerm, if set, makes the field the nth term of a student whose first is the one given.
	NthTerm int
	// Layout, if declared, is the one way in which the field's dates are written.
	Layout DateLayout
}

type field struct {
	From        list      `yaml:"from"`
	FirstOf     list      `yaml:"first_of"`
	Value       *string   `yaml:"value"`
	Base64Scale *int      `yaml:"base64_scale"`
	OutOf       string    `yaml:"out_of"`
	Lookup      yaml.Node `yaml:"lookup"`
	Values      yaml.Node `yaml:"values"`
	PassThrough bool      `yaml:"pass_through"`
	Otherwise   *string   `yaml:"otherwise"`
	ByDate      bool      `yaml:"by_date"`
	YearsLater  string    `yaml:"years_later"`
	Layout      string    `yaml:"layout"`
}

// fieldReader reads one source's fields.
type fieldReader struct {
	rules   *student.Rules
	fields  *events.Fields
	tables  *tableFiles
	files   Files
	hasTerm bool // from each_term, so the fields need not give it
}

func (r *fieldReader) read(node *yaml.Node) (rules []FieldRule, err error) {
	err = eachPair(node, func(key, value *yaml.Node) error {
		id := r.fields.Find([]byte(key.Value))
		if id == student.NoField {
			return errorAt(key.Line, "unknown key %q; the fields of %s are %s", key.Value, r.fields.Feed, strings.Join(r.fields.Names(), ", "))
		}
		var f field
		var into any = &f
		if value.Kind != yaml.MappingNode {
			into = &f.From
		}
		keys := []string{"from", "first_of", "value", "base64_scale", "out_of", "lookup", "values", "pass_through", "otherwise", "by_date", "years_later", "layout"}
		if err := decodeMapping(value, into, keys...); err != nil {
			return err
		}
		if fault := f.fault(id, r.fields.Spec(id).Type); fault != "" {
			return errorAt(key.Line, "%s %s", key.Value, fault)
		}
		rule, err := r.rule(id, &f, key.Line)
		rules = append(rules, rule)
		return err
	})
	if err != nil {
		return nil, err
	}
	if lacking := r.fields.Feed.Lacking(func(id student.Field) bool {
		return id == student.FieldTerm && r.hasTerm || slices.ContainsFunc(rules, func(rule FieldRule) bool { return rule.Field == id })
	}); lacking != student.NoField {
		return nil, errorAt(node.Line, "a source of %s needs %s among its fields", r.fields.Feed, r.fields.Name(lacking))
	}
	return rules, nil
}

// fault says which of a field's keys do not go together.
func (f *field) fault(id student.Field, fieldType student.FieldType) string {
	const maxScale = 38
	origins := 0
	translated := !isAbsent(&f.Lookup) || !isAbsent(&f.Values)
	for _, given := range []bool{len(f.From) > 0, len(f.FirstOf) > 0, f.Value != nil} {
		if given {
			origins++
		}
	}
	switch {
	case origins != 1 || slices.Contains(f.From, "") || slices.Contains(f.FirstOf, ""):
		return "needs a column or path, or exactly one of from, first_of and value"
	case f.Value != nil && (translated || f.ByDate || f.OutOf != "" || f.YearsLater != "" || f.Base64Scale != nil):
		return "has a fixed value, so it takes no other key"
	case (f.PassThrough || f.Otherwise != nil) && !translated:
		return "has no values or lookup, so it takes neither otherwise nor pass_through"
	case f.PassThrough && f.Otherwise != nil:
		return "takes otherwise or pass_through, not both"
	case f.Base64Scale != nil && (*f.Base64Scale < 0 || *f.Base64Scale > maxScale):
		return fmt.Sprintf("needs a base64_scale from 0 to %d", maxScale)
	}
	return f.misplacedKey(id, fieldType)
}

// misplacedKey says which of a field's keys is meant for other fields.
func (f *field) misplacedKey(id student.Field, fieldType student.FieldType) string {
	switch {
	case f.Otherwise != nil && (id == student.FieldTerm || slices.Contains([]student.FieldType{student.TypeID, student.TypeWord, student.TypeGrade}, fieldType)):
		return "takes no otherwise, since a misspelt code would silently become that value: list every code"
	case f.ByDate && id != student.FieldTerm:
		return "takes no by_date, which is for term"
	case f.YearsLater != "" && id != student.FieldTerm:
		return "takes no years_later, which is for term"
	case f.Layout != "" && !f.ByDate && !slices.Contains([]student.FieldType{student.TypeTime, student.TypeDate, student.TypeMeeting}, fieldType):
		return "takes no layout, which is for dates and times"
	}
	return ""
}

func (r *fieldReader) rule(id student.Field, f *field, line int) (FieldRule, error) {
	rule := FieldRule{
		Field: id, From: slices.Concat(f.From, f.FirstOf), First: len(f.FirstOf) > 0, Base64Scale: f.Base64Scale,
		OutOf: f.OutOf, PassThrough: f.PassThrough, Otherwise: f.Otherwise, ByDate: f.ByDate, YearsLater: f.YearsLater,
	}
	var fault string
	if rule.Layout, fault = readLayout(f.Layout); fault != "" {
		return rule, errorAt(line, "%s %s", r.fields.Name(id), fault)
	}
	if f.Value != nil {
		rule.Constant = *f.Value
		return rule, r.checkValue(&rule, name{rule.Constant, line})
	}
	if !isAbsent(&f.Lookup) {
		l := lookup{File: name{line: line}}
		if err := decodeMapping(&f.Lookup, &l, "file", "sheet", "key", "value"); err != nil {
			return rule, err
		}
		table, err := r.tables.load(&l, r.files)
		if err != nil {
			return rule, err
		}
		rule.Tables = append(rule.Tables, table)
	}
	if isAbsent(&f.Values) {
		return rule, nil
	}
	table, err := inlineTable(&f.Values, func(value name) error { return r.checkValue(&rule, value) })
	rule.Tables = append(rule.Tables, table)
	return rule, err
}

// checkValue catches at once a value that would have every record with it rejected.
func (r *fieldReader) checkValue(rule *FieldRule, value name) (err error) {
	switch spec := r.fields.Spec(rule.Field); {
	case rule.Field == student.FieldTerm && !rule.ByDate:
		_, err = findTermOrSession(r.rules.Calendar, value)
	case spec.Type == student.TypeWord && value.value == "":
		err = errorAt(value.line, "a code needs a %s; to skip its records, list it under unless", spec.Name)
	case spec.Type == student.TypeWord:
		_, err = choose(value, spec.Name, spec.Words[1:]...)
	case spec.Type == student.TypeGrade:
		if _, err = r.rules.Scale.Read(value.value); err != nil {
			err = errorAt(value.line, "grade %q %w", value.value, err)
		}
	}
	return err
}
