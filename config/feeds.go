package config

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"termrisk/student"
)

type attendance struct {
	Records       name      `yaml:"records"`
	Scheduled     yaml.Node `yaml:"scheduled"` // a number, or one for each term
	CompleteTerms []name    `yaml:"complete_terms"`
}

func (a *attendance) rules(calendar *student.Calendar) (rules student.AttendanceRules, err error) {
	kinds := []student.Recorded{student.AllMeetings, student.AbsencesOnly, student.PresencesOnly}
	if a.Records.value != "" {
		kind, err := choose(a.Records, "attendance.records", kinds...)
		if err != nil {
			return rules, err
		}
		rules.Records = kinds[kind]
	}
	for _, id := range a.CompleteTerms {
		term, err := findTerm(calendar, id)
		if err != nil {
			return rules, err
		}
		rules.Complete = append(rules.Complete, term)
	}
	if rules.Scheduled, err = a.scheduled(calendar); err == nil && !rules.Partial() && len(rules.Scheduled)+len(rules.Complete) > 0 {
		line := a.Scheduled.Line
		if len(a.CompleteTerms) > 0 {
			line = a.CompleteTerms[0].line
		}
		err = errorAt(line, "attendance.scheduled and complete_terms need attendance.records to be absences or presences")
	}
	return rules, err
}

func (a *attendance) scheduled(calendar *student.Calendar) ([]float64, error) {
	meetings := func(node *yaml.Node) (float64, error) {
		n, ok := student.ParseNumber(node.Value)
		if !ok || n < 1 || n > student.MaxScheduled {
			return 0, errorAt(node.Line, "attendance.scheduled must be a student's meetings in a term, or a table of them such as {2024-FA: 140}")
		}
		return n, nil
	}
	node := resolve(&a.Scheduled)
	if isAbsent(node) {
		return nil, nil
	}
	if node.Kind != yaml.MappingNode {
		n, err := meetings(node)
		return slices.Repeat([]float64{n}, len(calendar.Terms)), err
	}
	byTerm := make([]float64, len(calendar.Terms))
	return byTerm, eachPair(node, func(key, value *yaml.Node) error {
		term, err := findTerm(calendar, name{key.Value, key.Line})
		if err == nil {
			byTerm[term], err = meetings(value)
		}
		return err
	})
}

func findTerm(calendar *student.Calendar, id name) (int, error) {
	term, err := findTermOrSession(calendar, id)
	if err == nil && calendar.Find(id.value) == student.NoTerm {
		err = errorAt(id.line, "%s is a session; name its term, %s", id.value, calendar.Terms[term].ID)
	}
	return term, err
}

func findTermOrSession(calendar *student.Calendar, id name) (int, error) {
	term := calendar.TermOf(calendar.FindName(id.value))
	if term == student.NoTerm {
		return term, errorAt(id.line, "term %q is not declared under terms", id.value)
	}
	return term, nil
}

type fees struct {
	Floor        located[float64] `yaml:"floor"`
	GraceDays    located[int]     `yaml:"grace_days"`
	ApplyCredits bool             `yaml:"apply_credits"`
}

func (f *fees) rules() (rules student.FeeRules, err error) {
	if inRange := f.Floor.value >= 0 && f.Floor.value <= student.MaxAmount; !inRange {
		err = errorAt(f.Floor.line, "fees.floor must be an amount of 0 or more")
	} else if f.GraceDays.value < 0 || f.GraceDays.value > 366 {
		err = errorAt(f.GraceDays.line, "fees.grace_days must be from 0 to 366")
	}
	return student.FeeRules{Floor: f.Floor.value, GraceDays: f.GraceDays.value, ApplyCredits: f.ApplyCredits}, err
}
