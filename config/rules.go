package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the binary must not need the host's zone files
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"termrisk/events"
	"termrisk/student"
)

type term struct {
	ID       name `yaml:"id"`
	Starts   name `yaml:"starts"`
	Optional bool `yaml:"optional"`
	Trigger  name `yaml:"trigger"`
}

type attribute struct {
	Type      student.ValueType `yaml:"type"`
	Domain    student.Domain    `yaml:"domain"`
	AuditOnly bool              `yaml:"audit_only"`
	Label     string            `yaml:"label"`
	Shown     bool              `yaml:"shown"`
}

func (f *file) rules() (rules *student.Rules, err error) {
	rules = &student.Rules{NoGraduates: f.Graduates != nil && !*f.Graduates, NoSeasons: f.Seasons != nil && !*f.Seasons}
	if rules.Calendar, err = f.calendar(); err != nil {
		return nil, err
	}
	if rules.Scale, err = f.Grades.scale(); err != nil {
		return nil, err
	}
	if rules.Attendance, err = f.Attendance.rules(rules.Calendar); err != nil {
		return nil, err
	}
	if rules.Fees, err = f.Fees.rules(); err != nil {
		return nil, err
	}
	if rules.Attributes, err = f.attributes(); err != nil {
		return nil, err
	}
	rules.Covariates, err = f.covariates(rules)
	return rules, err
}

func (f *file) calendar() (*student.Calendar, error) {
	zone, err := time.LoadLocation(f.Timezone.value)
	if err != nil || zone == time.Local { // the host's zone would differ between replicas
		return nil, errorAt(f.Timezone.line, "timezone %q is unknown; use a name such as UTC or Europe/London", f.Timezone.value)
	}
	if f.CensusDays.value < 0 || f.CensusDays.value > 366 {
		return nil, errorAt(f.CensusDays.line, "census_days must be from 0 to 366")
	}
	if len(f.Terms) == 0 {
		return nil, errors.New("no terms are declared; list them in order under terms, each as {id: 2024-FA, starts: 2024-08-26}")
	}
	terms := make([]student.Term, len(f.Terms))
	seen := map[string]bool{}
	for i, t := range f.Terms {
		id := t.ID.value
		line := max(t.ID.line, t.Starts.line)
		date, err := time.Parse(time.DateOnly, t.Starts.value)
		starts := student.OnWallClock(date, zone)
		switch {
		case id == "":
			return nil, errorAt(line, "term %d has no id", i+1)
		case seen[strings.ToLower(id)]:
			return nil, errorAt(line, "term %s is declared twice", id)
		case err != nil || starts.Year() < student.FirstYear || starts.Year() > student.LastYear:
			return nil, errorAt(line, "term %s needs starts, as a date such as 2024-08-26", id)
		case i > 0 && !starts.After(terms[i-1].Starts):
			return nil, errorAt(line, "term %s must start after %s, which is declared before it", id, terms[i-1].ID)
		case !slices.Contains([]string{"", "clock", "event"}, t.Trigger.value):
			return nil, errorAt(t.Trigger.line, "trigger must be clock or event")
		}
		seen[strings.ToLower(id)] = true
		terms[i] = student.Term{ID: id, Starts: starts, Optional: t.Optional, OpensOnEvent: t.Trigger.value == "event"}
	}
	return student.NewCalendar(terms, zone, f.CensusDays.value), nil
}

var attributePattern = regexp.MustCompile(`^\pL[\pL\pN_]*$`)

func (f *file) attributes() (attributes []student.Attribute, err error) {
	err = eachPair(&f.Attributes, func(key, value *yaml.Node) error {
		var a attribute
		if err := decodeMapping(value, &a, "type", "domain", "audit_only", "label", "shown"); err != nil {
			return err
		}
		switch {
		case !attributePattern.MatchString(key.Value) || utf8.RuneCountInString(key.Value) > 64:
			return errorAt(key.Line, "attribute %q must be named with up to 64 letters, digits and underscores", key.Value)
		case isReserved(key.Value):
			return errorAt(key.Line, "attribute %s has the name of a built-in field, covariate or domain", key.Value)
		case !slices.Contains([]student.ValueType{student.Number, student.Boolean, student.Category}, a.Type):
			return errorAt(key.Line, "attribute %s needs a type: number, boolean or category", key.Value)
		case !slices.Contains(student.Domains[:], a.Domain) && (a.Domain != "" || !a.AuditOnly):
			return errorAt(key.Line, "attribute %s needs a domain (academic, economic or social) or audit_only: true", key.Value)
		case a.Shown && (a.AuditOnly || a.Domain == student.Social):
			return errorAt(key.Line, "attribute %s cannot be shown, as it is social or audit-only", key.Value)
		case utf8.RuneCountInString(a.Label) > 100 || strings.ContainsFunc(strings.TrimSpace(a.Label), unicode.IsControl):
			return errorAt(key.Line, "attribute %s needs a label of one line, with up to 100 characters", key.Value)
		}
		attributes = append(attributes, student.Attribute{
			Name: key.Value, Type: a.Type, Domain: a.Domain, AuditOnly: a.AuditOnly, Label: strings.TrimSpace(a.Label), Shown: a.Shown,
		})
		return nil
	})
	return attributes, err
}

// IsAttributeName reports whether an attribute may have this name.
func IsAttributeName(name string) bool {
	return attributePattern.MatchString(name) && !isReserved(name)
}

func isReserved(name string) bool {
	name = strings.ToLower(name)
	_, isCovariate := student.FindCovariate(name)
	return isCovariate || name == "outcome" || name == "departed" || slices.Contains(student.Domains[:], student.Domain(name)) ||
		events.NewFields(student.Enrolment, nil).Find([]byte(name)) != student.NoField
}

func (f *file) covariates(rules *student.Rules) ([]student.Covariate, error) {
	if f.Covariates == nil {
		return student.DefaultCovariates(), nil
	}
	var covariates []student.Covariate
	for _, listed := range *f.Covariates {
		covariate, ok := student.FindCovariate(listed.value)
		switch {
		case rules.FindAttribute(listed.value) >= 0:
			return nil, errorAt(listed.line, "%s is an attribute; those join the covariates by themselves unless they are audit_only", listed.value)
		case !ok:
			var known []string
			for c := range student.CovariateCount {
				known = append(known, c.String())
			}
			return nil, errorAt(listed.line, "covariate %q is unknown; choose from %s", listed.value, strings.Join(known, ", "))
		case slices.Contains(covariates, covariate):
			return nil, errorAt(listed.line, "covariate %s is listed twice", listed.value)
		}
		covariates = append(covariates, covariate)
	}
	return covariates, nil
}
