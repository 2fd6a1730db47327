package scoring

import (
	"slices"

	"termrisk/scoring/model"
	"termrisk/student"
)

// Input is a covariate or attribute that a model takes, with what training learnt about encoding it.
type Input struct {
	Name   string            `json:"name"`
	Type   student.ValueType `json:"type"`
	Domain student.Domain    `json:"domain"`
	// Levels are a category's values. The first is the commonest; each other has a column.
	Levels []string `json:"levels,omitempty"`
	// Means has the training mean of each value column, which stands in for a missing value. A
	// constant input has no value columns.
	Means []float64 `json:"means"`
	// Indicator is true if a missing indicator follows the value columns.
	Indicator bool `json:"missing_indicator"`
	// Leaning is only for an attribute, and older files lack it.
	Leaning *Leaning `json:"leaning,omitempty"`

	covariate student.Covariate // CovariateCount for an attribute
	attribute int               // in the rules; -1 for a covariate, or if it is no longer declared
	extra     bool              // a covariate that the rules do not list
	levels    map[string]int
	from      int // the first column
}

// InputsOf lists the given covariates and then every attribute that may go into a model.
func InputsOf(rules *student.Rules, covariates []student.Covariate) []Input {
	var inputs []Input
	for _, c := range covariates {
		inputs = append(inputs, Input{Name: c.String(), Type: student.Number, Domain: c.Domain()})
	}
	for _, a := range rules.Attributes {
		if !a.AuditOnly {
			inputs = append(inputs, Input{Name: a.Name, Type: a.Type, Domain: a.Domain})
		}
	}
	for i := range inputs {
		inputs[i].bind(rules)
	}
	return inputs
}

// bind finds the input in rows made under these rules. The rules have the last word on its domain,
// so that marking an attribute social or audit-only hides it at once.
func (in *Input) bind(rules *student.Rules) {
	in.covariate = student.CovariateCount
	in.attribute = rules.FindAttribute(in.Name)
	if c, ok := student.FindCovariate(in.Name); ok {
		in.covariate = c
		in.extra = !slices.Contains(rules.Covariates, c)
	} else if in.attribute >= 0 {
		if a := rules.Attributes[in.attribute]; a.AuditOnly || a.Type != in.Type {
			in.attribute = -1
		} else {
			in.Domain = a.Domain
		}
	}
	in.levels = map[string]int{}
	for i, level := range in.Levels {
		in.levels[level] = i
	}
}

// Value returns the input's value in a row.
func (in *Input) Value(row *student.Row) student.Value {
	switch {
	case in.covariate < student.CovariateCount:
		return student.Value{Number: row.Covariates[in.covariate]}
	case in.attribute >= 0:
		return row.Attributes[in.attribute]
	}
	return student.NoValue()
}

func (in *Input) columns() []model.Column {
	var columns []model.Column
	for i := range in.Means {
		column := model.Column{Name: in.Name, Input: in.Name, Domain: in.Domain, Binary: in.Type != student.Number, Extra: in.extra}
		if in.Type == student.Category {
			column.Name += "=" + in.Levels[i+1]
		}
		columns = append(columns, column)
	}
	if in.Indicator {
		columns = append(columns, model.Column{Name: in.Name + " missing", Input: in.Name, Domain: in.Domain, Indicator: true, Binary: true, Extra: in.extra})
	}
	return columns
}

func (in *Input) width() int {
	if in.Indicator {
		return len(in.Means) + 1
	}
	return len(in.Means)
}

// encode writes the input's columns of x. A category's unseen value counts as the commonest.
func (in *Input) encode(x []float64, row *student.Row) {
	x = x[in.from : in.from+in.width()]
	clear(x)
	switch v := in.Value(row); {
	case v.Missing():
		copy(x, in.Means)
		if in.Indicator {
			x[len(x)-1] = 1
		}
	case in.Type == student.Category:
		if level := in.levels[v.Text]; level > 0 {
			x[level-1] = 1
		}
	case len(in.Means) > 0:
		x[0] = v.Number
	}
}
