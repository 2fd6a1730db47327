package config

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"termrisk/events"
	"termrisk/student"
)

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
