package config

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"termrisk/student"
)

// TermMark stands for a label in the columns that a wide row has once for each term.
const TermMark = "<term>"

// maxLabels bounds the work that one row can make.
const maxLabels = 200

// label is what a wide row's columns call one term, and which term that is: an id, or a count from the student's first.
type label struct {
	text string
	term name
}

// readLabels reads a table of labels, or a list. Where terms are counted a list's run from 1, and otherwise each is its term's id.
func readLabels(node *yaml.Node, areCounted bool) (labels []label, err error) {
	if node.Kind == yaml.MappingNode {
		err = eachPair(node, func(key, value *yaml.Node) error {
			labels = append(labels, label{key.Value, name{value.Value, key.Line}})
			return nil
		})
		return labels, err
	}
	var texts list
	if err := node.Decode(&texts); err != nil {
		return nil, reword(err)
	}
	for i, text := range texts {
		l := label{text, name{text, node.Line}}
		if areCounted {
			l.term.value = strconv.Itoa(i + 1)
		}
		labels = append(labels, l)
	}
	return labels, nil
}

// setEachTerm writes a source of wide rows out as one source for each term.
func (s *Source) setEachTerm(node *yaml.Node, calendar *student.Calendar) error {
	areCounted := slices.ContainsFunc(s.Fields, isTermRule)
	labels, err := readLabels(node, areCounted)
	if err != nil {
		return err
	}
	if len(labels) == 0 || len(labels) > maxLabels {
		return errorAt(node.Line, "each_term needs from 1 to %d labels", maxLabels)
	}
	var all []Source
	for i, l := range labels {
		one := s.withLabel(l.text)
		switch {
		case len(one.LabelledColumns) == 0:
			return errorAt(node.Line, "each_term needs a column or path with %[1]s in it, such as GPA_%[1]s", TermMark)
		case slices.ContainsFunc(labels[:i], func(other label) bool { return other.text == l.text }):
			return errorAt(node.Line, "each_term lists %q twice", l.text)
		case areCounted:
			err = one.countTerm(l.term)
		default:
			err = one.fixTerm(l.term, calendar)
		}
		if err != nil {
			return err
		}
		all = append(all, one)
	}
	s.EachTerm = all
	return nil
}

func isTermRule(rule FieldRule) bool { return rule.Field == student.FieldTerm }

// withLabel copies the source with a label in place of each TermMark.
func (s *Source) withLabel(text string) Source {
	one := *s
	one.Label = text
	column := func(path string) string {
		labelled := strings.ReplaceAll(path, TermMark, text)
		if labelled != path {
			one.LabelledColumns = append(one.LabelledColumns, labelled)
		}
		return labelled
	}
	one.Key = mapped(s.Key, column)
	condition := func(c Condition) Condition { return Condition{column(c.Path), c.Values} }
	one.Where = mapped(s.Where, condition)
	one.Unless = mapped(s.Unless, condition)
	one.Fields = mapped(s.Fields, func(rule FieldRule) FieldRule {
		rule.From = mapped(rule.From, column)
		rule.OutOf = column(rule.OutOf)
		rule.Constant = strings.ReplaceAll(rule.Constant, TermMark, text)
		return rule
	})
	return one
}

func mapped[T any](items []T, change func(T) T) (changed []T) {
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}

func (s *Source) fixTerm(id name, calendar *student.Calendar) error {
	if calendar.FindName(id.value) == 0 {
		return errorAt(id.line, "term %q is not declared under terms; give each label its term, as in each_term: {%s: %s}, "+
			"or give the student's first term as the field term", id.value, s.Label, calendar.Terms[0].ID)
	}
	s.Fields = append(s.Fields, FieldRule{Field: student.FieldTerm, Constant: id.value})
	return nil
}

func (s *Source) countTerm(count name) error {
	rule := &s.Fields[slices.IndexFunc(s.Fields, isTermRule)]
	if slices.ContainsFunc(rule.From, func(path string) bool { return slices.Contains(s.LabelledColumns, path) }) {
		return nil // the row says which term each label is
	}
	nth, err := strconv.Atoi(count.value)
	if err != nil || nth < 1 || nth > student.MaxTermIndex {
		return errorAt(count.line, "the field term is the student's first, so each_term counts from it: give %s a number from 1 to %d",
			s.Label, student.MaxTermIndex)
	}
	rule.NthTerm = nth
	return nil
}
