package student

import (
	"math"
	"slices"
)

// Rules is the part of the configuration that decides how facts become rows.
type Rules struct {
	Calendar   *Calendar
	Scale      Scale
	Attendance AttendanceRules
	Fees       FeeRules
	Attributes []Attribute // in declared order
	Covariates []Covariate // those that tables show and the default model uses
	// NoGraduates says that nobody ever graduates, so their absence from the data is no fault.
	NoGraduates bool
	// NoSeasons keeps a fit from telling the times of year apart. It changes no row.
	NoSeasons bool `hash:"-"`
}

// Domain is the side of a student's life that a covariate or attribute speaks of.
type Domain string

// The domains.
const (
	Academic Domain = "academic"
	Economic Domain = "economic"
	Social   Domain = "social"
)

// Domains lists the domains in the order that outputs use.
var Domains = [...]Domain{Academic, Economic, Social}

// ValueType is the type of an attribute.
type ValueType string

// The attribute types.
const (
	Number   ValueType = "number"
	Boolean  ValueType = "boolean"
	Category ValueType = "category"
)

// Attribute is a declared extra field of enrolment records and of the student table.
type Attribute struct {
	Name      string
	Type      ValueType
	Domain    Domain
	AuditOnly bool // in fairness tables, never in a model
	// Label is what people call it, if the configuration says. Sentences and pages use DisplayName.
	Label string `hash:"-"`
	// Shown lets advisors and subscribers see an economic attribute.
	Shown bool `hash:"-"`
}

// Private reports whether a student's value stays with the registrar. An economic attribute may well tell
// of deprivation, so it is private unless the college says otherwise.
func (a Attribute) Private() bool {
	return a.AuditOnly || a.Domain == Social || a.Domain == Economic && !a.Shown
}

// Value is a covariate's or an attribute's value: Text for a category, otherwise Number.
type Value struct {
	Number float64 // NaN for a category and where missing
	Text   string
}

// NoValue is the missing value.
func NoValue() Value { return Value{Number: math.NaN()} }

// Missing reports whether there is no value.
func (v Value) Missing() bool { return v.Text == "" && math.IsNaN(v.Number) }

// Read parses an attribute's text by its declared type.
func (a Attribute) Read(text string) (Value, bool) {
	switch a.Type {
	case Number:
		if x, ok := ParseNumber(text); ok {
			return Value{Number: x}, true
		}
	case Boolean:
		if yes, ok := ParseBoolean(text); yes {
			return Value{Number: 1}, true
		} else if ok {
			return Value{Number: 0}, true
		}
	case Category:
		return Value{Number: math.NaN(), Text: text}, true
	}
	return NoValue(), false
}

// FindAttribute returns the position of the named attribute, or -1.
func (r *Rules) FindAttribute(name string) int {
	return slices.IndexFunc(r.Attributes, func(a Attribute) bool { return a.Name == name })
}
