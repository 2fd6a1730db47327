package starter

import (
	"regexp"
	"slices"
	"strings"

	"termrisk/config"
	"termrisk/student"
)

// attribute is a column that describes students.
type attribute struct {
	student.Attribute
	column *column
	// isDeclared is false for one that is only offered, in a comment.
	isDeclared bool
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// findAttributes lists the other columns of a source that could be attributes. Only a student table's
// well-known ones are declared, and of those only what is known on entry joins the model.
func findAttributes(s *source) (attributes []attribute) {
	for _, c := range s.table.columns {
		a := attribute{column: c}
		a.Name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(c.name), "_"), "_")
		a.Type = guessType(c)
		for domain, names := range entryColumns {
			if c.isCalled(names) {
				a.Domain = domain
			}
		}
		a.isDeclared = s.feed == student.Students && (a.Domain != "" || c.isCalled(auditColumns))
		isUnfit := s.reads(c) || c.mentions(identityWords) || c.mentions(studentWords) && c.mentions(idWords) || s.table.isPerTerm(c)
		if a.Type != "" && config.IsAttributeName(a.Name) && !isUnfit {
			attributes = append(attributes, a)
		}
	}
	return attributes
}

// guessType gives "" for a column that is empty, or has too many values to be a category.
func guessType(c *column) student.ValueType {
	const maxCategories = 30
	isBoolean := func(value string) bool {
		_, ok := student.ParseBoolean(value)
		return ok
	}
	switch {
	case c.all(isBoolean) && len(c.values) > 1: // a lone F may as well be for female
		return student.Boolean
	case c.all(isNumber):
		return student.Number
	case len(c.values) > 0 && len(c.values) <= maxCategories && (c.repeats() || c.isCalled(auditColumns)):
		return student.Category
	}
	return ""
}

func (a *attribute) writeField(p *page) {
	if a.isDeclared {
		p.line("      %s: %s", a.Name, scalar(a.column.name))
	} else {
		p.line("      # %s: %s   # if declared under attributes", a.Name, scalar(a.column.name))
	}
}

func (a *attribute) writeDeclaration(p *page) {
	switch {
	case !a.isDeclared:
		p.line("  # %s: {type: %s, audit_only: true}", a.Name, a.Type)
	case a.Domain == "":
		p.line("  %s: {type: %s, audit_only: true}", a.Name, a.Type)
	default:
		p.line("  %s: {type: %s, domain: %s}", a.Name, a.Type, a.Domain)
	}
}

func (d *draft) writeAttributes(p *page) {
	var attributes []attribute
	for _, s := range slices.Concat(d.of(student.Students), d.of(student.Enrolment)) {
		for _, a := range s.attributes {
			if !slices.ContainsFunc(attributes, func(listed attribute) bool { return listed.Name == a.Name }) {
				attributes = append(attributes, a)
			}
		}
	}
	if len(attributes) == 0 {
		return
	}
	p.line("")
	p.line("# Other columns about students are dropped unless declared. One with a domain (academic, economic or social) is")
	p.line("# modelled, so it must have been known when the term began. One that is audit_only is in fairness tables alone.")
	p.line("attributes:")
	for _, a := range attributes {
		a.writeDeclaration(p)
	}
}
