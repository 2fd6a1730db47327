package roster

import (
	"math"
	"slices"
	"strings"

	"termrisk/internal/wire"
	"termrisk/student"
)

// Layout names the values of a packed row, so that one which is kept can be read under later rules
// and releases. It is the covariates' names, a semicolon, and the attributes' names.
type Layout string

// LayoutOf is the layout of rows packed now.
func LayoutOf(rules *student.Rules) Layout {
	var covariates, attributes []string
	for c := range student.CovariateCount {
		covariates = append(covariates, c.String())
	}
	for _, a := range rules.Attributes {
		attributes = append(attributes, a.Name)
	}
	return Layout(strings.Join(covariates, " ") + ";" + strings.Join(attributes, " "))
}

// Append appends the stored form.
func (l Layout) Append(out []byte) []byte { return wire.AppendText(out, string(l)) }

// ReadLayout reads what Append wrote.
func ReadLayout(r *wire.Reader) Layout { return Layout(r.String()) }

// Unpack fills row from one packed in this layout, matching values by name.
func (l Layout) Unpack(packed []byte, row *student.Row, rules *student.Rules) error {
	covariates, attributes, _ := strings.Cut(string(l), ";")
	r := wire.NewReader(packed)
	unpackHead(&r, row)
	for i := range row.Covariates {
		row.Covariates[i] = math.NaN()
	}
	for name := range strings.FieldsSeq(covariates) {
		x := r.Number()
		if c, ok := student.FindCovariate(name); ok {
			row.Covariates[c] = x
		}
	}
	row.Attributes = slices.Repeat([]student.Value{student.NoValue()}, len(rules.Attributes))
	for name := range strings.FieldsSeq(attributes) {
		if value, at := unpackValue(&r), rules.FindAttribute(name); at >= 0 {
			row.Attributes[at] = value
		}
	}
	return r.Err()
}
